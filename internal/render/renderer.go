// Package render turns a component's actions into tasks for an agent, with every value filled in.
//
// The same code serves planning and running. While planning, a value that only a step will yield
// is a placeholder, and the work names that step as one that it awaits.
package render

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// A Renderer renders the tasks of a layout from what an inventory knows at the moment. It is not
// safe for concurrent use.
type Renderer struct {
	Layout    *placement.Layout
	Values    *filler.Values
	Inventory *inventory.Inventory
	// DeploymentID is empty until the deployment is stored.
	DeploymentID string
	// Pending holds the sources that a plan will run again, whose recorded values may change.
	Pending map[Source]bool
	// ProgramHash returns the SHA-256 of one of Lipari's programs.
	ProgramHash func(name, architecture string) (string, error)

	placeholders placeholders
	services     map[*topology.Service]*serviceScope
}

// Enter renders the task that takes an instance into a state on its path, or keeps it there.
// With founder set, the instance starts its group; that leaves the digest as it is.
func (r *Renderer) Enter(instance *inventory.Instance, stateName string, founder bool) (*Work, error) {
	s := r.Layout.Service(instance)
	depth := s.Depth(stateName)
	state := s.Path[depth]
	j, err := r.newJob(instance, depth, state.Needs)
	if err != nil {
		return nil, err
	}
	leave := state.Leave
	if state == s.Goal() {
		leave = slices.Concat(s.Component.Drain, leave)
	}
	changed := r.noteProviders(j, instance, depth)
	j.Readings = j.readings(state.Readings)
	j.fill(state.Enter, state.Check, leave, state.Timeout)
	if unused := r.unused(s, state); founder || unused {
		j.scope.Self.Founder, j.scope.Self.Unused = founder, unused
		j.Task.Actions = j.actions(state.Enter)
	}
	j.Task.Actions = append(j.Task.Actions, j.actions(changed)...)
	j.addSnippets(instance, stateName)
	j.keepOnVolume(instance, depth)
	return j.finish(fmt.Sprintf("state %s of %s", stateName, instance.Name))
}

// noteProviders records the providers of the requirements that have a hook and that no later state
// needs, and returns the hooks of those whose providers differ from last time.
func (r *Renderer) noteProviders(j *job, instance *inventory.Instance, depth int) []knowledgebase.Action {
	s := r.Layout.Service(instance)
	var before map[string][]string
	if stage := r.stage(instance.Name, s.Path[depth].Name); stage != nil {
		before = stage.Providers
	}
	var hooks []knowledgebase.Action
	for _, name := range s.Path[depth].Needs {
		link := s.Link(name)
		neededLater := slices.ContainsFunc(s.Path[depth+1:], func(later *knowledgebase.State) bool { return slices.Contains(later.Needs, name) })
		if link == nil || len(link.Requirement.Changed) == 0 || neededLater {
			continue
		}
		var now []string
		for _, party := range j.scope.Providers[name] {
			now = append(now, party.Name)
		}
		j.Providers[name] = now
		if before != nil && !slices.Equal(before[name], now) {
			hooks = append(hooks, link.Requirement.Changed...)
		}
	}
	return hooks
}

// Bind renders the task that makes a binding, which runs on its provider.
func (r *Renderer) Bind(b *inventory.Binding) (*Work, error) {
	w, provider := r.Layout.Wire(b), r.Layout.Instance(b.Provider)
	port := w.Port()
	if w.Link.Relay || len(port.Bind)+len(port.Unbind)+len(port.Check) == 0 {
		return &Work{Digest: "none"}, nil
	}
	depth := servingDepth(w)
	j, err := r.newJob(provider, depth+1, w.To.Path[depth].Needs)
	if err != nil {
		return nil, err
	}
	if j.scope.Client, err = j.client(b); err != nil {
		return nil, err
	}
	j.binding = b
	j.fill(port.Bind, port.Check, port.Unbind, w.To.Path[depth].Timeout)
	return j.finish(fmt.Sprintf("the binding of %s to %s", b.Requirer, b.Provider))
}

// Rank renders the task that outputs an instance's claim to found its group anew.
func (r *Renderer) Rank(instance *inventory.Instance) (*Work, error) {
	s := r.Layout.Service(instance)
	peers := s.Component.Peers
	depth := s.Depth(peers.State)
	j, err := r.newJob(instance, depth, s.Path[depth].Needs)
	if err != nil {
		return nil, err
	}
	j.fill([]knowledgebase.Action{*peers.Rank}, nil, nil, s.Path[depth].Timeout)
	return j.finish("the rank of " + instance.Name)
}

// servingDepth is that of the first state in which the wire's provider serves it.
func servingDepth(w topology.Wire) int {
	return slices.IndexFunc(w.To.Path, func(s *knowledgebase.State) bool { return slices.Contains(s.Serves, w.Link.Requirement.Port) })
}

func (r *Renderer) stage(instance, state string) *inventory.Stage {
	if record := r.Inventory.Instances[instance]; record != nil {
		return record.Stage(state)
	}
	return nil
}
