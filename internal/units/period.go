package units

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

// Day is 24 hours, as every day is in UTC.
const Day = 24 * time.Hour

var periodUnits = []struct {
	length    time.Duration
	spellings []string
}{
	{365 * Day, []string{"y", "year", "yearly"}},
	{31 * Day, []string{"mo", "month", "monthly"}},
	{7 * Day, []string{"w", "week", "weekly"}},
	{Day, []string{"d", "day", "daily"}},
	{time.Hour, []string{"h", "hr", "hour", "hourly"}},
	{time.Minute, []string{"m", "min", "minute"}},
}

var periodPattern = lazy.Regexp(`^(\d{0,5})[\s\p{Zs}]*([a-z]|[a-z]{2,}?)s?$`)

// ParsePeriod reads a length of time such as "30m", "6 hours", "week" or "daily". A month has 31 days.
func ParsePeriod(text string) (time.Duration, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if match := periodPattern().FindStringSubmatch(text); match != nil && !strings.HasSuffix(text, "ms") {
		count, err := strconv.Atoi(match[1])
		if err != nil {
			count = 1
		}
		for _, unit := range periodUnits {
			if slices.Contains(unit.spellings, match[2]) && time.Duration(count) <= 100*365*Day/unit.length {
				return time.Duration(count) * unit.length, nil
			}
		}
	}
	return 0, errors.New("must be a length of time such as 30m, 6h or 7d, of at most 100 years")
}

// FormatPeriod writes whole minutes as ParsePeriod reads them.
func FormatPeriod(d time.Duration) string {
	switch {
	case d%Day == 0:
		return strconv.Itoa(int(d/Day)) + "d"
	case d%time.Hour == 0:
		return strconv.Itoa(int(d/time.Hour)) + "h"
	}
	return strconv.Itoa(int(d/time.Minute)) + "min"
}
