package toscamodel

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// A place is where a function's path has led: a node, one of its capabilities, or a relationship.
type place struct {
	Scope
	capability *Capability
}

func (p place) entity() *Entity {
	if p.capability != nil {
		return &p.capability.Entity
	}
	return p.Scope.entity()
}

func (p place) String() string {
	switch {
	case p.capability != nil:
		return fmt.Sprintf("the capability %s of %s", diag.Quote(p.capability.Name), diag.Quote(p.Node.Name))
	case p.Relationship != nil && p.Relationship.Name == "" && p.Relationship.Requirement != nil:
		return "the relationship of " + diag.Quote(p.Relationship.Requirement.Name)
	}
	return diag.Quote(p.entity().Name)
}

func onNode(n *Node) place { return place{Scope: Scope{Node: n}} }

// start follows the first word of a path. It gives the places to look in, in order, and tells
// whether more may come to be known, as when a requirement is still open.
func (r *run) start(word Value, scope Scope) (places []place, open bool) {
	link := scope.Relationship
	switch word.Text {
	case "SELF":
		if scope.entity() != nil {
			return []place{{Scope: scope}}, false
		}
	case "SOURCE", "TARGET":
		if link != nil {
			return end(link, word.Text)
		}
	case "HOST":
		if scope.Node != nil {
			return r.hosts(word, scope.Node)
		}
	default:
		if n := r.Template.Node(word.Text); n != nil {
			return []place{onNode(n)}, false
		}
		return r.named(word)
	}
	r.problems.Add(word.At, word.Text+" has no meaning here", "name a node template")
	return nil, true
}

func end(link *Relationship, which string) (places []place, open bool) {
	switch {
	case link.Requirement == nil:
	case which == "SOURCE":
		return []place{onNode(link.Source)}, false
	case link.Requirement.Target != nil:
		return []place{onNode(link.Requirement.Target)}, false
	}
	return nil, true
}

func (r *run) hosts(word Value, n *Node) (places []place, open bool) {
	for host := n.Host(); host != nil && len(places) <= len(r.Template.Nodes); host = host.Host() {
		places, n = append(places, onNode(host)), host
	}
	r.budget -= len(places)
	open = slices.ContainsFunc(n.Requirements, (*Requirement).Hosts)
	if len(places) == 0 && !open {
		r.problems.Add(word.At, diag.Quote(n.Name)+" has no HOST", "")
	}
	return places, open || len(places) == 0
}

// named finds a relationship template, through a requirement that uses it, or a group or a policy.
func (r *run) named(word Value) (places []place, open bool) {
	var names []string
	for _, n := range r.Template.Nodes {
		r.budget--
		names = append(names, n.Name)
		for _, need := range n.Requirements {
			if need.Relationship.Name == word.Text && word.Text != "" {
				return []place{{Scope: Scope{Relationship: need.Relationship}}}, false
			}
		}
	}
	for _, link := range r.Template.Unused {
		if link.Name == word.Text {
			return []place{{Scope: Scope{Relationship: link}}}, false
		}
	}
	for _, g := range r.Template.Groups {
		if g.Name == word.Text {
			return []place{{Scope: Scope{Other: &g.Entity}}}, false
		}
	}
	for _, p := range r.Template.Policies {
		if p.Name == word.Text || p.Type.Name == word.Text { // xOpera names a policy by its type.
			return []place{{Scope: Scope{Other: &p.Entity}}}, false
		}
	}
	r.problems.Add(word.At, "there is no node template "+diag.Quote(word.Text), r.suggest(word.Text, names))
	return nil, true
}

// suggest stops searching once there are more problems than anyone reads.
func (r *run) suggest(got string, known []string) string {
	if len(r.problems) > 50 {
		return ""
	}
	return diag.Suggest(got, known)
}

// travel follows the keywords of a TOSCA 2.0 path, and returns the words after them. It returns
// false if where they lead is wrong or not yet known.
func (r *run) travel(p place, words []Value) (place, []Value, bool) {
	for len(words) > 1 {
		word, link := words[0], p.Relationship
		switch {
		case p.Node != nil && p.capability == nil && word.Kind == Integer:
			words = words[1:]
		case word.Text == "ALL", word.Text == "RELATIONSHIP" && p.capability != nil:
			return p, nil, false
		case word.Text == "RELATIONSHIP" && p.Node != nil && len(words) > 2:
			name, index := words[1], 0
			if words = words[2:]; words[0].Kind == Integer && len(words) > 1 {
				index, words = int(words[0].Number), words[1:]
			}
			needs := slices.DeleteFunc(slices.Clone(p.Node.Requirements), func(need *Requirement) bool { return need.Name != name.Text })
			if len(needs) == 0 && !slices.Contains(p.Node.Unassigned, name.Text) {
				r.problems.Add(name.At, fmt.Sprintf("%s has no requirement %s", p, diag.Quote(name.Text)), "")
			}
			if index < 0 || index >= len(needs) {
				return p, nil, false
			}
			p = place{Scope: Scope{Relationship: needs[index].Relationship}}
		case word.Text == "CAPABILITY" && p.Node != nil && len(words) > 2:
			c := p.Node.Capability(words[1].Text)
			if c == nil {
				r.problems.Add(words[1].At, fmt.Sprintf("%s has no capability %s", p, diag.Quote(words[1].Text)), "")
				return p, nil, false
			}
			p.capability, words = c, words[2:]
		case word.Text == "CAPABILITY" && link != nil:
			if link.Requirement == nil || link.Requirement.Capability == nil {
				return p, nil, false
			}
			p, words = place{Scope{Node: link.Requirement.Target}, link.Requirement.Capability}, words[1:]
		case (word.Text == "SOURCE" || word.Text == "TARGET") && link != nil:
			ends, open := end(link, word.Text)
			if open {
				return p, nil, false
			}
			p, words = ends[0], words[1:]
		default:
			return p, words, true
		}
	}
	return p, words, true
}

// A lead is a place that may have the property which its first word names.
type lead struct {
	place
	words []Value
}

// leads lists the readings of a path from one place. The Simple Profile lets the name of a capability
// or a requirement come before that of the property.
func (r *run) leads(p place, words []Value) (leads []lead, open bool) {
	p, words, known := r.travel(p, words)
	if !known {
		return nil, true
	}
	if n := p.Node; n != nil && p.capability == nil && len(words) > 1 {
		if c := n.Capability(words[0].Text); c != nil {
			leads = append(leads, lead{place{p.Scope, c}, words[1:]})
		}
		r.budget -= (len(n.Requirements) + len(n.Capabilities)) / 32
		need := n.Requirement(words[0].Text)
		open = need != nil && need.Target == nil || need == nil && slices.Contains(n.Unassigned, words[0].Text)
		if need != nil && need.Target != nil {
			if need.Capability != nil {
				leads = append(leads, lead{place{Scope{Node: need.Target}, need.Capability}, words[1:]})
			}
			leads = append(leads, lead{onNode(need.Target), words[1:]})
			if c := need.Target.Capability(words[1].Text); c != nil && len(words) > 2 {
				leads = append(leads, lead{place{Scope{Node: need.Target}, c}, words[2:]})
			}
		}
		if need != nil {
			leads = append(leads, lead{place{Scope: Scope{Relationship: need.Relationship}}, words[1:]})
		}
	}
	return append(leads, lead{p, words}), open
}

// get evaluates get_property and get_attribute.
func (r *run) get(call Value, f frame) Value {
	places, open := r.start(call.Items[0], f.Scope)
	var tried []lead
	unset := false
	for _, p := range places {
		leads, more := r.leads(p, call.Items[1:])
		open, tried = open || more, append(tried, leads...)
		for _, l := range leads {
			v, found := r.read(call, l)
			if found && v.Given() {
				return v
			}
			unset = unset || found
		}
	}
	switch {
	case open:
		return call
	case unset:
		return Value{}
	}
	l, what := tried[0], "property"
	known := l.entity().Properties.Names()
	if call.Text == "get_attribute" {
		what, known = "attribute", append(known, l.entity().Attributes.Names()...)
	}
	suggestion := r.suggest(l.words[0].Text, known)
	if what == "property" && l.entity().Attributes.Get(l.words[0].Text) != nil {
		suggestion = "it is an attribute, so use get_attribute"
	}
	return r.fail(l.words[0].At, fmt.Sprintf("%s has no %s %s", l.place, what, diag.Quote(l.words[0].Text)), suggestion)
}

func (r *run) read(call Value, l lead) (Value, bool) {
	name := l.words[0].Text
	r.budget -= (len(l.entity().Properties) + len(l.entity().Attributes)) / 32
	property := l.entity().Properties.Get(name)
	var attribute *Property
	if call.Text == "get_attribute" {
		attribute = l.entity().Attributes.Get(name)
	}
	if property == nil && attribute == nil {
		return Value{}, false
	}
	var v Value
	if attribute != nil {
		v = r.attribute(call, l.place, attribute, property)
	} else if v = r.property(property, l.Scope, call.At); !v.Given() && l.Node != nil && l.Node.Abstract() {
		v = call
	}
	return r.descend(call, v, cmp.Or(attribute, property).Schema, l.words[1:]), true
}

func (r *run) attribute(call Value, p place, attribute, property *Property) Value {
	if r.Attribute != nil {
		if v, ok := r.Attribute(Reference{p.Scope, p.capability, attribute}); ok {
			return v
		}
	}
	v := r.property(attribute, p.Scope, call.At)
	switch {
	case r.static:
	case v.Given():
		return v
	case property != nil && property.Value.Given():
		return r.property(property, p.Scope, call.At)
	case attribute.Name == "tosca_name" && p.capability == nil:
		return Text(p.entity().Name)
	}
	return call
}

// descend follows keys and indexes into a value. Into one that is not yet known it follows the schema
// as far as there is one, and returns the call.
func (r *run) descend(call, v Value, s *Schema, keys []Value) Value {
	for _, key := range keys {
		switch {
		case s == nil:
		case s.Record != nil && len(s.Record.Fields) > 0:
			field := s.Record.Fields.Get(key.Text)
			if field == nil {
				return r.fail(key.At, fmt.Sprintf("%s has no property %s", s.Type.Name, diag.Quote(key.Text)), r.suggest(key.Text, s.Record.Fields.Names()))
			}
			s = field.Schema
		case s.Base == "list" && key.Kind != Integer:
			return r.fail(key.At, "the index of a list must be an integer", "")
		case slices.Contains([]string{"", "list", "map", "range"}, s.Base):
			s = s.Entry
		default:
			return r.fail(key.At, fmt.Sprintf("a value of type %s has no part %s", s.Base, diag.Quote(key.Text)), "")
		}
		switch {
		case v.Kind == Call:
			v = call
		case v.Kind == Map:
			r.budget -= len(v.Keys) / 32
			v = v.Get(key.Text)
		case v.Kind == List && key.Kind == Integer && key.Number >= 0 && key.Number < float64(len(v.Items)):
			v = v.Items[int(key.Number)]
		case v.Given():
			return r.fail(key.At, "the value has no entry "+diag.Quote(key.Text), "")
		}
	}
	return v
}
