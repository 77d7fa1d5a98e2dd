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
