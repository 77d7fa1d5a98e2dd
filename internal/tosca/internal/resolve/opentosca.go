package resolve

import (
	"slices"

	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

// matchInputsByName fills in the inputs of operations as OpenTOSCA does, since XML cannot assign them:
// each takes the property of its name from the node or its hosts, or else from what the node connects to.
func (t *topology) matchInputsByName() {
	stack := func(n *model.Node) (nodes []*model.Node) {
		for ; n != nil && len(nodes) <= model.MaxDepth; n = n.Host() {
			nodes = append(nodes, n)
		}
		return nodes
	}
	for _, n := range t.template.Nodes {
		own := stack(n)
		near := slices.Clone(own)
		for _, r := range n.Requirements {
			near = append(near, stack(r.Target)...)
			t.matchInputs(r.Relationship.Interfaces, slices.Concat(stack(r.Target), own))
		}
		t.matchInputs(n.Interfaces, near)
	}
}

func (t *topology) matchInputs(interfaces model.Interfaces, nodes []*model.Node) {
	for _, i := range interfaces {
		for index, shared := range i.Operations {
			o := *shared
			o.Inputs, i.Operations[index] = slices.Clone(o.Inputs), &o
			for j, p := range o.Inputs {
				t.spend(p.At, 10*len(nodes))
				has := func(n *model.Node) bool { return n.Properties.Get(p.Name) != nil || n.Attributes.Get(p.Name) != nil }
				if p.Value.Given() || t.overspent != nil {
					continue
				}
				if k := slices.IndexFunc(nodes, has); k >= 0 {
					matched := *p
					matched.Value = model.NewCall(p.At, "get_attribute", text(p.At, nodes[k].Name), text(p.At, p.Name))
					o.Inputs[j] = &matched
				}
			}
		}
	}
}
