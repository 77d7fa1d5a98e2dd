// Package wording words Lipari's reports for a chat window: short lines that need no alignment.
package wording

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

// maxText keeps a text within one stanza, even if it is sent twice and every character is escaped.
const maxText = 16 << 10

// Fit makes a text safe to send: no control characters, and no longer than a stanza holds.
func Fit(text string) string {
	text = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, ansi.Strip(text))
	if len(text) <= maxText {
		return text
	}
	// The end stays, since that is where a review says what it costs and destroys.
	return strings.ToValidUTF8(text[:maxText/2]+"\n… (too long to show in full) …\n"+text[len(text)-maxText/2:], "")
}

// A page gathers lines.
type page []string

func (p *page) add(format string, args ...any) { *p = append(*p, fmt.Sprintf(format, args...)) }

func (p *page) list(heading string, items []string) {
	if len(items) > 0 && heading != "" {
		*p = append(*p, heading)
	}
	for _, item := range items {
		*p = append(*p, "- "+item)
	}
}

func (p page) String() string { return strings.Join(p, "\n") }

// first keeps the first few items, and counts the others.
func first(n int, items []string) []string {
	if len(items) <= n {
		return items
	}
	return append(items[:n:n], fmt.Sprintf("and %d more", len(items)-n))
}

func money(m report.Money) string { return units.FormatCents(int64(m)) }

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func labelled(name string, simulated bool) string {
	if simulated {
		return name + " (simulated)"
	}
	return name
}

// Problem says why something could not be done, and what to do about it.
func Problem(err error) string {
	var p page
	if none, ok := errors.AsType[*assistant.NoPlacement](err); ok {
		p.list("No placement meets this design:", none.Causes)
		p.list("What would help:", none.Remedies)
	} else if busy, ok := errors.AsType[*assistant.Busy](err); ok {
		p.add("Not now: %v. To follow it, say \"watch %s\".", busy, busy.Run.Deployment)
	} else if unusable, ok := errors.AsType[*assistant.UnusableTarget](err); ok {
		p.add("The target %s cannot be used from Lipari's host:", unusable.Diagnosis.Target)
		for _, f := range unusable.Diagnosis.Findings {
			if !f.OK {
				p.add("- %s", strings.TrimSuffix(f.Subject+": "+f.Detail+"; "+f.Remedy, "; "))
			}
		}
	}
	if len(p) == 0 {
		return "Sorry: " + err.Error()
	}
	return p.String()
}
