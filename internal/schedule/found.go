package schedule

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// addFoundings sees to it that each group with no healthy member gets a founder.
func (b *builder) addFoundings() {
	for _, s := range b.Layout.Topology.Services {
		peers := s.Component.Peers
		if peers == nil {
			continue
		}
		at := slices.IndexFunc(b.graph.nodes, func(n *node) bool {
			return n.Service == s.Name && n.yields == render.Entering(n.Instance, peers.State)
		})
		if at < 0 {
			continue
		}
		first, members := b.graph.nodes[at], Members(s, b.Inventory, b.seen.Lost())
		switch {
		case b.foundFromVolumes(s, first):
		case len(members) == 0:
			first.Founder = true
		case len(s.Component.State(peers.State).Check) == 0:
			// With no check, nothing can show that the group has stopped.
		case !slices.ContainsFunc(members, func(i *inventory.Instance) bool { return b.vouchesFor(i, peers.State) }):
			found := b.graph.add(&node{after: first.after, awaits: slices.Clone(first.awaits), Step: Step{Weight: taskWeight, Step: report.Step{
				Do: Found, Service: s.Name, To: peers.State,
				Title: fmt.Sprintf("start %s from its most advanced replica", s.Name), Reason: "no replica is healthy",
			}}})
			for _, member := range members {
				found.awaits = append(found.awaits, render.Booting(member.Machine))
			}
			first.after = []*node{found}
		}
	}
}

// vouchesFor reports whether a member is known to be in its group. The checks of a task that did
// not finish were not run.
func (b *builder) vouchesFor(member *inventory.Instance, state string) bool {
	return b.seen.Fault(member) == "" && member.Stage(state).Digest != "" && member.Stage(member.State).Digest != ""
}

// Members returns the instances that have joined a service's group and still exist, oldest first.
func Members(s *topology.Service, inv *inventory.Inventory, lost map[string]bool) []*inventory.Instance {
	return slices.DeleteFunc(inv.InstanceList(), func(i *inventory.Instance) bool {
		joined := slices.ContainsFunc(i.Entered(), func(stage *inventory.Stage) bool { return stage.Name == s.Component.Peers.State })
		return i.Service != s.Name || i.Component != s.Component.Name || !joined || lost[i.Machine]
	})
}

// stayingMembers lists those of a group that the layout keeps.
func (b *builder) stayingMembers(s *topology.Service) []*inventory.Instance {
	return slices.DeleteFunc(Members(s, b.Inventory, b.seen.Lost()), func(i *inventory.Instance) bool { return b.Layout.Instance(i.Name) == nil })
}

// refounders names the heirs that have yet to join a group, if no member that stays is healthy. Their
// volumes may then hold the newest data.
func (b *builder) refounders(s *topology.Service) []string {
	peers := s.Component.Peers
	if peers == nil || s.VolumeGiB() == 0 {
		return nil
	}
	staying := b.stayingMembers(s)
	if slices.ContainsFunc(staying, func(i *inventory.Instance) bool {
		return len(s.Component.State(peers.State).Check) == 0 || b.vouchesFor(i, peers.State)
	}) {
		return nil
	}
	var heirs []string
	for _, i := range b.Layout.Replicas(s.Name) {
		if i.Heir && !slices.ContainsFunc(staying, func(member *inventory.Instance) bool { return member.Name == i.Name }) {
			heirs = append(heirs, i.Name)
		}
	}
	return heirs
}

// foundFromVolumes has a group founded by the most advanced of its heirs and members, before its
// first step into the group. It reports whether the group is one for that.
func (b *builder) foundFromVolumes(s *topology.Service, first *node) bool {
	heirs, peers := b.refounders(s), s.Component.Peers
	if len(heirs) == 0 {
		return false
	}
	if peers.Rank == nil && len(b.stayingMembers(s)) == 0 {
		first.Founder = true
		return true
	}
	found := &node{after: slices.Clone(first.after), awaits: slices.Clone(first.awaits), Step: Step{Heirs: heirs, Weight: taskWeight, Step: report.Step{
		Do: Found, Service: s.Name, To: peers.State,
		Title: fmt.Sprintf("start %s from its most advanced replica or volume", s.Name), Reason: "no replica that stays is healthy",
	}}}
	for _, i := range b.Layout.Replicas(s.Name) {
		found.awaits = append(found.awaits, render.Booting(i.Machine))
	}
	for _, n := range b.graph.nodes {
		prepares := n.Do == Mount || n.Do == string(planner.Change) && !n.Leave && s.Depth(n.To) < s.Depth(peers.State)
		if prepares && n.Service == s.Name && !waitsFor(n, first, map[*node]bool{}) {
			found.after = append(found.after, n)
		}
	}
	first.after = []*node{b.graph.add(found)}
	return true
}
