package toscaimport

import (
	"cmp"
	"slices"

	"github.com/lipari-deploy/lipari/internal/toscamodel"
)

// A state is one of a generated component's. Every component has them all, with work or without, so
// that an operation which a later version of the template drops is still undone.
type state int

const (
	initial        state = iota // artifacts and tools
	created                     // create
	preConfigured               // pre_configure_target, pre_configure_source
	configured                  // configure
	postConfigured              // post_configure_target, post_configure_source
	started                     // start
	related                     // add_target
	running                     // add_source on the target, and target_changed
	// informed exists only if an operation that runs on request needs values of further nodes.
	informed
)

var stateNames = []string{"initial", "created", "pre-configured", "configured", "post-configured", "started", "related", "running", "informed"}

// A moment says when, relative to its state, an operation runs.
type moment int

const (
	entering moment = iota
	leaving
	binding   // on the target, once the source has started
	unbinding // on the target, before the source stops
	watching  // when a target's values have changed
	asked     // by "lipari run"
)

// A call is one operation, with where and when it runs.
type call struct {
	*toscamodel.Operation
	interfaceName string
	// owner is the node or the relationship that has it.
	owner  toscamodel.Scope
	unit   *unit
	state  state
	moment moment
	// link is its relationship's, or nil.
	link *link
	// name is what "lipari run" calls it.
	name string
	// extra holds inputs from a workflow, which go before the operation's own.
	extra toscamodel.Properties

	// files write the artifacts that its inputs name.
	files     []action
	arguments toscamodel.Value
	watched   toscamodel.Value
	outputs   []output
}

// An output is a result of a call, and the name under which its component has it.
type output struct {
	name, key string
	// required means that the call fails without it.
	secret, required bool
}

// A slot is the place of a normative operation.
type slot struct {
	name     string
	state    state
	moment   moment
	onTarget bool
}

// Those that leave are listed in the order in which they run.
var (
	standardSlots = []slot{
		{name: "create", state: created},
		{name: "configure", state: configured},
		{name: "start", state: started},
		{name: "stop", state: started, moment: leaving},
		{name: "delete", state: created, moment: leaving},
	}
	configureSlots = []slot{
		{name: "pre_configure_target", state: preConfigured, onTarget: true},
		{name: "pre_configure_source", state: preConfigured},
		{name: "post_configure_target", state: postConfigured, onTarget: true},
		{name: "post_configure_source", state: postConfigured},
		{name: "add_target", state: related},
		{name: "add_source", state: running, moment: binding, onTarget: true},
		{name: "target_changed", state: running, moment: watching},
		{name: "remove_source", state: running, moment: unbinding, onTarget: true},
		{name: "remove_target", state: preConfigured, moment: leaving},
	}
)

func findSlot(slots []slot, name string) (slot, bool) {
	if i := slices.IndexFunc(slots, func(s slot) bool { return s.name == name }); i >= 0 {
		return slots[i], true
	}
	return slot{}, false
}

func isNormative(i *toscamodel.Interface, name, typeName string) bool {
	return i.Name == name || i.Name == typeName || i.Type.Is(typeName)
}

func (tr *translation) scheduleOperations() {
	for _, u := range tr.units {
		for _, r := range u.Requirements {
			tr.scheduleRelationship(u, r)
		}
		if u.generates() {
			tr.scheduleNode(u)
		}
	}
	slices.SortStableFunc(tr.calls, func(a, b *call) int { return cmp.Compare(a.state, b.state) })
	for _, c := range tr.calls {
		tr.noteOutputs(c)
	}
}

func (tr *translation) scheduleNode(u *unit) {
	if u.role == scripted && u.host == nil && implemented(u.Interfaces) && u.Requirement("host") == nil {
		tr.note(u.At, "%s has no host, so its operations run on a machine that Lipari picks", u)
	}
	for _, i := range u.Interfaces {
		for _, op := range i.Operations {
			if op.Implementation == nil {
				continue
			}
			c := &call{Operation: op, interfaceName: i.Name, owner: u.scope(), unit: u}
			if s, found := findSlot(standardSlots, op.Name); found && isNormative(i, "Standard", "tosca.interfaces.node.lifecycle.Standard") {
				c.state, c.moment = s.state, s.moment
				tr.schedule(c)
			} else {
				tr.offer(c)
			}
		}
	}
}

func (tr *translation) scheduleRelationship(u *unit, r *toscamodel.Requirement) {
	to := tr.byNode[r.Target]
	var l *link
	if at := slices.IndexFunc(u.links, func(l *link) bool { return l.requirement == r }); at >= 0 {
		l = u.links[at]
	}
	var late *link
	for _, i := range r.Relationship.Interfaces {
		for _, op := range i.Operations {
			if op.Implementation == nil || to == nil {
				continue
			}
			c := &call{Operation: op, interfaceName: i.Name, owner: toscamodel.Scope{Relationship: r.Relationship}, unit: u, link: l}
			s, found := findSlot(configureSlots, op.Name)
			found = found && isNormative(i, "Configure", "tosca.interfaces.relationship.Configure")
			if c.state, c.moment = s.state, s.moment; s.onTarget && found || !found && op.Host == "TARGET" {
				c.unit = to
			}
			switch {
			case l == nil || !c.unit.generates():
				tr.obstacle(op.At, "put it in a node of its own", "Lipari joins %s to %s by itself, and cannot run %s there", u, to, op.Name)
			case !found:
				tr.offer(c)
			case c.moment == binding || c.moment == unbinding:
				if late == nil {
					late = tr.connect(u, to, l.name+"_source", running, running)
					late.late = true
				}
				c.link = late
				fallthrough
			default:
				tr.schedule(c)
			}
		}
	}
}

func (tr *translation) schedule(c *call) {
	tr.calls, c.unit.generated.calls = append(tr.calls, c), append(c.unit.generated.calls, c)
	wanted := c.unit
	switch {
	case c.Host == "ORCHESTRATOR":
		tr.note(c.At, "%s runs on the machine of %s: Lipari runs no script on its own host", c.Name, c.unit)
	case c.Host == "SOURCE" && c.link != nil:
		wanted = c.link.from
	case c.Host == "TARGET" && c.link != nil:
		wanted = c.link.to
	}
	if wanted.bottom() != c.unit.bottom() {
		tr.obstacle(c.At, "use an operation of the other end", "Lipari runs %s on the machine of %s, not that of %s", c.Name, c.unit, wanted)
	}
}

// offer makes a call one of the operations of its unit's service.
func (tr *translation) offer(c *call) {
	g, name := c.unit.generated, c.Name
	if g.operations.taken[spell(name, "_")] {
		name = c.interfaceName + "_" + name
	}
	c.name, c.state, c.moment = g.operations.take(name), informed, asked
	tr.schedule(c)
}
