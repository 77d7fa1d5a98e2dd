package resolve

import (
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

var (
	groupKeys   = keys("type description metadata properties attributes members", "interfaces", "")
	policyKeys  = keys("type description metadata properties targets triggers", "", "")
	triggerKeys = keys("description event condition action", "event_type schedule target_filter period evaluations method", "")
)

func (t *topology) readGroups(i item) {
	for entry := range t.section(i) {
		b := t.block(entry, groupKeys)
		def := t.typeOf(groupKind, b)
		g := &model.Group{Entity: t.entity(entry.key.Text, b, def.Type, def.features, def.owner(b))}
		for name := range t.items(b.get("members")) {
			if n := t.nodes[t.text(name)]; n == nil {
				t.unknown(name.value, "there is no node template", t.nodeNames)
			} else {
				t.checkMember(name, n.Type, n.def.broken, def)
				g.Members = append(g.Members, n.Node)
			}
		}
		interfaces := t.interfaces(b.get("interfaces"), def.interfaces, site{template: true, broken: def.broken})
		t.settle()
		g.Interfaces = t.finishInterfaces(g.At, interfaces, nil)
		t.groups[g.Name], t.template.Groups = g, append(t.template.Groups, g)
	}
}

func (t *topology) checkMember(name item, its *model.Type, broken bool, of *typeDef) {
	if t.spend(name.At, len(of.members)); !broken && !among(its, of.members) {
		t.fail(name.At, "%s is of type %s, but %s is only for %s", diag.Quote(name.Text), its.Name, of.Name, listTypes(of.members))
	}
}

// nodeOrGroup reads the name of either. Both are nil if there is no such thing.
func (t *topology) nodeOrGroup(name item) (*model.Node, *model.Group) {
	text := t.text(name)
	if n := t.nodes[text]; n != nil {
		return n.Node, nil
	}
	if t.groups[text] == nil && name.Scalar() {
		t.unknown(name.value, "there is no node template or group", func() []string { return slices.AppendSeq(t.nodeNames(), maps.Keys(t.groups)) })
	}
	return nil, t.groups[text]
}

func (t *topology) readPolicies(i item) {
	if t.two && i.Kind == model.List && len(i.Items) == 0 {
		t.problems.Add(i.At, i.label()+" is empty", "remove it")
	}
	for entry := range t.sequence(i) {
		b := t.block(entry, policyKeys)
		def := t.typeOf(policyKind, b)
		p := &model.Policy{Entity: t.entity(entry.key.Text, b, def.Type, def.features, def.owner(b))}
		for name := range t.items(b.get("targets")) {
			switch n, g := t.nodeOrGroup(name); {
			case n != nil:
				t.checkMember(name, n.Type, t.doubtful[n], def)
				p.Nodes = append(p.Nodes, n)
			case g != nil:
				t.checkMember(name, g.Type, g.Type.At.Line == 0, def)
				p.Groups = append(p.Groups, g)
			}
		}
		t.spend(p.At, len(def.triggers))
		p.Triggers = slices.Concat(def.triggers, t.triggers(b.get("triggers")))
		t.template.Policies = append(t.template.Policies, p)
	}
}

func (u *unit) triggers(i item) (triggers []*model.Trigger) {
	for entry := range u.entries(i) {
		b := u.block(entry, triggerKeys)
		u.text(b.get("description"))
		event := b.get("event_type") // its name before 1.3
		if !event.Given() {
			event, _ = u.require(b, "event")
		} else if event.Has("type") {
			event.value = event.Get("type")
		}
		trigger := &model.Trigger{At: entry.key.At, Name: entry.key.Text, Event: u.text(event), Condition: b.Get("condition")}
		if u.two {
			trigger.Condition = u.condition(b.get("condition"))
		}
		// Before 1.3 an action is a map of operations, whose grammar the text does not settle.
		if action, ok := u.require(b, "action"); ok && (u.two || action.Kind == model.List) {
			trigger.Activities = u.activities(action)
		} else if ok {
			u.unmodelled(action.key.At, "the action of the trigger "+entry.label())
		}
		triggers = append(triggers, trigger)
	}
	return triggers
}
