// Package tell puts conditions, traces and doubts about a script into words.
package tell

import (
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/scenario"
)

// List joins words as a sentence does, and cuts a long list short.
func List(words []string, conjunction string) string {
	const most = 6
	switch n := len(words); {
	case n == 0:
		return "nothing"
	case n == 1:
		return words[0]
	case n > most:
		return fmt.Sprintf("%s %s %d more", strings.Join(words[:most-1], ", "), conjunction, n-most+1)
	default:
		return strings.Join(words[:n-1], ", ") + " " + conjunction + " " + words[n-1]
	}
}

// Count puts a number before a noun.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Condition words a condition as a clause.
func Condition(c *scenario.Condition) string {
	subjects := scenario.Texts(c.Subjects)
	switch c.Kind {
	case scenario.Runs:
		return runs(c)
	case scenario.Together:
		if len(subjects) == 1 {
			return subjects[0] + " runs"
		}
		return List(subjects, "and") + " share a worker"
	case scenario.Spread:
		return fmt.Sprintf("%s runs on %s at once", subjects[0], Count(c.Min, "worker", "workers"))
	case scenario.Blocked:
		return "a request for " + subjects[0] + " would be refused"
	case scenario.Not:
		return "it is false that " + part(&c.Parts[0])
	}
	joint, empty := ", and ", "nothing in particular is so"
	if c.Kind == scenario.Any {
		joint, empty = ", or ", "one of no conditions is met"
	}
	if len(c.Parts) == 0 {
		return empty
	}
	parts := make([]string, len(c.Parts))
	for i := range c.Parts {
		parts[i] = part(&c.Parts[i])
	}
	return strings.Join(parts, joint)
}

func part(c *scenario.Condition) string {
	if len(c.Parts) > 1 {
		return "(" + Condition(c) + ")"
	}
	return Condition(c)
}

func runs(c *scenario.Condition) string {
	text, where := c.Subjects[0].Text+" runs", ""
	if c.On != nil {
		where = " on " + List(scenario.Texts(c.On), "or")
	}
	if len(c.NotOn) > 0 {
		where += " outside " + List(scenario.Texts(c.NotOn), "and")
	}
	if c.Min > 1 {
		return fmt.Sprintf("one worker%s holds %d instances of %s", strings.Replace(where, " on ", " among ", 1), c.Min, c.Subjects[0].Text)
	}
	return text + where
}
