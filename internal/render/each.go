package render

import (
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/topology"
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

// lateOutputs returns the outputs that a requirer has before it binds, if it binds late or to an event.
func (j *job) lateOutputs(link *topology.Link, requirer string) template.Values {
	if !link.Requirement.Late && !link.Requirement.Event {
		return nil
	}
	return j.outputs(j.Layout.Instance(requirer), slices.IndexFunc(link.Requirer.Path, func(s *knowledgebase.State) bool {
		return slices.Contains(s.Needs, link.Requirement.Name)
	}))
}

// publicAddress is the instance's address outside its target, or its only one.
func (j *job) publicAddress(instance *inventory.Instance) string {
	m := j.Inventory.Machines[instance.Machine]
	switch {
	case j.Pending[Addressing(instance.Machine)]:
		return j.placeholders.word(Addressing(instance.Machine))
	case m == nil || m.PublicAddress == "":
		return j.address(instance)
	case !m.Booted() || j.Pending[Booting(m.Name)]:
		return j.placeholders.word(Booting(m.Name))
	}
	return m.PublicAddress
}
