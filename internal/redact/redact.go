// Package redact hides secrets in text.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

// Mask stands for a secret, whatever its length.
const Mask = "********"

// A Redactor hides a fixed set of secrets. It is safe for concurrent use, and nil hides nothing.
type Redactor struct {
	needles []string // longest first
}

// New returns a redactor for the secrets as they are, as they are commonly escaped, and line by
// line. Empty secrets are ignored.
func New(secrets []string) *Redactor {
	var needles []string
	for _, secret := range secrets {
		if secret != "" {
			needles = append(needles, spellings(secret)...)
		}
	}
	slices.SortFunc(needles, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return &Redactor{needles: slices.Compact(needles)}
}

// String returns s with one Mask for each stretch that secrets cover. Of secrets that overlap,
// no part is left.
func (r *Redactor) String(s string) string {
	return r.Prefix(s, len(s))
}

// Prefix is String for the first n bytes of s. A secret that starts within them is hidden too,
// provided that s goes on for Reach bytes more or to its true end.
func (r *Redactor) Prefix(s string, n int) string {
	n = min(n, len(s))
	covered := r.cover(s)
	if covered == nil {
		return s[:n]
	}
	var shown strings.Builder
	for i := range n {
		switch {
		case !covered[i]:
			shown.WriteByte(s[i])
		case i == 0 || !covered[i-1]:
			shown.WriteString(Mask)
		}
	}
	return shown.String()
}

// Reach is the length of the longest text that the redactor looks for.
func (r *Redactor) Reach() int {
	if r == nil || len(r.needles) == 0 {
		return 0
	}
	return len(r.needles[0])
}

// cover marks the bytes of s that are part of a secret. It returns nil if none is.
func (r *Redactor) cover(s string) []bool {
	if r == nil {
		return nil
	}
	var covered []bool
	for _, needle := range r.needles {
		for from, marked := 0, 0; ; from++ {
			skip := strings.Index(s[from:], needle)
			if skip < 0 {
				break
			}
			if covered == nil {
				covered = make([]bool, len(s))
			}
			from += skip
			for marked = max(marked, from); marked < from+len(needle); marked++ {
				covered[marked] = true
			}
		}
	}
	return covered
}
