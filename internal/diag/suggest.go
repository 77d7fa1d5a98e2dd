package diag

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	maxChoices = 12
	maxQuoted  = 64
)

// Suggest says what to write instead of got: the known name that it nearly is, or else the first
// few known names in order. It returns "" if none is known.
func Suggest(got string, known []string) string {
	if len(known) == 0 {
		return ""
	}
	names := slices.Compact(slices.Sorted(slices.Values(known)))
	if name := nearest(strings.ToLower(got), names); name != "" {
		return fmt.Sprintf("did you mean %q?", name)
	}
	if more := len(names) - maxChoices; more > 0 {
		return fmt.Sprintf("choose from %s and %d more", strings.Join(names[:maxChoices], ", "), more)
	}
	return "choose from " + strings.Join(names, ", ")
}

// Quote quotes a name for a message, cut short if it is long.
func Quote(name string) string {
	if letters := []rune(name); len(letters) > maxQuoted {
		name = string(letters[:maxQuoted]) + "..."
	}
	return strconv.Quote(name)
}

// nearest returns the name that is the fewest slips from got, allowing one in three letters, or
// else the only name that got abbreviates.
func nearest(got string, names []string) string {
	typed := []rune(got)
	best, bound := "", min(max(len(typed)/3, 1), 3)+1
	var longer []string
	for _, name := range names {
		lower := strings.ToLower(name)
		if len(typed) >= 3 && strings.HasPrefix(lower, got) {
			longer = append(longer, name)
		}
		letters := []rune(lower)
		if max(len(letters)-len(typed), len(typed)-len(letters)) >= bound {
			continue
		}
		if slips := distance(typed, letters); slips < bound && slips < len(letters) {
			best, bound = name, slips
		}
	}
	if best == "" && len(longer) == 1 {
		return longer[0]
	}
	return best
}

// distance counts the letters to add, drop, change or swap with a neighbour to turn a into b.
func distance(a, b []rune) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			change := last[j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			row[j] = min(change, last[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
