package schedule

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/dag"
	"github.com/lipari-deploy/lipari/internal/render"
)

// An ordering adds edges to a graph, unless they would close a cycle.
type ordering struct {
	edges   *dag.Graph
	sources map[render.Source]*node
}

func newOrdering(g *graph) (*ordering, error) {
	if _, err := g.sorted(); err != nil {
		return nil, err
	}
	order := make([]int, len(g.nodes))
	o := &ordering{sources: map[render.Source]*node{}}
	for i, n := range g.nodes {
		order[i], n.index, n.ID = i, n.ID-1, 0
		o.sources[n.yields] = n
	}
	o.edges = dag.New(order)
	for _, n := range g.nodes {
		for _, before := range n.after {
			o.edges.Add(before.index, n.index)
		}
	}
	return o, nil
}

func (o *ordering) add(before, n *node) {
	if o.edges.Add(before.index, n.index) {
		n.after = append(slices.Clip(n.after), before)
	}
}

func (o *ordering) each(earlier []*node, n *node) {
	for _, before := range earlier {
		o.add(before, n)
	}
}

func (o *ordering) yielding(sources []render.Source) []*node {
	var nodes []*node
	for _, source := range sources {
		if n := o.sources[source]; n != nil {
			nodes = append(nodes, n)
		}
	}
	return nodes
}
