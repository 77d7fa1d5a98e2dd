package policy

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/lipari-deploy/lipari/internal/policy/internal/repair"
	"github.com/lipari-deploy/lipari/internal/policy/internal/search"
	"github.com/lipari-deploy/lipari/internal/policy/internal/tell"
)

// ErrUndecided is wrapped by the error of a search for a fix that reached a limit.
var ErrUndecided = errors.New("undecided")

// A Repair is what Fix found.
type Repair struct {
	// Fixed says that all properties hold of Script, after the Edits if there are any.
	Fixed bool     `json:"fixed"`
	Edits []string `json:"edits"`
	// Fewest says that the search for a shorter fix was finished.
	Fewest bool   `json:"fewest"`
	Script string `json:"script,omitempty"`
	// Diff is in the unified format.
	Diff string `json:"diff,omitempty"`
	// Conflict names the properties that pull against each other, if there is no fix.
	Conflict []string `json:"conflict,omitempty"`
	// Summary says what was found, and what it costs.
	Summary string `json:"summary"`
}

// Fix searches for the fewest edits after which all properties hold, and makes them in the script's
// own text. If it reaches a limit before it has a fix or a conflict, its error wraps ErrUndecided.
func Fix(ctx context.Context, script *Script, s *Scenario, semantics Semantics) (*Repair, error) {
	if err := s.CheckWorkers().Err(); err != nil {
		return nil, err
	}
	found, err := repair.Find(ctx, script.parsed, s, semantics.defaults())
	if _, limited := errors.AsType[*search.LimitError](err); limited {
		return nil, fmt.Errorf("%w: %w", ErrUndecided, err)
	} else if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%w: time ran out before a fix was found", ErrUndecided)
	} else if err != nil {
		return nil, err
	}
	r := &Repair{Edits: []string{}, Fewest: found.Fewest, Conflict: found.Conflict, Summary: summarize(found)}
	if found.Conflict != nil {
		return r, nil
	}
	fixed := script.parsed
	for _, e := range found.Edits {
		if fixed, err = fixed.Rewrite(e.Edit); err != nil {
			return nil, err
		}
		r.Edits = append(r.Edits, e.Text)
	}
	r.Fixed, r.Script = true, fixed.Source
	// The first line of the library's diff is a command, which patch has no use for.
	_, r.Diff, _ = strings.Cut(string(diff.Diff(fixed.File, []byte(script.parsed.Source), fixed.File, []byte(fixed.Source))), "\n")
	return r, nil
}

func summarize(found *repair.Result) string {
	var names []string
	for _, name := range found.Conflict {
		names = append(names, strconv.Quote(name))
	}
	switch list := tell.List(names, "and"); {
	case found.Proved && len(names) == 1:
		return "No script can meet " + list + " on these workers."
	case found.Proved:
		return "No script can meet all the properties: " + list + " pull against each other."
	case len(names) == 1:
		return "No fix was found for " + list + ", even by itself."
	case len(names) > 1:
		return "No fix was found: " + list + " pull against each other. Without any one of them, the rest of these can be met."
	case len(found.Edits) == 0:
		return "All properties hold already."
	}
	text := "All properties hold after " + tell.Count(len(found.Edits), "edit", "edits") + "."
	if !found.Fewest {
		text += " The search for fewer was cut short."
	}
	if len(found.Stranded) > 0 {
		text += " " + tell.List(found.Stranded, "and") + " can then no longer run at all."
	}
	return text
}
