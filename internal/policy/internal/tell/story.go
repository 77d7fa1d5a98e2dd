package tell

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/policy/internal/app"
	"github.com/lipari-deploy/lipari/internal/policy/internal/model"
)

const (
	// foldFrom is the shortest run of like steps that is told in one sentence.
	foldFrom = 4
	// maxSentences bounds a story. The middle of a longer one is left out.
	maxSentences = 40
)

// Step says what happens, and which block lets it.
func Step(m *model.Model, s model.Step) string {
	if s.Group == nil {
		return fmt.Sprintf("%s finishes on %s.", function(m, s.Function), m.Name(s.Worker))
	}
	return fmt.Sprintf("%s goes to %s by %s.%s", function(m, s.Function), m.Name(s.Worker), block(s.Group.Block), why(m, s))
}

func function(m *model.Model, index int) string {
	f := m.Functions[index]
	if tag := m.Tags[f.Tag]; tag != f.Name && tag != app.Default {
		return f.Name + " (" + tag + ")"
	}
	return f.Name
}

func block(b *model.Block) string {
	return fmt.Sprintf("block %s, on line %d", b.Name(), b.Source.At.Line)
}

// why explains a block that is not the first of its chain.
func why(m *model.Model, s model.Step) string {
	f, b := &m.Functions[s.Function], s.Group.Block
	var passed []string
	for _, earlier := range f.Chain {
		if earlier.Precedes(b) {
			passed = append(passed, earlier.Name())
		}
	}
	switch tag := m.Tags[f.Tag]; {
	case b.Owner != f.Policy && f.Policy.Followup == "":
		return fmt.Sprintf(" No worker is valid for %s, and %s has no followup, so it falls back on default, where its own rules do not apply.", List(passed, "or"), tag)
	case b.Owner != f.Policy:
		return fmt.Sprintf(" No worker is valid for %s, so it follows up with default, where its own rules do not apply.", List(passed, "or"))
	case passed != nil:
		return fmt.Sprintf(" No worker is valid for %s.", List(passed, "or"))
	case tag != b.Owner.Name:
		return fmt.Sprintf(" The tag %s has no policy of its own.", tag)
	}
	return ""
}

// Story tells a trace in numbered sentences, with runs of like steps folded.
func Story(m *model.Model, steps []model.Step) []string {
	var sentences []string
	for first := 0; first < len(steps); {
		end := first + 1
		// The last step is the one that matters, and is always told by itself.
		for end < len(steps)-1 && alike(steps[first], steps[end]) {
			end++
		}
		if end-first < foldFrom {
			end = first + 1
			sentences = append(sentences, fmt.Sprintf("%d. %s", end, Step(m, steps[first])))
		} else {
			sentences = append(sentences, fmt.Sprintf("%d-%d. %s", first+1, end, fold(m, steps[first:end])))
		}
		first = end
	}
	if len(sentences) > maxSentences {
		gap := fmt.Sprintf("(The middle of the %d steps is left out.)", len(steps))
		sentences = slices.Replace(sentences, maxSentences/2, len(sentences)-maxSentences/2, gap)
	}
	return sentences
}

func alike(a, b model.Step) bool {
	return a.Function == b.Function && a.Change() == b.Change() && (a.Group == nil || a.Group.Block == b.Group.Block)
}

func fold(m *model.Model, steps []model.Step) string {
	var names []string
	seen := map[model.Worker]bool{}
	for _, s := range steps {
		if !seen[s.Worker] {
			seen[s.Worker], names = true, append(names, m.Name(s.Worker))
		}
	}
	s := steps[0]
	who := fmt.Sprintf("%d instances of %s", len(steps), function(m, s.Function))
	if s.Group == nil {
		return fmt.Sprintf("%s finish on %s.", who, List(names, "and"))
	}
	return fmt.Sprintf("%s go to %s by %s.%s", who, List(names, "and"), block(s.Group.Block), why(m, s))
}

// Ending says what is so after the steps.
func Ending(condition string, steps int, down []string) string {
	opening := "Now "
	if steps == 0 {
		opening = "From the start, "
	}
	if len(down) > 0 {
		opening = fmt.Sprintf("%s, with the controller %s down, ", strings.TrimRight(opening, ", "), List(down, "and"))
	}
	return opening + condition + "."
}
