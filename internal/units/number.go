package units

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

var (
	intPattern    = lazy.Regexp(`^([-+]?\d+)(?:\.0{1,2})?$`)
	numberPattern = lazy.Regexp(`^[-+]?(?:\d+\.?\d*|\.\d+|\d+,\d{1,2})(?:[eE][-+]?\d+)?$`)
)

// ParseInt reads a whole decimal number. It takes "2.0", as spreadsheets write it, but not
// "2.000", which may be two thousand.
func ParseInt(text string) (int64, error) {
	if match := intPattern().FindStringSubmatch(strings.TrimSpace(text)); match != nil {
		if number, err := strconv.ParseInt(match[1], 10, 64); err == nil {
			return number, nil
		}
	}
	return 0, errors.New("must be a whole number of at most 18 digits")
}

// ParseNumber reads a finite decimal number. It takes "0,5" but not "1,500", which may be either
// of two numbers.
func ParseNumber(text string) (float64, error) {
	if text = strings.TrimSpace(text); numberPattern().MatchString(text) {
		if number, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); err == nil {
			return number, nil
		}
	}
	return 0, errors.New("must be a number such as 1500 or 0.5")
}

// ParseBool reads true, yes, y, on or 1, and their opposites, in any case.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "y", "on", "1":
		return true, nil
	case "false", "no", "n", "off", "0":
		return false, nil
	}
	return false, errors.New("must be true or false")
}

// Count writes a number of things, for a noun whose plural adds an "s".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
