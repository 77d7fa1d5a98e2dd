// Package wording words Lipari's reports for a chat window: short lines that need no alignment.
package wording

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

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

func labelled(name string, simulated bool) string {
	if simulated {
		return name + " (simulated)"
	}
	return name
}
