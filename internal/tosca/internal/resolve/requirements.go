package resolve

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

var (
	assignmentKeys   = keys("node capability relationship node_filter description metadata", "occurrences", "count allocation directives optional")
	relationshipKeys = keys("type description metadata properties attributes interfaces", "", "")
)

// requirements reads a node's assignments, and adds those that its type implies.
func (t *topology) requirements(n *node) {
	counts := map[string]int{}
	for entry := range t.sequence(n.body.get("requirements")) {
		t.spend(entry.At, 20+len(n.def.requirements))
		d := n.def.requirement(entry.key.Text)
		if d == nil {
			if !n.def.broken && !t.xml {
				t.unknown(entry.key, n.def.Name+" has no requirement", n.def.requirementNames)
				continue
			}
			d = &requirementDef{occurrences: model.Range{Max: model.Unbounded}}
		}
		r := t.requirement(n, d, entry)
		before, count := counts[r.Name], 1
		if r.Count.Kind == model.Integer {
			count = int(min(r.Count.Number, 1<<31))
		}
		if counts[r.Name] += count; counts[r.Name] > d.occurrences.Max && before <= d.occurrences.Max {
			t.fail(r.At, "%s asks for more targets of %s than the %d that its type allows", n.body.label, entry.label(), d.occurrences.Max)
		}
		n.Requirements = append(n.Requirements, r)
	}
	for _, d := range n.def.requirements {
		t.spend(n.At, 2)
		count, assigned := counts[d.name.Text]
		if count >= d.occurrences.Min || assigned && n.Requirement(d.name.Text).Count.Kind == model.Call {
			if !assigned {
				n.Unassigned = append(n.Unassigned, d.name.Text)
			}
			continue
		}
		r := t.requirement(n, d, item{key: value{At: n.At, Text: d.name.Text}})
		if r.Implied = true; d.occurrences.Min-count > 1 {
			r.Count = model.Int(d.occurrences.Min - count)
		}
		n.Requirements = append(n.Requirements, r)
	}
}

// A need is a requirement while it is being read.
type need struct {
	*model.Requirement
	source, target   *node
	node, capability *typeDef
	relationship     *typeDef
	// targetAt is where the target is named.
	targetAt diag.Position
}

func (t *topology) requirement(n *node, d *requirementDef, i item) *model.Requirement {
	b := t.block(longForm(i, "node"), assignmentKeys)
	r := &need{source: n, node: d.node, capability: d.capability, Requirement: &model.Requirement{
		At: i.key.At, Name: i.key.Text, CapabilityName: d.capabilityName, Occurrences: d.occurrences,
		Count: t.count(b.get("count")), Optional: t.flag(b.get("optional"), false),
	}}
	if occurrences := b.get("occurrences"); occurrences.Given() {
		r.Occurrences = t.occurrences(occurrences, d.occurrences)
		if r.Optional = r.Occurrences.Min == 0; r.Occurrences.Min > 1 {
			r.Count = model.Int(r.Occurrences.Min)
		}
	}
	for directive := range t.items(b.get("directives")) {
		t.oneOf(directive, "internal", "external")
	}
	if allocation := b.get("allocation"); t.expect(allocation, model.Map) {
		t.unmodelled(allocation.key.At, "the allocation of a capability")
	}
	t.target(r, b.get("node"))
	t.wantedCapability(r, b.get("capability"))
	t.relationship(r, d, b.get("relationship"))
	about := filtered{node: r.node, capability: r.capability, capabilityName: r.CapabilityName, related: true}
	if r.Filter = t.filter(b.get("node_filter"), about); d.unit != nil {
		r.Filter = bothFilters(r.Filter, d.unit.filter(d.filter, about))
	}
	if r.node != nil {
		r.NodeType = r.node.Type
	}
	if r.capability != nil {
		r.CapabilityType = r.capability.Type
	}
	if r.target != nil {
		t.bind(r)
	}
	return r.Requirement
}

// target reads the name of a node template or of a node type.
func (t *topology) target(r *need, i item) {
	if i.Kind == model.List && len(i.Items) == 2 && t.two {
		t.unmodelled(i.At, "a requirement on one replica of a node")
		t.count(item{i.Items[1], i.key})
		i.value = i.Items[0]
	}
	name := t.text(i)
	if name == "" {
		return
	}
	if r.target, r.targetAt = t.nodes[name], i.At; r.target != nil {
		return
	}
	narrowed := t.lookup(nodeKind, name)
	if narrowed == nil {
		t.unknown(i.value, "there is no node template or node type", t.nodeNames)
		return
	}
	if t.settle(); r.node != nil {
		t.refines(i.At, narrowed, r.node.Type)
	}
	r.node = narrowed
}

// wantedCapability reads the name of one of the target's capabilities, or of a capability type.
func (t *topology) wantedCapability(r *need, i item) {
	name := t.text(i)
	if name == "" {
		return
	}
	offering := r.node
	if r.target != nil {
		offering = r.target.def
	}
	// Every node has the capability Node, so a requirement for it says no more than "any".
	if r.capability != nil && r.capability.Name == "tosca.capabilities.Node" {
		r.capability = nil
	}
	if offering != nil && offering.capability(name) != nil {
		r.CapabilityName = name
	} else if narrowed := t.lookup(capabilityKind, name); narrowed != nil {
		if t.settle(); r.capability != nil {
			t.refines(i.At, narrowed, r.capability.Type)
		}
		r.capability = narrowed
	} else if r.target == nil {
		r.CapabilityName = name
	} else if !offering.broken {
		t.unknown(i.value, r.target.body.label+" has no capability", offering.capabilityNames)
	}
}

// relationship reads the name of a relationship template or type, or a relationship written in place.
func (t *topology) relationship(r *need, d *requirementDef, i item) {
	b := t.block(longForm(i, "type"), relationshipKeys)
	b.name, b.label = r.At, "the relationship of "+diag.Quote(r.Name)
	def, name, chosen := d.relationship, "", b.get("type")
	if template := t.relationships[t.text(chosen)]; template != nil {
		def, name, template.used = &template.typeDef, chosen.Text, true
	} else if chosen.Kind == model.String {
		if def = t.lookup(relationshipKind, chosen.Text); def == nil {
			t.missing(relationshipKind, "there is no relationship template or type", chosen.value)
			def = &typeDef{broken: true}
		} else if t.settle(); d.relationship != nil && d.relationship.Type == def.Type {
			def = d.relationship
		}
	}
	if t.two && d.relationship != nil && def.Type != nil {
		t.refines(chosen.At, def, d.relationship.Type)
	}
	o := owner{at: r.At, label: b.label, open: true}
	if def == nil {
		def = &typeDef{broken: true}
	} else if def.Type != nil {
		o = def.owner(b)
	}
	o.open = o.open || t.xml
	o.partial = r.target == nil || name != ""
	link := &model.Relationship{Entity: t.entity(name, b, def.Type, def.features, o), Source: r.source.Node, Requirement: r.Requirement}
	if name != "" {
		template := t.relationships[name]
		link.At, link.Description = template.entity.At, cmp.Or(link.Description, template.entity.Description)
		if link.Metadata == nil {
			link.Metadata = template.entity.Metadata
		}
	}
	interfaces := t.interfaces(b.get("interfaces"), def.interfaces, site{template: true, broken: def.broken})
	t.settle()
	link.Interfaces = t.finishInterfaces(r.At, interfaces, nil)
	r.Relationship, r.relationship = link, def
}

// bind joins a requirement to the target that it names, and checks that they suit each other.
func (t *topology) bind(r *need) {
	r.Target = r.target.Node
	if r.target.def.broken || r.source.def.broken {
		return
	}
	t.spend(r.At, len(r.Target.Capabilities))
	target, link := r.target.body.label, r.relationship
	if r.NodeType != nil && !r.Target.Type.DerivesFrom(r.NodeType) {
		t.fail(r.targetAt, "%s needs a node of type %s, but %s is of type %s", diag.Quote(r.Name), r.NodeType.Name, target, r.Target.Type.Name)
		return
	}
	if r.CapabilityName != "" || r.CapabilityType != nil {
		r.Capability = r.choose()
		if r.Capability == nil && !slices.ContainsFunc(r.target.def.capabilities, func(d *capabilityDef) bool { return d.broken }) {
			t.fail(r.targetAt, "%s needs %s, which %s lacks", diag.Quote(r.Name), r.describeCapability(), target)
		}
		if r.Capability == nil {
			return
		}
	}
	c := r.Capability
	suits := func(c *model.Capability) bool { return among(c.Type, link.targetCapabilities) }
	if c != nil && !c.Admits(r.source.Node) {
		message := fmt.Sprintf("the capability %s of %s is only for nodes of type %s", diag.Quote(c.Name), target, listTypes(c.Sources))
		// Most orchestrators let any node be hosted on a Compute, and many templates count on that.
		if c.Sources[0].Name == "tosca.nodes.SoftwareComponent" && !t.two {
			t.warn(r.targetAt, message, "")
		} else {
			t.fail(r.targetAt, "%s", message)
		}
	}
	switch {
	case t.xml || link.Type == nil || link.broken:
	case c != nil && !among(link.Type, r.target.def.capability(c.Name).relationships):
		t.fail(r.targetAt, "the capability %s of %s does not allow a relationship of type %s", diag.Quote(c.Name), target, link.Name)
	case !among(r.source.Type, link.sourceNodes):
		t.fail(r.At, "%s can start only at a node of type %s", link.Name, listTypes(link.sourceNodes))
	case !among(r.Target.Type, link.targetNodes):
		t.fail(r.targetAt, "%s can lead only to a node of type %s", link.Name, listTypes(link.targetNodes))
	case t.two && c != nil && !suits(c), !among(r.Target.Type, link.targetCapabilities) && !slices.ContainsFunc(r.Target.Capabilities, suits):
		t.fail(r.targetAt, "%s can lead only to %s, which %s does not offer here", link.Name, listTypes(link.targetCapabilities), target)
	}
}

// choose prefers, among the capabilities that fit, one that admits the source and the relationship.
func (r *need) choose() *model.Capability {
	for _, c := range r.Target.Capabilities {
		if (r.CapabilityName == "" || c.Name == r.CapabilityName) && (r.CapabilityType == nil || c.Type.DerivesFrom(r.CapabilityType)) &&
			c.Admits(r.source.Node) && among(c.Type, r.relationship.targetCapabilities) {
			return c
		}
	}
	return r.Target.Offer(r.CapabilityName, r.CapabilityType)
}

func (r *need) describeCapability() string {
	text := "a capability"
	if r.CapabilityName != "" {
		text += " " + diag.Quote(r.CapabilityName)
	}
	if r.CapabilityType != nil {
		text += " of type " + r.CapabilityType.Name
	}
	return text
}

func (t *topology) nodeNames() []string { return slices.Collect(maps.Keys(t.nodes)) }
