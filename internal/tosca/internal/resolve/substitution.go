package resolve

import (
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

var substitutionKeys = keys("node_type substitution_filter properties attributes capabilities requirements interfaces", "", "")

// checkSubstitution checks that substitution mappings join things that exist and suit each other.
func (t *topology) checkSubstitution(i item) {
	if !t.expect(i, model.Map) {
		return
	}
	t.unmodelled(i.key.At, "substitution mappings")
	b := t.block(i, substitutionKeys)
	name, ok := t.require(b, "node_type")
	if !ok {
		return
	}
	def := t.named(nodeKind, name)
	if t.settle(); def == nil || def.broken {
		return
	}
	t.filter(b.get("substitution_filter"), filtered{node: def, closed: true})
	for entry := range t.entries(b.get("properties")) {
		t.mapParameter(entry, def, def.properties, "property", t.template.Inputs, "input")
	}
	for entry := range t.entries(b.get("attributes")) {
		t.mapParameter(entry, def, slices.Concat(def.attributes, def.properties), "attribute", t.template.Outputs, "output")
	}
	for entry := range t.entries(b.get("capabilities")) {
		t.mapCapability(entry, def)
	}
	requirements := b.get("requirements")
	if requirements.Kind == model.List {
		requirements.value = flatten(requirements.value)
	}
	for key, v := range requirements.Entries() {
		t.mapRequirement(item{v, key}, def)
	}
	t.expect(requirements, model.Map)
	for entry := range t.entries(b.get("interfaces")) {
		t.mapInterface(entry, def)
	}
}

// flatten joins a list of maps into one, whose keys may repeat.
func flatten(list value) value {
	joined := value{At: list.At, Kind: model.Map}
	for _, element := range list.Items {
		if element.Kind != model.Map {
			return list
		}
		joined.Keys, joined.Items = append(joined.Keys, element.Keys...), append(joined.Items, element.Items...)
	}
	return joined
}

// mapped returns the path in a mapping, which may be under the key "mapping".
func mapped(i item) []value {
	v := i.value
	if v.Kind == model.Map {
		v = v.Get("mapping")
	}
	if v.Scalar() {
		return []value{v}
	}
	return v.Items
}

func (t *topology) mapParameter(i item, def *typeDef, defined model.Properties, noun string, parameters model.Properties, parameter string) {
	t.spend(i.At, len(defined)+len(parameters))
	p, path := defined.Get(i.key.Text), mapped(i)
	switch {
	case p == nil:
		t.unknown(i.key, def.Name+" has no "+noun, defined.Names)
	case len(path) == 0:
	case len(path) > 1:
		t.mappedNode(path[0])
	case parameters.Get(path[0].Text) != nil:
		if s := parameters.Get(path[0].Text).Schema; s != nil && !compatible(s.Base, p.Schema) {
			t.fail(path[0].At, "the %s %s is of type %s, but the %s is of type %s", parameter, diag.Quote(path[0].Text), s.Type.Name, noun, p.Schema.Type.Name)
		}
	case i.Scalar() && !t.two && parameter == "input":
		t.conform(i, p.Schema) // The Simple Profile also lets a property be given a constant.
	default:
		t.unknown(path[0], "there is no "+parameter, parameters.Names)
	}
}

// mappedNode returns nil for a node that is missing or whose type is broken.
func (t *topology) mappedNode(name value) *node {
	n := t.nodes[name.Text]
	if n == nil {
		t.unknown(name, "there is no node template", t.nodeNames)
	} else if n.def.broken {
		return nil
	}
	return n
}

func (t *topology) mapCapability(i item, def *typeDef) {
	outer, path := def.capability(i.key.Text), mapped(i)
	switch {
	case outer == nil:
		t.unknown(i.key, def.Name+" has no capability", def.capabilityNames)
	case len(path) == 0 && i.Kind == model.Map:
	case len(path) != 2:
		t.fail(i.At, "%s must be mapped to [node template, capability]", i.label())
	default:
		if n := t.mappedNode(path[0]); n != nil && n.def.capability(path[1].Text) == nil {
			t.unknown(path[1], n.body.label+" has no capability", n.def.capabilityNames)
		} else if n != nil && !outer.broken {
			t.refines(path[1].At, &n.def.capability(path[1].Text).typeDef, outer.Type)
		}
	}
}

func (t *topology) mapRequirement(i item, def *typeDef) {
	if i.key.Kind == model.List && len(i.key.Items) == 2 { // a name and a count
		i.key = i.key.Items[0]
	}
	if def.requirement(i.key.Text) == nil {
		t.unknown(i.key, def.Name+" has no requirement", def.requirementNames)
		return
	}
	paths := [][]value{mapped(i)}
	if len(i.Items) > 0 && i.Kind == model.List && i.Items[0].Kind == model.List {
		paths = nil
		for _, path := range i.Items {
			paths = append(paths, path.Items)
		}
	}
	for _, path := range paths {
		switch {
		case len(path) == 0 && i.Kind == model.Map:
		case len(path) == 1 && t.two: // a node that is to be selected
			t.mappedNode(path[0])
		case len(path) != 2:
			t.fail(i.At, "%s must be mapped to [node template, requirement]", i.label())
		default:
			if n := t.mappedNode(path[0]); n != nil && n.def.requirement(path[1].Text) == nil {
				t.unknown(path[1], n.body.label+" has no requirement", n.def.requirementNames)
			}
		}
	}
}

func (t *topology) mapInterface(i item, def *typeDef) {
	index := slices.IndexFunc(def.interfaces, func(d *interfaceDef) bool { return d.Name == i.key.Text })
	if index < 0 {
		t.fail(i.key.At, "%s has no interface %s", def.Name, i.label())
		return
	}
	for entry := range t.entries(i) {
		if d := def.interfaces[index]; d.Operation(entry.key.Text) == nil && !d.open {
			t.fail(entry.key.At, "%s has no operation %s", i.label(), entry.label())
		} else if t.workflows[t.text(entry)] == nil {
			t.unknown(entry.value, "there is no workflow", func() []string { return slices.Collect(maps.Keys(t.workflows)) })
		}
	}
}
