package schedule

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/render"
)

// cloudLanes bounds the tasks that one cloud is given at once.
const cloudLanes = 16

// managed reports whether a machine's name stands for a cloud, which is never booted or lost.
func (b *builder) managed(machine string) bool {
	m := b.Inventory.Machines[machine]
	if m == nil {
		m = b.Layout.Machine(machine)
	}
	return m != nil && m.Managed
}

// newClouds names those that the layout is the first to use.
func (b *builder) newClouds() []string {
	var names []string
	for _, m := range b.Layout.Machines {
		if m.Managed && b.Inventory.Machines[m.Name] == nil {
			names = append(names, m.Name)
		}
	}
	return names
}

// outlastingMachines returns the instances that leave something behind when every machine is gone:
// managed ones, and those that were given access to them.
func (b *builder) outlastingMachines() map[string]bool {
	lasting := map[string]bool{}
	for name := range b.Inventory.Instances {
		lasting[name] = b.Inventory.Managed(name)
	}
	for _, binding := range b.Inventory.Bindings {
		lasting[binding.Requirer] = lasting[binding.Requirer] || b.Inventory.Managed(binding.Provider)
	}
	return lasting
}

// onCloud amends a step that a cloud carries out. What such a step fails to undo would stay and be
// paid for, so none is skipped or forgiven.
func (b *builder) onCloud(n *node) {
	n.Lenient, n.Offline = false, false
	subject := n.Instance
	switch n.Do {
	case string(planner.Destroy):
		n.Title, n.Quiet = "forget "+n.Machine, true
	case string(planner.Unbind):
		subject, n.Quiet = n.Provider, len(b.Inventory.Bindings[n.Key].Undo.Actions) == 0
		if name, event := eventName(b.Inventory.Bindings[n.Key]); event {
			n.Title = fmt.Sprintf("unwire %s from %s (event %s)", n.Provider, n.Requirer, name)
		}
	case string(planner.Bind):
		subject = n.Provider
		if name, event := eventName(b.Layout.Binding(n.Key)); event {
			n.Title = fmt.Sprintf("wire %s to %s (event %s)", n.Provider, n.Requirer, name)
		}
	}
	n.Lane = fmt.Sprint(n.Machine, " ", crc32.ChecksumIEEE([]byte(subject))%cloudLanes)
}

func eventName(b *inventory.Binding) (string, bool) {
	return strings.CutPrefix(b.Requirement, knowledgebase.EventPrefix)
}

// orderEvents sees to what the planner does not know of an event: it is unwired before its target
// is taken apart, and before its source is wired anew, since a source refuses events that overlap.
// Wiring waits for both ends by the values that it uses.
func (b *builder) orderEvents() {
	unwiring := b.freeUnwiring()
	lastOf, byTarget := map[string]*node{}, map[string][]*node{}
	for _, n := range unwiring {
		if before := lastOf[n.Provider]; before != nil {
			n.after = append(n.after, before)
		}
		lastOf[n.Provider], byTarget[n.Requirer] = n, append(byTarget[n.Requirer], n)
	}
	firstOf := map[string]*node{}
	for _, n := range slices.Backward(unwiring) {
		firstOf[n.Provider] = n
	}
	for _, n := range b.graph.nodes {
		switch {
		case n.Leave || n.Do == string(planner.Delete):
			n.after = append(n.after, byTarget[n.Instance]...)
		case n.Do == string(planner.Change) && n.From == knowledgebase.Absent:
			n.awaits = append(n.awaits, b.eventSources(n.Instance)...)
		case n.Do == string(planner.Bind) && lastOf[n.Provider] != nil && b.Layout.Wire(b.Layout.Binding(n.Key)).Link.Requirement.Event:
			n.after = append(n.after, lastOf[n.Provider])
			// An event that moves to a new target is unwired only once that exists.
			if wanted := b.Layout.Instance(n.Requirer); b.Inventory.Instances[n.Requirer] == nil && b.takesOnlyLastingServices(wanted) {
				firstOf[n.Provider].awaits = append(firstOf[n.Provider].awaits, render.Entering(n.Requirer, b.Layout.Service(wanted).Path[0].Name))
			}
		}
	}
}

// takesOnlyLastingServices reports whether an instance's first state can be entered without any
// step that might wait for an unwiring.
func (b *builder) takesOnlyLastingServices(i *inventory.Instance) bool {
	s := b.Layout.Service(i)
	for _, l := range s.Links {
		if slices.Contains(s.Path[0].Needs, l.Requirement.Name) && len(l.Provider.Links) > 0 {
			return false
		}
	}
	return s.Managed()
}

// freeUnwiring returns the steps that unwire events, which nothing has to precede. Those after
// them keep the order that they had through them.
func (b *builder) freeUnwiring() []*node {
	var unwiring []*node
	before := map[*node][]*node{}
	for _, n := range b.graph.nodes {
		for _, earlier := range n.after {
			n.after = append(n.after, before[earlier]...)
		}
		if n.Do != string(planner.Unbind) {
			continue
		}
		if _, event := eventName(b.Inventory.Bindings[n.Key]); event {
			unwiring, before[n], n.after = append(unwiring, n), n.after, nil
		}
	}
	return unwiring
}

// eventSources are the steps that make the sources of an instance's events. Those that need
// nothing themselves come before it, as TOSCA's lifecycle has it.
func (b *builder) eventSources(instance string) []render.Source {
	var sources []render.Source
	for _, l := range b.Layout.Service(b.Layout.Instance(instance)).Links {
		if l.Requirement.Event && len(l.Provider.Links) == 0 {
			for _, source := range b.Layout.Replicas(l.Provider.Name) {
				sources = append(sources, render.Entering(source.Name, l.Provider.Path[0].Name))
			}
		}
	}
	return sources
}
