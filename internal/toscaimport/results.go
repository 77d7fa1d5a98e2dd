package toscaimport

import (
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
)

// An attribute belongs to a node, a capability or a relationship.
type attribute struct {
	owner *toscamodel.Entity
	name  string
}

type writer struct {
	*call
	output string
}

func (tr *translation) noteOutputs(c *call) {
	for _, m := range c.Outputs {
		switch {
		case c.moment == asked:
			c.output(output{name: m.Name, required: true})
			if len(m.Path) > 0 {
				tr.note(m.At, "the output %s of %s is printed, and changes no attribute", diag.Quote(m.Name), c.Name)
			}
		case len(m.Path) == 0:
		case c.moment != entering:
			tr.note(m.At, "the output %s of %s changes no attribute", diag.Quote(m.Name), c.Name)
		default:
			if a, found := c.mapped(m); found {
				tr.writers[a] = append(tr.writers[a], writer{c, m.Name})
				c.output(output{name: m.Name, required: true, secret: isSecret(a.owner.Attributes.Get(a.name))})
			} else {
				tr.obstacle(m.At, "store it in a whole attribute", "Lipari cannot store the output %s there", diag.Quote(m.Name))
			}
		}
	}
}

// mapped returns the attribute that an output is stored in, if that is a whole one.
func (c *call) mapped(m toscamodel.Mapping) (attribute, bool) {
	node, owner := c.owner.Node, (*toscamodel.Entity)(nil)
	if r := c.owner.Relationship; r != nil {
		node, owner = map[string]*toscamodel.Node{"SOURCE": r.Source, "TARGET": r.Requirement.Target}[m.Entity], &r.Entity
	}
	path := m.Path
	if node != nil {
		owner = &node.Entity
		if capability := node.Capability(path[0]); capability != nil && len(path) > 1 {
			owner, path = &capability.Entity, path[1:]
		}
	}
	return attribute{owner, path[0]}, len(path) == 1 && owner.Attributes.Get(path[0]) != nil
}

// output makes the call give a result, and returns the name under which its component has it.
func (c *call) output(wanted output) string {
	for i := range c.outputs {
		if o := &c.outputs[i]; o.name == wanted.name {
			o.secret, o.required = o.secret || wanted.secret, o.required || wanted.required
			return o.key
		}
	}
	wanted.key, wanted.secret = spell(wanted.name, "_"), wanted.secret || secretName().MatchString(wanted.name)
	if c.moment != asked {
		wanted.key = c.unit.generated.values.take(c.Name + "_" + wanted.name)
	}
	c.outputs = append(c.outputs, wanted)
	return wanted.key
}
