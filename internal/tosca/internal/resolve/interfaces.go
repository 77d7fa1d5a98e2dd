package resolve

import (
	"cmp"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/diag"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

var (
	interfaceKeys      = keys("type description metadata inputs operations notifications", "", "")
	operationKeys      = keys("description metadata implementation inputs outputs", "", "")
	implementationKeys = keys("primary dependencies timeout", "operation_host", "")
)

// An interfaceDef is an interface whose operations have only their own inputs.
type interfaceDef struct {
	model.Interface
	inputs model.Properties
	// open means that its operations are not all known.
	open bool
}

// A site is where an interface is written: in an interface type, another type, or a template.
type site struct{ declaring, template, broken bool }

func (d *interfaceDef) clone() *interfaceDef {
	if d == nil {
		return &interfaceDef{}
	}
	c := *d
	c.Operations, c.Notifications = slices.Clone(d.Operations), slices.Clone(d.Notifications)
	return &c
}

// nestOperations moves under "operations" those that are written beside it, as they were before 1.3.
func (u *unit) nestOperations(i item, g grammar) item {
	if u.two || i.Kind != model.Map || !slices.ContainsFunc(i.Keys, func(key value) bool { return !g.allows(u, key.Text) }) {
		return i
	}
	nested, operations := value{At: i.At, Kind: model.Map}, value{At: i.At, Kind: model.Map}
	for key, v := range i.Entries() {
		switch {
		case key.Text == "operations" && v.Kind == model.Map:
			operations.Keys, operations.Items = append(operations.Keys, v.Keys...), append(operations.Items, v.Items...)
		case g.allows(u, key.Text):
			nested.Keys, nested.Items = append(nested.Keys, key), append(nested.Items, v)
		default:
			operations.Keys, operations.Items = append(operations.Keys, key), append(operations.Items, v)
		}
	}
	nested.Keys, nested.Items = append(nested.Keys, value{At: i.At, Kind: model.String, Text: "operations"}), append(nested.Items, operations)
	return item{nested, i.key}
}

// interfaces reads interfaces on top of those that are inherited, which it does not change.
func (u *unit) interfaces(i item, inherited []*interfaceDef, where site) []*interfaceDef {
	list := inherited
	if len(i.Keys) > 0 {
		list = slices.Clone(inherited)
	}
	for entry := range u.entries(i) {
		u.spend(entry.At, len(list))
		name, b := entry.key.Text, u.block(u.nestOperations(entry, interfaceKeys), interfaceKeys)
		u.text(b.get("description"))
		u.metadata(b.get("metadata"))
		index := slices.IndexFunc(list, func(d *interfaceDef) bool { return d.Name == name })
		if index < 0 && !u.two {
			index = slices.IndexFunc(list, func(d *interfaceDef) bool { return d.Type != nil && d.Type.Name == name })
		}
		if index < 0 {
			index, list = len(list), append(list, u.newInterface(entry, b, inherited, where))
		}
		d := list[index].clone()
		d.At = entry.key.At
		u.retypeInterface(d, b.get("type"))
		list[index] = u.refineInterface(d, b, where)
	}
	return list
}

func (u *unit) newInterface(i item, b block, inherited []*interfaceDef, where site) *interfaceDef {
	d := &interfaceDef{Interface: model.Interface{Name: i.key.Text}, open: true}
	switch {
	case b.Has("type") || where.broken || u.xml:
	case !where.template && u.two:
		u.require(b, "type")
	case !u.two && u.lookup(interfaceKind, d.Name) != nil:
		u.retypeInterface(d, item{i.key, i.key})
	case where.template && len(inherited) == 0:
		u.warn(i.key.At, "the type defines no interface "+i.label(), "")
	case where.template:
		u.unknown(i.key, "the type has no interface", func() []string {
			return namesOf(inherited, func(d *interfaceDef) string { return d.Name })
		})
	}
	return d
}

// retypeInterface gives an interface a type, and what that declares beyond what it has.
func (u *unit) retypeInterface(d *interfaceDef, name item) {
	t := u.named(interfaceKind, name).define()
	if t == nil || t.Type == d.Type {
		d.open = d.open || t == nil && name.Given()
		return
	}
	if u.two {
		u.refines(name.At, t, d.Type)
	}
	d.Type, d.open = t.Type, t.broken
	declared := t.operations.clone()
	u.spend(name.At, (1+len(d.Operations)+len(d.Notifications)+len(d.inputs))*(len(declared.Operations)+len(declared.Notifications)+len(declared.inputs)))
	for _, o := range d.Operations {
		declared.Operations = putOperation(declared.Operations, o)
	}
	for _, o := range d.Notifications {
		declared.Notifications = putOperation(declared.Notifications, o)
	}
	inputs := slices.Clone(declared.inputs)
	for _, p := range d.inputs {
		inputs = put(inputs, p)
	}
	d.Operations, d.Notifications, d.inputs = declared.Operations, declared.Notifications, inputs
}

func putOperation(list []*model.Operation, o *model.Operation) []*model.Operation {
	if i := slices.IndexFunc(list, func(other *model.Operation) bool { return other.Name == o.Name }); i >= 0 {
		list[i] = o
		return list
	}
	return append(list, o)
}

func (u *unit) refineInterface(d *interfaceDef, b block, where site) *interfaceDef {
	d.inputs = u.parameters(b.get("inputs"), d.inputs, nil, where)
	for noun, list := range map[string]*[]*model.Operation{"operation": &d.Operations, "notification": &d.Notifications} {
		for entry := range u.entries(b.get(noun + "s")) {
			u.spend(entry.At, len(*list))
			known := &model.Interface{Operations: *list}
			inherited := known.Operation(entry.key.Text)
			if inherited == nil && !where.declaring && !d.open && !u.xml {
				u.unknown(entry.key, d.Type.Name+" has no "+noun, func() []string {
					return namesOf(*list, func(o *model.Operation) string { return o.Name })
				})
				continue
			}
			*list = putOperation(*list, u.operation(entry, inherited, d.inputs, where))
		}
	}
	return d
}

// parameters reads inputs. One that only the interface defines takes its definition from there.
func (u *unit) parameters(i item, inherited, shared model.Properties, where site) model.Properties {
	if len(i.Keys) > 0 && len(shared) > 0 {
		inherited = slices.Clone(inherited)
		u.spend(i.At, len(shared)*(len(i.Keys)+len(inherited)))
		for _, p := range shared {
			if i.Has(p.Name) && inherited.Get(p.Name) == nil {
				own := *p
				own.Fixed = false
				inherited = append(inherited, &own)
			}
		}
	}
	if where.template {
		return u.assign(i, inherited, owner{open: true}, parameterRole)
	}
	for name, v := range i.Entries() {
		if where.declaring && u.two && v.Scalar() && inherited.Get(name.Text) == nil {
			u.problems.Add(v.At, "an interface type must define its input "+diag.Quote(name.Text)+", not assign it", `give it a "type"`)
		}
	}
	return u.definitions(i, inherited, parameterRole, false)
}

func (u *unit) operation(i item, inherited *model.Operation, shared model.Properties, where site) *model.Operation {
	o := &model.Operation{Name: i.key.Text}
	if inherited != nil {
		*o = *inherited
	}
	b := u.block(longForm(i, "implementation"), operationKeys)
	o.At, o.Description = i.key.At, cmp.Or(u.text(b.get("description")), o.Description)
	u.metadata(b.get("metadata"))
	if implementation := b.get("implementation"); where.declaring && implementation.Given() && u.two {
		u.problems.Add(implementation.At, "an interface type cannot implement an operation", "do that in a node or relationship type")
	} else {
		u.implementation(o, implementation)
	}
	o.Inputs = u.parameters(b.get("inputs"), o.Inputs, shared, where)
	o.Outputs = u.mappings(b.get("outputs"), o.Outputs)
	return o
}

func (u *unit) implementation(o *model.Operation, i item) {
	if !i.Given() {
		u.expect(i, model.String)
		return
	}
	if i.Has("file") { // an artifact, without "primary"
		o.Implementation, o.Dependencies = u.artifact(i, ""), nil
		return
	}
	b := u.block(longForm(i, "primary"), implementationKeys)
	if primary := b.get("primary"); primary.Given() {
		o.Implementation, o.Dependencies = u.artifact(primary, ""), nil
	}
	for dependency := range u.items(b.get("dependencies")) {
		o.Dependencies = append(slices.Clip(o.Dependencies), u.artifact(dependency, ""))
	}
	if timeout := u.count(b.get("timeout")); timeout.Kind == model.Integer {
		o.Timeout = time.Duration(min(timeout.Number, 1<<31)) * time.Second
	}
	o.Host = cmp.Or(u.oneOf(b.get("operation_host"), "SELF", "HOST", "SOURCE", "TARGET", "ORCHESTRATOR"), o.Host)
}

// mappings reads outputs: each is the path of an attribute, or a definition that may hold one.
func (u *unit) mappings(i item, inherited []model.Mapping) []model.Mapping {
	list := inherited
	if len(i.Keys) > 0 {
		list = slices.Clone(inherited)
	}
	for entry := range u.entries(i) {
		u.spend(entry.At, len(list))
		m, path := model.Mapping{At: entry.key.At, Name: entry.key.Text}, entry
		if entry.Kind == model.Map {
			b := u.block(entry, roleKeys[parameterRole].with("mapping", "", ""))
			u.schema(b, nil)
			if path = b.get("mapping"); !path.Given() && b.Get("value").Kind == model.List {
				path = b.get("value")
			}
		}
		var words []string
		for word := range u.items(path) {
			words = append(words, word.Text)
		}
		if len(words) >= 2 {
			m.Entity, m.Path = words[0], words[1:]
		} else if path.Kind == model.List {
			u.problems.Add(path.At, "the output "+entry.label()+" must be mapped to an attribute", "write [SELF, attribute]")
		}
		if index := slices.IndexFunc(list, func(other model.Mapping) bool { return other.Name == m.Name }); index < 0 {
			list = append(list, m)
		} else if m.Entity != "" {
			list[index] = m
		}
	}
	return list
}

// finishInterfaces gives each operation its interface's inputs, and finds its files. An implementation
// may be the name of one of the owner's artifacts.
func (u *unit) finishInterfaces(at diag.Position, list []*interfaceDef, artifacts []*model.Artifact) model.Interfaces {
	finished := make(model.Interfaces, len(list))
	for i, d := range list {
		finish := func(operations []*model.Operation) []*model.Operation {
			operations = slices.Clone(operations)
			for j, o := range operations {
				u.spend(at, 1+(1+len(d.inputs))*(4+len(o.Inputs))+(1+len(o.Dependencies))*len(artifacts))
				if u.overspent == nil && (o.Implementation != nil || len(d.inputs) > 0) {
					operations[j] = u.finishOperation(*o, d, artifacts)
				}
			}
			return operations
		}
		finished[i] = &model.Interface{At: d.At, Name: d.Name, Type: d.Type, Operations: finish(d.Operations), Notifications: finish(d.Notifications)}
	}
	return finished
}

func (u *unit) finishOperation(o model.Operation, d *interfaceDef, artifacts []*model.Artifact) *model.Operation {
	inputs := slices.Clone(d.inputs)
	for _, p := range o.Inputs {
		if shared := inputs.Get(p.Name); shared == nil || p.Assigned || p.Value.Given() && !shared.Assigned {
			inputs = put(inputs, p)
		}
	}
	o.Inputs = inputs
	find := func(a *model.Artifact) *model.Artifact {
		if i := slices.IndexFunc(artifacts, func(named *model.Artifact) bool { return named.Name == a.File }); i >= 0 {
			return artifacts[i]
		}
		return u.locate(a, d.Name+"/"+o.Name)
	}
	if o.Implementation != nil {
		o.Implementation = find(o.Implementation)
	}
	o.Dependencies = slices.Clone(o.Dependencies)
	for i, a := range o.Dependencies {
		o.Dependencies[i] = find(a)
	}
	return &o
}
