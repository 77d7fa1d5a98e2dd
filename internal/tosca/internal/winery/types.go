package winery

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

var sections = map[string]string{
	"NodeType": "node_types", "RelationshipType": "relationship_types", "CapabilityType": "capability_types",
	"ArtifactType": "artifact_types", "PolicyType": "policy_types",
}

// translateTypes writes the types that are wanted, which may want more.
func (t *translator) translateTypes(document *table) {
	for i := 0; i < len(t.wanted) && t.values <= model.MaxValues; i++ {
		e := t.wanted[i]
		kind, body := e.name.Local, document.in(e.at, sections[e.name.Local], e.identity())
		if parent := e.first("DerivedFrom"); parent != nil {
			body.setText(parent.at, "derived_from", t.typeName(kind, parent, "typeRef"))
		} else {
			body.setText(e.at, "derived_from", baseTypes[e.identity()])
		}
		describe(body, e)
		propertyDefinitions(body, e)
		for _, d := range e.all("CapabilityDefinitions", "CapabilityDefinition") {
			capability := body.in(d.at, "capabilities", d.attribute("name"))
			capability.setText(d.at, "type", t.typeName("CapabilityType", d, "capabilityType"))
			capability.set(d.at, "occurrences", list(d.at, model.Int(0), t.bound(d, "upperBound")))
		}
		for _, d := range e.all("RequirementDefinitions", "RequirementDefinition") {
			t.requirementDefinition(body, d)
		}
		for _, where := range [][2]string{{"Interfaces", ""}, {"SourceInterfaces", "SOURCE"}, {"TargetInterfaces", "TARGET"}} {
			for _, i := range e.all(where[0], "Interface") {
				declareOperations(body, i, where[1])
			}
		}
		t.implement(body, t.implementations[key{kind, e.identity()}], 0)
	}
}

func describe(body *table, e *element) {
	body.setText(e.at, "description", e.first("documentation").content())
	for _, tag := range e.all("Tags", "Tag") {
		if name := tag.attribute("name"); name != "" {
			body.in(tag.at, "metadata").set(tag.at, name, text(tag.at, tag.attribute("value")))
		}
	}
}

var schemaTypes = map[string]string{
	"integer": "integer", "int": "integer", "long": "integer", "short": "integer", "positiveinteger": "integer", "nonnegativeinteger": "integer",
	"decimal": "float", "float": "float", "double": "float", "boolean": "boolean",
}

// propertyDefinitions reads Winery's list of keys. Properties that an XML Schema defines stay untyped.
func propertyDefinitions(body *table, e *element) {
	for _, d := range e.all("PropertiesDefinition", "properties") {
		property := body.in(d.at, "properties", d.first("key").content())
		written := strings.ToLower(d.first("type").content())
		property.setText(d.at, "type", cmp.Or(schemaTypes[written[strings.LastIndex(written, ":")+1:]], "string"))
		property.setText(d.at, "required", cmp.Or(d.first("required").content(), "false"))
		property.setText(d.at, "description", d.first("description").content())
		property.setText(d.at, "default", d.first("defaultValue").content())
		for _, c := range d.all("constraints") {
			operand := text(c.at, c.first("value").content())
			if items := c.all("list"); len(items) > 0 {
				operand = list(c.at)
				for _, item := range items {
					operand.Items = append(operand.Items, text(item.at, item.content()))
				}
			}
			if operator := c.first("key").content(); operator != "" {
				property.add(c.at, "constraints", pair(c.at, operator, operand))
			}
		}
	}
}

// bound reads a number that may be "unbounded", and is 1 if it is absent.
func (t *translator) bound(e *element, attribute string) model.Value {
	written := cmp.Or(e.attribute(attribute), "1")
	if written == "unbounded" {
		return text(e.at, "UNBOUNDED")
	}
	n, err := strconv.ParseUint(written, 10, 30)
	if err != nil {
		t.problems.Add(e.at, diag.Quote(attribute)+` must be a whole number or "unbounded"`, "")
		n = 1
	}
	return model.Int(int(n))
}

// requirementDefinition makes every requirement optional. Winery joins nodes directly, and leaves out
// of a template the requirements that such a relationship meets.
func (t *translator) requirementDefinition(body *table, d *element) {
	requirement := table{at: d.at}
	needed := t.definition("RequirementType", d, "requirementType")
	for depth := 0; needed != nil && needed.attribute("requiredCapabilityType") == "" && depth < model.MaxDepth; depth++ {
		needed = t.definition("RequirementType", needed.first("DerivedFrom"), "typeRef")
	}
	if needed != nil {
		requirement.setText(needed.at, "capability", t.typeName("CapabilityType", needed, "requiredCapabilityType"))
	}
	requirement.set(d.at, "occurrences", list(d.at, model.Int(0), t.bound(d, "upperBound")))
	body.add(d.at, "requirements", pair(d.at, d.attribute("name"), requirement.value()))
}

var capital = lazy.Regexp(`([a-z])([A-Z])`)

// operationName puts OpenTOSCA's lifecycle and configure interfaces in the Simple Profile's terms.
func operationName(iface, operation string) (string, string) {
	switch strings.ToLower(path.Base(iface)) {
	case "lifecycle", "standard", "tosca.interfaces.node.lifecycle.standard":
		return "Standard", cmp.Or(map[string]string{"install": "create", "uninstall": "delete"}[operation], operation)
	case "configure", "tosca.interfaces.relationship.configure":
		return "Configure", strings.ToLower(capital().ReplaceAllString(operation, "${1}_$2"))
	}
	return iface, operation
}

func operationIn(body *table, at diag.Position, iface, operation string) *table {
	iface, operation = operationName(iface, operation)
	return body.in(at, "interfaces", iface, "operations", operation)
}

// declareOperations sends each output to an attribute of its own name, as OpenTOSCA does.
func declareOperations(body *table, iface *element, host string) {
	for _, o := range iface.all("Operation") {
		operation := operationIn(body, o.at, iface.attribute("name"), o.attribute("name"))
		if host != "" {
			operation.in(o.at, "implementation").setText(o.at, "operation_host", host)
		}
		for _, p := range o.all("InputParameters", "InputParameter") {
			operation.in(p.at, "inputs", p.attribute("name")).setText(p.at, "required", cmp.Or(p.attribute("required"), "yes"))
		}
		for _, p := range o.all("OutputParameters", "OutputParameter") {
			name := p.attribute("name")
			operation.in(p.at, "outputs").set(p.at, name, list(p.at, text(p.at, "SELF"), text(p.at, name)))
			body.in(p.at, "attributes", name).setText(p.at, "type", "string")
		}
	}
}

// implement adds to a type the artifacts of its implementation, after those of that one's ancestors.
func (t *translator) implement(body *table, implementation *element, depth int) {
	if implementation == nil {
		return
	} else if depth > model.MaxDepth {
		t.problems.Add(implementation.at, "this implementation derives from itself", "")
		return
	}
	t.checkShape(implementation)
	kind := implementation.name.Local
	t.implement(body, t.definition(kind, implementation.first("DerivedFrom"), strings.ToLower(kind[:1])+kind[1:]+"Ref"), depth+1)
	if kind == "NodeTypeImplementation" {
		t.deploymentArtifacts(body, implementation)
	}
	for _, e := range implementation.all("ImplementationArtifacts", "ImplementationArtifact") {
		files := t.artifactFiles(e)
		if len(files) == 0 {
			continue
		}
		for _, operation := range t.implemented(body, e) {
			into := operation.in(e.at, "implementation")
			into.set(e.at, "primary", files[0])
			into.set(e.at, "dependencies", list(e.at, files[1:]...))
			t.values += len(files)
		}
	}
}

// implemented returns the operations that an artifact is for: one, all of an interface, or all.
func (t *translator) implemented(body *table, e *element) (operations []*table) {
	iface, name := e.attribute("interfaceName"), e.attribute("operationName")
	if iface != "" && name != "" {
		return []*table{operationIn(body, e.at, iface, name)}
	}
	wanted, _ := operationName(iface, name)
	for _, i := range body.in(e.at, "interfaces").rows {
		_, only := operationName(i.key.Text, name)
		for _, o := range i.table.in(e.at, "operations").rows {
			if t.values++; t.values <= model.MaxValues && (iface == "" || i.key.Text == wanted) && (name == "" || o.key.Text == only) {
				operations = append(operations, o.table)
			}
		}
	}
	return operations
}

// artifactFiles returns an artifact definition for each file of the template that an element refers to.
func (t *translator) artifactFiles(e *element) (files []model.Value) {
	if t.values > model.MaxValues {
		return nil
	}
	kind := t.typeName("ArtifactType", e, "artifactType")
	template := t.definition("ArtifactTemplate", e, "artifactRef")
	references := template.all("ArtifactReferences", "ArtifactReference")
	if template != nil {
		t.values += len(template.children)
	}
	if len(references) == 0 {
		t.leaveOut(e, "the artifact "+diag.Quote(e.attribute("name"))+", which has no file")
	}
	for _, reference := range references {
		t.values++
		artifact := table{at: e.at}
		artifact.setText(e.at, "type", kind)
		artifact.setText(reference.at, "file", reference.attribute("reference"))
		t.properties(&artifact, template)
		files = append(files, artifact.value())
	}
	return files
}

func (t *translator) deploymentArtifacts(body *table, owner *element) {
	for _, e := range owner.all("DeploymentArtifacts", "DeploymentArtifact") {
		for i, file := range t.artifactFiles(e) {
			name := e.attribute("name")
			if i > 0 {
				name += "-" + strconv.Itoa(i+1)
			}
			body.in(e.at, "artifacts").set(e.at, name, file)
		}
	}
}
