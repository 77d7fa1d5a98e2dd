package winery

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

// An end is what a relationship can refer to: a node template, or a requirement or capability of one.
type end struct{ node, part *element }

func (t *translator) service(document *table, service *element) {
	describe(document, service)
	document.in(service.at, "metadata").setText(service.at, "template_name", cmp.Or(service.attribute("name"), service.attribute("id")))
	topology := service.first("TopologyTemplate")
	if topology == nil {
		t.problems.Add(service.at, "ServiceTemplate lacks a TopologyTemplate", "")
		return
	}
	body, ends := document.in(topology.at, "topology_template"), map[string]end{}
	register := func(e *element, its end) {
		id := e.attribute("id")
		if first, taken := ends[id]; taken && id != "" {
			t.problems.Add(e.at, fmt.Sprintf("the id %s is already used on line %d", diag.Quote(id), cmp.Or(first.part, first.node).at.Line), "")
		}
		ends[id] = its
	}
	for _, n := range topology.all("NodeTemplate") {
		register(n, end{node: n})
		for _, part := range append(n.all("Requirements", "Requirement"), n.all("Capabilities", "Capability")...) {
			register(part, end{n, part})
		}
		t.node(body, n)
	}
	met := map[*element]bool{}
	for _, r := range topology.all("RelationshipTemplate") {
		met[t.relationship(body, r, ends)] = true
	}
	for _, r := range topology.all("NodeTemplate", "Requirements", "Requirement") {
		if !met[r] {
			body.in(r.at, "node_templates", r.parent.parent.attribute("id")).add(r.at, "requirements", pair(r.at, r.attribute("name"), model.Value{At: r.at}))
		}
	}
	t.boundary(body, service.first("BoundaryDefinitions"), ends)
	t.leaveOut(topology.first("Groups"), "Winery's groups")
	for _, plan := range service.all("Plans", "Plan") {
		t.leaveOut(plan, "the plan "+diag.Quote(cmp.Or(plan.attribute("name"), plan.attribute("id"))))
	}
	if len(t.inputs.rows) > 0 {
		body.set(topology.at, "inputs", t.inputs.value())
	}
}

func (t *translator) node(topology *table, n *element) {
	id := n.attribute("id")
	body := topology.in(n.at, "node_templates", id)
	body.setText(n.at, "type", t.typeName("NodeType", n, "type"))
	describe(body, n)
	t.properties(body, n)
	if count := t.bound(n, "minInstances"); count.Text != "1" {
		body.set(n.at, "instance_count", count)
	}
	for _, c := range n.all("Capabilities", "Capability") {
		t.properties(body.in(c.at, "capabilities", c.attribute("name")), c)
	}
	for _, r := range n.all("Requirements", "Requirement") {
		t.leaveOut(r.first("Properties"), "the properties of a requirement")
	}
	t.leaveOut(n.first("PropertyConstraints"), "constraints on properties in another language")
	t.deploymentArtifacts(body, n)
	t.policies(topology, n, text(n.at, id))
}

func (t *translator) policies(topology *table, owner *element, targets ...model.Value) {
	for _, p := range owner.all("Policies", "Policy") {
		policy := table{at: p.at}
		name := t.typeName("PolicyType", p, "policyType")
		policy.setText(p.at, "type", name)
		policy.set(p.at, "targets", list(p.at, targets...))
		t.properties(&policy, t.definition("PolicyTemplate", p, "policyRef"))
		t.properties(&policy, p)
		topology.add(p.at, "policies", pair(p.at, cmp.Or(p.attribute("name"), localName(name), "policy"), policy.value()))
	}
}

// properties reads the children of the one element in Properties. An empty one has no value.
func (t *translator) properties(body *table, owner *element) {
	for _, properties := range owner.all("Properties") {
		for _, wrapper := range properties.children {
			for _, p := range wrapper.children {
				body.in(properties.at, "properties").set(p.at, p.name.Local, t.value(p))
			}
		}
	}
}

var getInput = lazy.Regexp(`^get_input\s*:\s*(\S.*)$`)

func (t *translator) value(e *element) model.Value {
	if t.values++; t.values > model.MaxValues {
		return model.Value{At: e.at}
	}
	if len(e.children) > 0 {
		parts := table{at: e.at}
		for _, child := range e.children {
			parts.add(child.at, child.name.Local, t.value(child))
		}
		for _, r := range parts.rows {
			if len(r.value.Items) == 1 {
				r.value = r.value.Items[0]
			}
		}
		return parts.value()
	}
	content := e.content()
	if call := getInput().FindStringSubmatch(content); call != nil {
		t.inputs.in(e.at, call[1]).setText(e.at, "type", "string")
		return pair(e.at, "get_input", text(e.at, call[1]))
	} else if content == "" {
		return model.Value{At: e.at}
	}
	return text(e.at, content)
}

// relationship adds a requirement to the source, and returns the Requirement element that it meets, if any.
func (t *translator) relationship(topology *table, r *element, ends map[string]end) *element {
	find := func(name, part string) (end, bool) {
		e := r.first(name)
		found, known := ends[e.attribute("ref")]
		switch {
		case e == nil:
			t.problems.Add(r.at, "RelationshipTemplate lacks a "+name, "")
		case !known || found.part != nil && found.part.name.Local != part:
			t.problems.Add(e.at, "there is no NodeTemplate or "+part+" with the id "+diag.Quote(e.attribute("ref")), "")
		default:
			return found, true
		}
		return found, false
	}
	from, hasSource := find("SourceElement", "Requirement")
	to, hasTarget := find("TargetElement", "Capability")
	if !hasSource || !hasTarget {
		return nil
	}
	kind, requirement := t.typeName("RelationshipType", r, "type"), table{at: r.at}
	requirement.setText(r.first("TargetElement").at, "node", to.node.attribute("id"))
	requirement.setText(r.at, "capability", to.part.attribute("name"))
	link := requirement.in(r.at, "relationship")
	link.setText(r.at, "type", kind)
	t.properties(link, r)
	t.leaveOut(r.first("RelationshipConstraints"), "constraints on a relationship")
	t.leaveOut(r.first("Policies"), "policies on a relationship")
	name := r.attribute("id")
	if strings.HasSuffix(kind, "HostedOn") {
		name = "host"
	}
	topology.in(r.at, "node_templates", from.node.attribute("id")).add(r.at, "requirements", pair(r.at, cmp.Or(from.part.attribute("name"), name), requirement.value()))
	return from.part
}

// Winery writes a property's XPath as /*[local-name()='Properties']/*[local-name()='Port'].
var propertyPath = lazy.Regexp(`^(?:/\*\[[^\]]*\])*/\*\[local-name\(\) ?= ?'([^']+)'[^\]]*\]$|^([\w.-]+)$`)

// boundary makes an output of each property mapping that is a plain path.
func (t *translator) boundary(topology *table, b *element, ends map[string]end) {
	if b == nil {
		return
	}
	for _, m := range b.all("Properties", "PropertyMappings", "PropertyMapping") {
		name, property := propertyPath().FindStringSubmatch(m.attribute("serviceTemplatePropertyRef")), propertyPath().FindStringSubmatch(m.attribute("targetPropertyRef"))
		target, known := ends[m.attribute("targetObjectRef")]
		if name == nil || property == nil || !known || target.part != nil {
			t.leaveOut(m, "a property mapping that is not a plain path to a node's property")
			continue
		}
		path := list(m.at, text(m.at, target.node.attribute("id")), text(m.at, property[1]+property[2]))
		topology.in(m.at, "outputs", name[1]+name[2]).set(m.at, "value", pair(m.at, "get_attribute", path))
	}
	t.policies(topology, b)
	for _, part := range []string{"Requirements", "Capabilities", "Interfaces", "PropertyConstraints"} {
		t.leaveOut(b.first(part), "the "+part+" of the boundary definitions")
	}
}
