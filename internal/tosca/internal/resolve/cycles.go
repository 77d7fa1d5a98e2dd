package resolve

import (
	"slices"

	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

// findCycle returns one cycle of a graph, with its first member repeated at the end, or nil.
func findCycle[T comparable](all []T, next func(T) []T) []T {
	const finished = -1
	var path []T
	depths := map[T]int{}
	var visit func(T) []T
	visit = func(at T) []T {
		if depth, seen := depths[at]; seen && depth == finished {
			return nil
		} else if seen {
			return append(path[depth:], at)
		}
		depths[at], path = len(path), append(path, at)
		for _, other := range next(at) {
			if cycle := visit(other); cycle != nil {
				return cycle
			}
		}
		depths[at], path = finished, path[:len(path)-1]
		return nil
	}
	for _, start := range all {
		if cycle := visit(start); cycle != nil {
			return cycle
		}
	}
	return nil
}

// checkOrder refuses nodes that are hosted on each other or depend on each other. They may connect so.
func (t *topology) checkOrder() {
	waits := func(r *model.Requirement) bool {
		return r.Target != nil && (r.Hosts() || r.Relationship.Type.Is("tosca.relationships.DependsOn"))
	}
	cycle := findCycle(t.template.Nodes, func(n *model.Node) (targets []*model.Node) {
		for _, r := range n.Requirements {
			if waits(r) {
				targets = append(targets, r.Target)
			}
		}
		return targets
	})
	if cycle != nil {
		first := cycle[0].Requirements
		r := first[slices.IndexFunc(first, func(r *model.Requirement) bool { return waits(r) && r.Target == cycle[1] })]
		t.fail(r.At, "a node depends on itself: %s", model.Chain(namesOf(cycle, func(n *model.Node) string { return n.Name })))
	}
}
