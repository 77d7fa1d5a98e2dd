package render

import (
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// repeated renders an action once for each provider of its requirement, with the values of that one.
func (j *job) repeated(a *knowledgebase.Action, keep func(provider string, action agent.Action)) {
	first := j.scope.Use[a.Each]
	defer func() { j.scope.Use[a.Each] = first }()
	for _, provider := range j.scope.Providers[a.Each] {
		j.scope.Use[a.Each] = maps.Clone(first)
		maps.Copy(j.scope.Use[a.Each], provider.Values)
		if j.applies(a) {
			keep(provider.Name, j.action(a))
		}
	}
}

// partings sorts the undoing actions that concern one provider by that provider.
func (j *job) partings(undo []knowledgebase.Action) map[string][]agent.Action {
	partings := map[string][]agent.Action{}
	for i := range undo {
		if a := &undo[i]; a.Each != "" {
			j.repeated(a, func(provider string, action agent.Action) {
				partings[a.Each+" "+provider] = append(partings[a.Each+" "+provider], action)
			})
		}
	}
	if len(partings) == 0 {
		return nil
	}
	return partings
}

// Owed returns the undoing actions for the providers that an earlier rendering had and the work has
// not, and makes the work hide the secrets in them.
func (w *Work) Owed(earlier *inventory.Applied) []agent.Action {
	var owed []agent.Action
	for _, key := range slices.Sorted(maps.Keys(earlier.Partings)) {
		if w.Partings[key] == nil {
			owed = append(owed, earlier.Partings[key]...)
		}
	}
	if len(owed) > 0 {
		w.Task.Secrets = unique(slices.Concat(w.Task.Secrets, earlier.Undo.Secrets))
	}
	return owed
}
