package schedule

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
)

// Rough durations in seconds, which only have to rank chains of steps.
const (
	bootWeight     = 5
	packagesWeight = 30
	taskWeight     = 3
)

// adopt adds one of the planner's steps to the graph, at the same index.
func (b *builder) adopt(p planner.Step) error {
	n := &node{Step: Step{Step: report.Step{
		Do: string(p.Do), Machine: p.Machine, Instance: p.Instance, From: p.From, To: p.To,
		Requirer: p.Requirer, Provider: p.Provider,
	}}}
	var err error
	switch p.Do {
	case planner.Boot:
		b.describeBoot(n)
	case planner.Destroy:
		n.Title, n.Weight = "destroy "+p.Machine, bootWeight
		if m := b.Inventory.Machines[p.Machine]; m.Owned {
			n.Title = fmt.Sprintf("hand back %s (%s)", m.Name, m.Offer)
		}
	case planner.Create:
		n.Title, n.Quiet = "add "+p.Instance, true
	case planner.Delete:
		b.describeDelete(n)
	case planner.Change, planner.Refresh:
		err = b.describeChange(n)
	case planner.Bind:
		err = b.describeBind(n, b.Layout.Binding(inventory.BindingKey(p.Port, p.Requirer, p.Provider)))
	case planner.Unbind:
		b.describeUnbind(n, b.Inventory.Bindings[inventory.BindingKey(p.Port, p.Requirer, p.Provider)])
	}
	if p.Instance != "" {
		n.Service = b.instance(p.Instance).Service
	}
	if p.Do != planner.Destroy && b.Layout.Machine(p.Machine) == nil {
		n.Lenient, n.Offline = true, n.Offline || !b.usable(p.Machine)
		n.Quiet = n.Quiet || n.Offline
	}
	if b.managed(p.Machine) {
		b.onCloud(n)
	}
	for _, before := range p.After {
		n.after = append(n.after, b.graph.nodes[before])
	}
	b.graph.add(n)
	return err
}

// instance returns the wanted record of an instance, or the running one if it is going.
func (b *builder) instance(name string) *inventory.Instance {
	if wanted := b.Layout.Instance(name); wanted != nil {
		return wanted
	}
	return b.Inventory.Instances[name]
}

func (b *builder) describeBoot(n *node) {
	m := b.Layout.Machine(n.Machine)
	n.Title, n.Weight, n.yields = fmt.Sprintf("boot %s (%s, %s)", m.Name, m.Offer, m.System), bootWeight, render.Booting(m.Name)
	if m.Owned {
		n.Title = fmt.Sprintf("take %s as %s", m.Offer, m.Name)
	}
	if m.Booted() {
		n.Title, n.Reason = "start "+m.Name+" again", "it is "+string(b.seen.Machines[m.Name])
	}
}

func (b *builder) describeDelete(n *node) {
	n.Title, n.Quiet = "remove "+n.Instance, true
	if running := b.Inventory.Instances[n.Instance]; running != nil && len(running.Entered()) == 0 {
		n.Quiet = !undoes(running.Stages)
	}
}

func (b *builder) describeChange(n *node) error {
	wanted := b.Layout.Instance(n.Instance)
	if n.Do == string(planner.Change) && !b.forward(wanted, n.From, n.To) {
		n.Leave, n.Title, n.Weight = true, fmt.Sprintf("take %s out of %s", n.Instance, n.From), taskWeight
		if running := b.Inventory.Instances[n.Instance]; running != nil && running.Stage(n.From) != nil {
			n.Quiet = !undoes(running.Stages[slices.Index(running.Stages, running.Stage(n.From)):])
		}
		return nil
	}
	n.Title = fmt.Sprintf("make %s %s", n.Instance, n.To)
	if n.Do == string(planner.Refresh) {
		n.Title = fmt.Sprintf("update %s (%s)", n.Instance, n.To)
	}
	work, err := b.Enter(wanted, n.To, false)
	if err == nil {
		b.describeWork(n, work, render.Entering(n.Instance, n.To))
	}
	return err
}

// forward reports whether a change goes one state further along a wanted instance's path.
func (b *builder) forward(wanted *inventory.Instance, from, to string) bool {
	if wanted == nil {
		return false
	}
	s := b.Layout.Service(wanted)
	return s.Depth(to) >= 0 && s.Path[s.Depth(to)].From == from
}

func (b *builder) describeBind(n *node, binding *inventory.Binding) error {
	n.Key, n.Port = binding.Key(), binding.Port
	n.Title = fmt.Sprintf("bind %s to %s (%s)", n.Requirer, n.Provider, binding.Port)
	work, err := b.Bind(binding)
	if err == nil {
		b.describeWork(n, work, render.Binding(n.Key))
	}
	return err
}

func (b *builder) describeUnbind(n *node, binding *inventory.Binding) {
	n.Key, n.Port, n.Weight = binding.Key(), binding.Port, taskWeight
	n.Title = fmt.Sprintf("unbind %s from %s (%s)", n.Requirer, n.Provider, binding.Port)
	// A replica that goes must not take back what its peers still give, such as a replicated grant.
	n.Offline = b.Layout.Instance(n.Provider) == nil && b.hasSuccessor(binding)
	n.Quiet = n.Offline || len(binding.Undo.Actions) == 0
}

// hasSuccessor reports whether the requirer stays bound to another replica of the same service.
func (b *builder) hasSuccessor(binding *inventory.Binding) bool {
	service := b.Inventory.Instances[binding.Provider].Service
	return slices.ContainsFunc(b.Layout.Providers(binding.Wire, binding.Requirer), func(other *inventory.Binding) bool {
		return b.Layout.Instance(other.Provider).Service == service
	})
}

func (b *builder) describeWork(n *node, work *render.Work, source render.Source) {
	n.yields, n.awaits, n.Quiet = source, work.Awaits, work.Idle()
	n.Reason, n.Force = b.stale[source].reason, b.stale[source].force
	n.Update = n.Reason != ""
	switch {
	case slices.ContainsFunc(work.Task.Actions, func(a agent.Action) bool { return a.Packages != nil }):
		n.Weight = packagesWeight
	case !n.Quiet:
		n.Weight = taskWeight
	}
}

func undoes(stages []*inventory.Stage) bool {
	return slices.ContainsFunc(stages, func(s *inventory.Stage) bool { return len(s.Undo.Actions) > 0 })
}
