// Package page draws the pages. It is given all that it shows, and asks the assistant nothing.
package page

//go:generate go tool templ generate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

func money(m report.Money) string { return units.FormatCents(int64(m)) }

func difference(m report.Money) string {
	switch {
	case m > 0:
		return "+" + money(m) + " a month"
	case m < 0:
		return "−" + money(-m) + " a month"
	}
	return "same cost"
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func dotted(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), " · ")
}

// capital leaves alone a first word that may be a name, such as a file's.
func capital(text string) string {
	first, _, _ := strings.Cut(text, " ")
	if first == "" || first[0] < 'a' || first[0] > 'z' || strings.ContainsAny(first, ".-:") {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func clock(d time.Duration) string {
	return fmt.Sprintf("%d:%02d", int(d.Minutes()), int(d.Seconds())%60)
}

func duration(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

func ago(t time.Time) string {
	switch d := time.Since(t); {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return units.Count(int(d.Minutes()), "minute") + " ago"
	case d < 24*time.Hour:
		return units.Count(int(d.Hours()), "hour") + " ago"
	}
	return t.Format("2 Jan 2006")
}

func resources(amounts map[string]int64) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		parts = append(parts, units.FormatResource(name, amounts[name])+" "+name)
	}
	return dotted(parts...)
}

func origin(v report.Value) string {
	switch v.Origin {
	case "design":
		return "set in the design" + when(v.From != "", ", from "+v.From)
	case "answer":
		return "given by you"
	case "suggestion":
		return "suggested by " + v.From
	case "generator":
		return "generated"
	case "run time":
		return "known at run time" + when(v.From != "", ", from "+v.From)
	}
	return v.Origin
}

// tone says how a state of a deployment, machine, run or step looks. Each tone has an icon of its name.
func tone(state string) string {
	switch state {
	case "ready", "done":
		return "good"
	case "changing", "running", "working":
		return "busy"
	case "failed", "lost", "unreachable":
		return "bad"
	case "degraded", "cancelled", "interrupted", "cut short", "stopped":
		return "warn"
	case "skipped":
		return "skip"
	}
	return "idle"
}
