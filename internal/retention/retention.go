// Package retention says which backups of a series are worth keeping.
package retention

import (
	"fmt"
	"time"
)

// A Policy keeps every backup that any of its rules does. Its JSON is a stored format.
type Policy struct {
	// Last keeps the newest.
	Last int `json:"last,omitempty"`
	// These keep the newest backup of each of that many hours, days and so on that have one, in UTC.
	Hourly  int `json:"hourly,omitempty"`
	Daily   int `json:"daily,omitempty"`
	Weekly  int `json:"weekly,omitempty"`
	Monthly int `json:"monthly,omitempty"`
	Yearly  int `json:"yearly,omitempty"`
	// Within keeps those that are at most this much older than the newest.
	Within time.Duration `json:"within,omitempty"`
}

// Default is the policy of a design that gives none.
var Default = Policy{Within: 48 * time.Hour, Daily: 7, Weekly: 4, Monthly: 6}

// A Count is one of a policy's numbers, under the name that a design gives it.
type Count struct {
	Name   string
	Number *int
	// period is the same for two times only if they are in one period.
	period func(time.Time) string
}

// Counts lists the policy's numbers.
func (p *Policy) Counts() []Count {
	by := func(layout string) func(time.Time) string {
		return func(t time.Time) string { return t.Format(layout) }
	}
	return []Count{
		{"last", &p.Last, by(time.RFC3339Nano)},
		{"hourly", &p.Hourly, by("2006-01-02 15")},
		{"daily", &p.Daily, by(time.DateOnly)},
		{"weekly", &p.Weekly, func(t time.Time) string { return fmt.Sprint(t.ISOWeek()) }},
		{"monthly", &p.Monthly, by("2006-01")},
		{"yearly", &p.Yearly, by("2006")},
	}
}

// Keeps says which to keep of backups taken at these times, newest first. It always keeps the newest,
// and never looks at the clock, so nothing expires while backups fail.
func (p *Policy) Keeps(times []time.Time) []bool {
	kept := make([]bool, len(times))
	for i, t := range times {
		kept[i] = times[0].Sub(t) <= p.Within
	}
	for _, count := range p.Counts() {
		left, previous := *count.Number, ""
		for i := 0; i < len(times) && left > 0; i++ {
			if period := count.period(times[i].UTC()); period != previous {
				kept[i], previous = true, period
				left--
			}
		}
	}
	return kept
}
