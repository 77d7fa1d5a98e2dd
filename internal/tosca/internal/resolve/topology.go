package resolve

import (
	"cmp"

	"github.com/lipari-deploy/lipari/internal/diag"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

var (
	topologyKeys = keys("description inputs outputs node_templates relationship_templates groups policies workflows substitution_mappings", "", "metadata")
	nodeKeys     = keys("type description metadata directives properties attributes capabilities requirements interfaces artifacts node_filter copy",
		"occurrences instance_count", "count")
	relationshipTemplateKeys = relationshipKeys.with("copy", "", "")
)

// A topology is the service template while it is being read.
type topology struct {
	*unit
	nodes         map[string]*node
	relationships map[string]*relationshipTemplate
	groups        map[string]*model.Group
	workflows     map[string]*model.Workflow
	// doubtful holds the nodes whose types are broken.
	doubtful map[*model.Node]bool
}

type node struct {
	*model.Node
	def  *typeDef
	body block
}

// A relationshipTemplate is its type, with the template's values among the features.
type relationshipTemplate struct {
	typeDef
	entity model.Entity
	used   bool
}

func (u *unit) readTemplate() {
	template := u.template
	template.At, template.Dialect = u.root.At, u.dialect
	template.Description, template.Metadata = u.root.Get("description").Text, u.metadata(u.root.get("metadata"))
	if name := u.root.Get("template_name").Text; name != "" && template.Metadata == nil {
		template.Metadata = map[string]string{"template_name": name}
	}
	source := u.either(u.root, "topology_template", "service_template")
	if !u.expect(source, model.Map) {
		return
	}
	b := u.block(source, topologyKeys)
	template.Description = cmp.Or(u.text(b.get("description")), template.Description)
	u.metadata(b.get("metadata"))
	if u.two && !b.Has("node_templates") {
		u.require(b, "node_templates")
	}
	t := &topology{
		unit: u, nodes: map[string]*node{}, relationships: map[string]*relationshipTemplate{},
		groups: map[string]*model.Group{}, workflows: map[string]*model.Workflow{}, doubtful: map[*model.Node]bool{},
	}
	template.Inputs = t.readInputs(b.get("inputs"))
	for entry := range u.entries(u.withCopies(b.get("node_templates"))) {
		t.readNode(entry)
	}
	for entry := range u.section(u.withCopies(b.get("relationship_templates"))) {
		t.readRelationship(entry)
	}
	for _, n := range template.Nodes {
		t.requirements(t.nodes[n.Name])
	}
	t.checkOrder()
	for entry := range u.section(b.get("outputs")) {
		template.Outputs = append(template.Outputs, t.readOutput(entry))
	}
	t.readGroups(b.get("groups"))
	t.readPolicies(b.get("policies"))
	t.readWorkflows(b.get("workflows"))
	t.checkSubstitution(b.get("substitution_mappings"))
	u.settle()
	for name := range b.Get("relationship_templates").Entries() {
		if r := t.relationships[name.Text]; r != nil && !r.used {
			template.Unused = append(template.Unused, &model.Relationship{Entity: r.entity})
			u.warn(name.At, "no requirement uses the relationship template "+diag.Quote(name.Text), "")
		}
	}
	if u.xml {
		t.matchInputsByName()
	}
	t.checkCalls()
}

// readInputs reads the inputs of the template or of a workflow, and brings them into scope.
func (t *topology) readInputs(i item) (inputs model.Properties) {
	for entry := range t.section(i) {
		p := t.longDefinition(entry, nil, parameterRole)
		inputs, t.inputs[p.Name] = append(inputs, p), p.Schema
	}
	t.settle()
	return inputs
}

func (t *topology) readOutput(i item) *model.Property {
	if !t.two && i.Kind == model.Map && t.called(i.value) == "" {
		p := t.longDefinition(i, nil, parameterRole)
		if !i.Has("value") && !i.Has("default") {
			t.fail(i.key.At, `%s lacks "value"`, i.label())
		}
		return p
	}
	p := t.definition(i, nil, parameterRole)
	if path := i.Get("mapping"); path.Kind == model.List && len(path.Items) > 1 {
		p.Value = model.NewCall(path.At, "get_attribute", path.Items...)
	} else if !p.Value.Given() {
		t.fail(i.key.At, `%s lacks "value"`, i.label())
	}
	return p
}

func (t *topology) readNode(i item) {
	b := t.block(i, nodeKeys)
	def := t.typeOf(nodeKind, b)
	n := &node{def: def, body: b, Node: &model.Node{Directives: t.texts(b.get("directives"))}}
	n.Filter = t.filter(b.get("node_filter"), filtered{node: def})
	o := def.owner(b)
	o.partial = n.Abstract()
	n.Entity = t.entity(i.key.Text, b, def.Type, def.features, o)
	if n.Count = t.count(t.either(b, "instance_count", "count")); !n.Count.Given() && b.Has("occurrences") {
		n.Count = model.Int(t.occurrences(b.get("occurrences"), model.Range{Min: 1}).Min)
	}
	t.capabilities(n, b.get("capabilities"))
	n.Artifacts = t.artifacts(b.get("artifacts"), def.artifacts)
	interfaces := t.interfaces(b.get("interfaces"), def.interfaces, site{template: true, broken: def.broken})
	t.settle()
	t.spend(n.At, len(n.Artifacts))
	for _, a := range n.Artifacts {
		t.locate(a, n.Name+"/"+a.Name)
	}
	n.Interfaces = t.finishInterfaces(n.At, interfaces, n.Artifacts)
	t.nodes[n.Name], t.template.Nodes = n, append(t.template.Nodes, n.Node)
	if def.broken {
		t.doubtful[n.Node] = true
	}
}

func (t *topology) readRelationship(i item) {
	b := t.block(i, relationshipTemplateKeys)
	def := t.typeOf(relationshipKind, b)
	r := &relationshipTemplate{typeDef: *def, entity: t.entity(i.key.Text, b, def.Type, def.features, def.owner(b))}
	r.properties, r.attributes = r.entity.Properties, r.entity.Attributes
	r.interfaces = t.interfaces(b.get("interfaces"), def.interfaces, site{template: true, broken: def.broken})
	t.relationships[i.key.Text] = r
}
