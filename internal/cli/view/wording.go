// Package view words Lipari's reports for people at a terminal. Each function returns the lines of
// one report, laid out for a width.
package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

// Simulated is the label that every view of a simulated deployment carries. It is empty for a real one.
func Simulated(simulated bool) text.Line {
	if !simulated {
		return text.Line{}
	}
	return text.Caution("simulated: no real machines")
}

// simulatedMark is the short label, for a crowded line.
func simulatedMark(simulated bool) text.Line { return text.Caution(when(simulated, "simulated")) }

// Clock writes a duration as minutes and seconds.
func Clock(d time.Duration) string {
	seconds := int(d.Seconds())
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

// A Commander is Command, with the flags that keep the user on the same controller.
type Commander func(words ...string) string

// Command writes a command for the user to run, quoted for a shell.
func Command(words ...string) string {
	quoted := []string{"lipari"}
	for _, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n!\"#$&'()*;<>?[\\]^`{|}~") {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted = append(quoted, word)
	}
	return strings.Join(quoted, " ")
}

func duration(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

func target(name string, simulated bool) text.Line {
	if simulated {
		return Simulated(true)
	}
	return text.Plain("target " + name)
}

func money(m report.Money) string { return units.FormatCents(int64(m)) }

// some lists the first few names, and counts the rest.
func some(names []string, few int) string {
	if len(names) <= few+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}

func when(condition bool, s string) string {
	if condition {
		return s
	}
	return ""
}
