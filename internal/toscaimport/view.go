package toscaimport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/toscaprofile"
)

// A view is where a value is needed, which decides how its attributes are reached: in a call, in
// the design's settings, or, with neither, in its outputs.
type view struct {
	*translation
	call     *call
	settings bool
	// inClear means that the value goes where a secret that is spelt out would not be hidden.
	// Then exposed says that it holds one.
	inClear, exposed bool
	at               diag.Position
	// after is the earliest state in which the call has all the outputs of its own unit that it uses.
	after state
}

func (v *view) evaluate(p *toscamodel.Property, scope toscamodel.Scope) toscamodel.Value {
	if p.Value.Constant() {
		return p.Value
	}
	v.at = p.Value.At
	e := toscamodel.Evaluator{Template: v.template, Input: v.input, Attribute: v.attribute, OperationOutput: v.operationOutput, Artifact: v.artifact}
	var value toscamodel.Value
	var err error
	if v.settings {
		value, err = e.Property(p, scope)
	} else {
		value, err = e.Evaluate(v.withParts(&e, p.Value, scope), scope)
	}
	if err != nil {
		record(&v.bundle.Obstacles, v.at, err)
		return toscamodel.Value{}
	}
	return value
}

// withParts replaces each get_attribute that goes into a list or a map from run time.
func (v *view) withParts(e *toscamodel.Evaluator, value toscamodel.Value, scope toscamodel.Scope) toscamodel.Value {
	unresolved := func(x toscamodel.Value) bool { return x.Kind == toscamodel.Call && x.Text == "get_attribute" }
	if n := len(value.Items); unresolved(value) && n > 2 {
		if whole, err := e.Evaluate(value, scope); err != nil || !unresolved(whole) {
			return value
		}
		holder := value
		holder.Items = value.Items[:n-1]
		if found, err := e.Evaluate(v.withParts(e, holder, scope), scope); err == nil && !unresolved(found) {
			return later(fmt.Sprintf("(pick %q %s)", value.Items[n-1].Text, v.pipeline(found)), nil)
		}
		return value
	}
	value.Items = slices.Clone(value.Items)
	for i := range value.Items {
		value.Items[i] = v.withParts(e, value.Items[i], scope)
	}
	return value
}

func (v *view) input(p *toscamodel.Property) (toscamodel.Value, bool) {
	in := v.inputs[p]
	if in == nil || in.optional || structured(p.Schema) || v.settings && base(p.Schema) == "scalar" {
		if v.inClear && in != nil && in.Type == knowledgebase.Secret {
			v.exposed = true
			v.obstacle(v.at, "give what is needed here an input of its own", "the secret input %s would be shown here", diag.Quote(p.Name))
		}
		return v.fixedInput(p)
	}
	if v.call != nil && !slices.Contains(v.call.unit.generated.inputs, in) {
		v.call.unit.generated.inputs = append(v.call.unit.generated.inputs, in)
	}
	return later(".Var."+in.Name, p.Schema), true
}

func (v *view) refuse(what string) (toscamodel.Value, bool) {
	v.obstacle(v.at, "relate the two nodes, or give an input", "%s is known only at run time, and Lipari cannot pass it to here", what)
	return toscamodel.Value{}, true
}

func (v *view) attribute(ref toscamodel.Reference) (toscamodel.Value, bool) {
	name, u := ref.Attribute.Name, v.byNode[ref.Node]
	var owner *toscamodel.Entity
	switch {
	case ref.Capability != nil:
		owner = &ref.Capability.Entity
	case ref.Node != nil:
		owner = &ref.Node.Entity
	case ref.Relationship != nil:
		owner = &ref.Relationship.Entity
	default:
		return toscamodel.Value{}, false
	}
	for _, w := range slices.Backward(v.writers[attribute{owner, name}]) {
		if v.sees(w.call) {
			return v.result(w.call, output{name: w.output}, ref.Attribute.Schema)
		}
	}
	switch {
	case name == "state":
		return toscamodel.Text("started"), true
	case name == "tosca_name" || name == "tosca_id" && (u == nil || !u.generates()):
		return toscamodel.Text(owner.Name), true
	case u != nil && u.role == listed && slices.Contains(toscaprofile.Attributes(u.component), name):
		return v.returned(u, name)
	case u == nil || !u.generates():
	case name == "tosca_id":
		return v.fact(u, "Name", "name")
	case u.role == machine && ref.Capability == nil && name == "public_address":
		return v.fact(u, "PublicAddress", "public_address")
	case u.role == machine && name == "private_address", ref.Capability != nil && name == "ip_address":
		return v.fact(u, "Address", "address")
	}
	declared := ref.Attribute
	if !declared.Value.Given() {
		declared = cmp.Or(owner.Properties.Get(name), declared)
	}
	if len(v.writers[attribute{owner, name}]) == 0 && ref.Capability == nil && !v.settings {
		if value, found := v.unmapped(ref, declared); found {
			return value, true
		}
	}
	if declared.Value.Given() {
		return toscamodel.Value{}, false
	}
	v.note(v.at, "nothing has set the attribute %s of %s by then, so it is empty", diag.Quote(name), diag.Quote(owner.Name))
	return toscamodel.Value{}, true
}

// unmapped is an attribute that no mapping sets: the last output of its name that its owner's
// operations gave, or else its declared value. A script's variable counts only if there is no such value.
func (v *view) unmapped(ref toscamodel.Reference, declared *toscamodel.Property) (toscamodel.Value, bool) {
	name := ref.Attribute.Name
	var candidates []string
	for _, c := range slices.Backward(v.calls) {
		mayGive := isPlaybook(c.Implementation) || !declared.Value.Given() && c.Inputs.Get(name) == nil
		if c.owner == ref.Scope && c.moment == entering && mayGive && v.sees(c) {
			value, _ := v.result(c, output{name: name, secret: isSecret(ref.Attribute)}, nil)
			candidates = append(candidates, v.pipeline(value))
		}
	}
	if len(candidates) == 0 {
		return toscamodel.Value{}, false
	}
	at, fallback := v.at, v.evaluate(declared, ref.Scope)
	v.at = at
	result := later("", ref.Attribute.Schema)
	if result.Text == dataCall && !fallback.Given() {
		fallback = toscamodel.Text("null")
	}
	result.Items[0].Text = "(or " + strings.Join(append(candidates, v.pipeline(fallback)), " ") + ")"
	return result, true
}

// sees tells whether another call has run by the time that the value is needed.
func (v *view) sees(other *call) bool {
	c := v.call
	switch {
	case c == nil || c.moment == asked:
		return true
	case other.unit == c.unit:
		return other.state < c.state || c.moment != entering
	case c.link != nil && c.link.late && other.unit == c.link.from:
		return true
	}
	return !other.unit.dependsOn(c.unit)
}

func (v *view) operationOutput(owner toscamodel.Scope, interfaceName, operation, name string) (toscamodel.Value, bool) {
	for _, c := range v.calls {
		if c.owner == owner && c.interfaceName == interfaceName && c.Name == operation && c.moment == entering && v.sees(c) {
			return v.result(c, output{name: name, required: true}, nil)
		}
	}
	v.note(v.at, "%s has not run by then, so its output %s is empty", operation, diag.Quote(name))
	return toscamodel.Value{}, true
}

// result is an output of a call that the view sees.
func (v *view) result(of *call, o output, schema *toscamodel.Schema) (toscamodel.Value, bool) {
	key, c := of.output(o), v.call
	switch {
	case v.settings:
		return v.refuse("the output " + diag.Quote(o.name) + " of " + of.unit.String())
	case c == nil:
		return later(shown(of.unit, key), schema), true
	case of.unit == c.unit:
		v.after = max(v.after, of.state+1)
		return later(".Out."+key, schema), true
	case c.link != nil && c.link.late && of.unit == c.link.from:
		return later(".Client.Out."+key, schema), true
	}
	return later(v.carry(v.linkTo(of.unit, of.state), key, ".Out."+key), schema), true
}

// fact is a field of a unit's instance, which has it from the start.
func (v *view) fact(u *unit, field, name string) (toscamodel.Value, bool) {
	c := v.call
	// An address is the same for every node of a stack.
	same := func(other *unit) bool { return other == u || field != "Name" && other.bottom() == u.bottom() }
	switch {
	case v.settings:
		return v.refuse("the " + name + " of " + u.String())
	case c == nil:
		return later(shown(u, name), nil), true
	case same(c.unit):
		return later(".Self."+field, nil), true
	case c.link != nil && c.link.late && same(c.link.from) && field != "PublicAddress":
		return later(".Client."+field, nil), true
	case c.link != nil && c.link.from == c.unit && c.link.port == nil && same(c.link.to):
		u = c.link.to
	}
	return later(v.carry(v.linkTo(u, initial), "self_"+name, ".Self."+field), nil), true
}

func (v *view) carry(l *link, name, field string) string {
	l.returns[name] = "{{ " + field + " }}"
	return ".Use." + l.name + "." + name
}

// existing returns a link of the call's unit that is bound by the time of the call, its own if it can.
func (v *view) existing(to *unit) *link {
	c := v.call
	for _, l := range append([]*link{c.link}, c.unit.links...) {
		if l != nil && l.from == c.unit && l.to == to && l.requirement != nil {
			return l
		}
	}
	return nil
}

// linkTo returns a link through which a unit's values from one state on reach the call. A new one
// waits for no more than that, so that two nodes can each use values of the other.
func (v *view) linkTo(to *unit, served state) *link {
	if l := v.existing(to); l != nil {
		return l
	}
	c := v.call
	for _, l := range c.unit.links {
		if l.to == to && l.served == served && !l.late {
			l.needed = min(l.needed, c.state)
			return l
		}
	}
	return v.connect(c.unit, to, to.service+"_"+stateNames[served], c.state, served)
}

// returned is a value that a listed unit's port gives or takes.
func (v *view) returned(u *unit, name string) (toscamodel.Value, bool) {
	if v.call == nil && !v.settings {
		if value, found := shownOfListed(u, name); found {
			return value, true
		}
	}
	if v.call != nil {
		if l := v.existing(u); l != nil && slices.Contains(toscaprofile.Values(l.port), name) {
			return later(".Use."+l.name+"."+name, nil), true
		}
	}
	return v.refuse("the " + name + " of " + u.String())
}

func (tr *translation) evaluateOperations() {
	for _, c := range tr.calls {
		v := &view{translation: tr, call: c}
		c.arguments = toscamodel.Value{Kind: toscamodel.Map}
		for _, p := range slices.Concat(c.extra, c.Inputs) {
			name := toscamodel.Text(variableName(p.Name))
			if !slices.ContainsFunc(c.arguments.Keys, func(key toscamodel.Value) bool { return key.Text == name.Text }) {
				c.arguments.Keys, c.arguments.Items = append(c.arguments.Keys, name), append(c.arguments.Items, v.argument(p))
			}
		}
		if c.moment == watching {
			c.watched = v.everythingOf(c.link.to)
		}
		if c.moment == leaving {
			c.state = max(c.state, v.after)
		}
	}
}

// argument evaluates an input of a call. One that is only declared takes the property of its name,
// from the node or what hosts it, as the XML dialect has it.
func (v *view) argument(p *toscamodel.Property) toscamodel.Value {
	if p.Value.Given() {
		return v.evaluate(p, v.call.owner)
	}
	for u := v.call.unit; u != nil; u = u.host {
		if same := u.Properties.Get(p.Name); same != nil && same.Value.Given() {
			return v.evaluate(same, u.scope())
		}
	}
	if p.Required {
		v.note(p.At, "the input %s of %s has no value", diag.Quote(p.Name), v.call.Name)
	}
	return toscamodel.Value{}
}

// everythingOf lists the values of a unit in which a change concerns those that require it.
func (v *view) everythingOf(u *unit) toscamodel.Value {
	all := toscamodel.Value{Kind: toscamodel.List}
	if u.role == listed {
		for _, name := range toscaprofile.Values(v.call.link.port) {
			value, _ := v.returned(u, name)
			all.Items = append(all.Items, value)
		}
		return all
	}
	address, _ := v.fact(u, "Address", "address")
	all.Items = append(all.Items, address)
	for _, p := range u.Properties {
		all.Items = append(all.Items, v.evaluate(p, u.scope()))
	}
	for _, c := range u.generated.calls {
		for _, m := range c.Outputs {
			if c.moment == entering && len(m.Path) > 0 {
				value, _ := v.result(c, output{name: m.Name}, nil)
				all.Items = append(all.Items, value)
			}
		}
	}
	return all
}
