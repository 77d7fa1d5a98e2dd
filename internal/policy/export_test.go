package policy

import (
	"testing"

	"github.com/lipari-deploy/lipari/internal/policy/internal/model"
	"github.com/lipari-deploy/lipari/internal/policy/internal/search"
)

// BuiltTrace is the trace of a property without the search for a shorter one.
func BuiltTrace(t *testing.T, script *Script, s *Scenario, semantics Semantics, property int) Result {
	t.Helper()
	m := model.New(script.parsed, s, semantics.defaults())
	goal := m.Formula(&s.Properties[property].Condition)
	answer, err := search.Decide(t.Context(), m, goal, search.MaxStates)
	if err != nil {
		t.Fatal(err)
	}
	if answer.Witness == nil {
		return Result{}
	}
	steps, err := search.Build(t.Context(), m, goal, answer.Witness)
	if err != nil {
		t.Fatal(err)
	}
	return Result{Trace: trace(m, steps), Down: m.Names(answer.Witness.Down)}
}
