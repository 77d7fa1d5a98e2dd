package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
)

// The verbs of the steps that concern a site's name.
const (
	Associate  = "associate"  // put a stable address on its machine
	Relinquish = "relinquish" // give one up
	Point      = "point"      // see to the DNS records of a front
	Withdraw   = "withdraw"   // remove or forget a DNS record
)

// recordWeight starts the way to a DNS record early, since a person may have to write it.
const recordWeight = 300

// An addressChange is a step that gives a stable address to a machine, or takes it from one.
type addressChange struct {
	*node
	address *inventory.Address
	// from and to are the machines whose public address may change. Either may be empty.
	from, to string
}

// naming holds the steps that concern addresses and DNS records, while they are ordered.
type naming struct {
	changes           []addressChange
	points, withdrawn []*node
}

// findNaming works those steps out, and notes the values that they change.
func (b *builder) findNaming() {
	for _, wanted := range b.Layout.Addresses {
		b.findAttachment(wanted, b.Inventory.Addresses[wanted.Name])
	}
	for _, old := range b.Inventory.AddressList() {
		if !slices.ContainsFunc(b.Layout.Addresses, func(a *inventory.Address) bool { return a.Name == old.Name }) {
			c := addressChange{address: old, node: namingStep(Relinquish, old.Name, "release "+addressTitle(old))}
			if b.Layout.Machine(old.Machine) != nil && !old.Forwarded {
				c.Machine, c.from, c.awaits = old.Machine, old.Machine, []render.Source{render.Booting(old.Machine)}
			}
			b.naming.changes = append(b.naming.changes, c)
		}
	}
	for _, c := range b.naming.changes {
		b.disturb(c, c.from)
		b.disturb(c, c.to)
	}
	for _, e := range b.Layout.NamedEndpoints() {
		b.findPointing(e)
	}
	for _, old := range b.Inventory.DNSRecordList() {
		if !slices.ContainsFunc(b.Layout.DNSRecords, func(r *inventory.DNSRecord) bool { return r.Name == old.Name }) {
			n := namingStep(Withdraw, old.Name, "remove the DNS record of "+old.Name+" from Route 53")
			if old.Keeper != design.DNSRoute53 {
				n.Title, n.Quiet = "forget the DNS record of "+old.Name, true
			}
			b.naming.withdrawn = append(b.naming.withdrawn, n)
		}
	}
}

func namingStep(verb, key, title string) *node {
	return &node{Step: Step{Key: key, Weight: taskWeight, Step: report.Step{Do: verb, Title: title}}}
}

func addressTitle(a *inventory.Address) string {
	if a.IP == "" || a.Forwarded {
		return "the " + a.Kind + " of " + a.Domains[0]
	}
	return "the " + a.Kind + " " + a.IP
}

func (b *builder) findAttachment(wanted, known *inventory.Address) {
	c := addressChange{address: wanted, to: wanted.Machine, node: namingStep(Associate, wanted.Name, fmt.Sprintf("put %s on %s", addressTitle(wanted), wanted.Machine))}
	c.Machine, c.awaits = wanted.Machine, []render.Source{render.Booting(wanted.Machine)}
	switch {
	case known == nil || !known.Settled && known.Machine == wanted.Machine:
	case known.Machine != wanted.Machine:
		c.Title, c.from = fmt.Sprintf("move %s from %s to %s", addressTitle(wanted), known.Machine, wanted.Machine), known.Machine
	case b.Inventory.Adrift(known):
		c.Reason = "it has left that machine"
	case !b.usable(wanted.Machine):
		c.Title = fmt.Sprintf("see that %s has %s", wanted.Machine, addressTitle(wanted))
	case !slices.Equal(known.Domains, wanted.Domains) || known.Cents != wanted.Cents:
		c.Title, c.Quiet, c.to = "keep "+addressTitle(wanted), true, ""
	default:
		return
	}
	b.naming.changes = append(b.naming.changes, c)
}

// followsAddress reports whether an endpoint's URL changes with a stable address. Otherwise the URL
// is under a domain, and the endpoint can be open before the address arrives.
func followsAddress(e *inventory.Endpoint, a *inventory.Address) bool {
	return a.Forwarded || len(e.Domains) == 0 && !e.Unlisted
}

func (b *builder) disturb(c addressChange, machine string) {
	if machine == "" {
		return
	}
	b.Pending[render.Addressing(machine)] = true
	for _, e := range b.Layout.Endpoints {
		if e.Machine == machine && followsAddress(e, c.address) {
			b.Pending[render.Exposing(e.Key())] = true
		}
	}
}

func (b *builder) findPointing(e *inventory.Endpoint) {
	due := !b.usable(e.Machine) || b.Pending[render.Addressing(e.Machine)]
	var names []string
	n := namingStep(Point, e.Service, "")
	verb, end := "print", ""
	for _, wanted := range b.Layout.DNSRecords {
		if wanted.Service != e.Service {
			continue
		}
		known := b.Inventory.DNSRecords[wanted.Name]
		due = due || known == nil || !known.Settled || wanted.Fault != "" || wanted.Replaces != "" || known.Value != b.Inventory.Outer(e.Machine) ||
			known.Service != wanted.Service || known.Keeper != wanted.Keeper || known.Zone != wanted.Zone || known.Profile != wanted.Profile
		names, n.Reason = append(names, wanted.Name), cmp.Or(n.Reason, wanted.Fault)
		switch {
		case wanted.Keeper == design.DNSRoute53:
			verb, end = "write", " on Route 53"
		case wanted.Keeper == design.DNSManual && end == "":
			verb = "wait for"
		}
	}
	if !due || len(names) == 0 {
		return
	}
	n.Title = fmt.Sprintf("%s the DNS record of %s%s", verb, names[0], end)
	if len(names) > 1 {
		n.Title = fmt.Sprintf("%s the DNS records of %s%s", verb, strings.Join(names, ", "), end)
	}
	n.Service, n.Weight, n.yields = e.Service, recordWeight, render.Pointing(e.Service)
	n.awaits = []render.Source{render.Booting(e.Machine), render.Addressing(e.Machine)}
	for _, open := range b.Layout.Endpoints {
		if open.Instance == e.Instance {
			n.awaits = append(n.awaits, render.Exposing(open.Key()))
		}
	}
	b.Pending[n.yields], b.naming.points = true, append(b.naming.points, n)
}

// addNaming adds the steps. An address is given up only when no record of Lipari's leads to it, since
// its next holder would get the visitors.
func (b *builder) addNaming() {
	records := slices.Concat(b.naming.points, b.naming.withdrawn)
	b.graph.nodes = append(b.graph.nodes, records...)
	for _, c := range b.naming.changes {
		if c.Do == Relinquish {
			for _, n := range records {
				if slices.ContainsFunc(b.Inventory.DNSRecordList(), func(r *inventory.DNSRecord) bool { return b.redirects(n, r, c.address) }) {
					c.after = append(c.after, n)
				}
			}
		}
		for _, n := range b.graph.nodes {
			b.orderAround(c, n)
		}
	}
	for _, c := range b.naming.changes {
		b.graph.add(c.node)
	}
}

// redirects reports whether a step takes a record away from an address.
func (b *builder) redirects(n *node, r *inventory.DNSRecord, a *inventory.Address) bool {
	if n.Do == Withdraw {
		return n.Key == r.Name
	}
	return r.Value == a.IP && slices.ContainsFunc(b.Layout.DNSRecords, func(wanted *inventory.DNSRecord) bool {
		return wanted.Name == r.Name && wanted.Service == n.Key && wanted.Machine != a.Machine
	})
}

// orderAround gives a change of address the edges that it cannot do without.
func (b *builder) orderAround(c addressChange, n *node) {
	switch {
	case n.Do == string(planner.Destroy) && c.Do == Relinquish && n.Machine == c.address.Machine:
		c.after = append(c.after, n)
	case n.Do == Expose && (n.Machine == c.from || n.Machine == c.to):
		at := slices.IndexFunc(b.Layout.Endpoints, func(e *inventory.Endpoint) bool { return e.Key() == n.Key })
		if followsAddress(b.Layout.Endpoints[at], c.address) {
			n.after = append(n.after, c.node)
		} else {
			c.after = append(c.after, n)
		}
	case slices.Contains(n.awaits, render.Addressing(c.from)) || slices.Contains(n.awaits, render.Addressing(c.to)):
		n.after = append(n.after, c.node)
	}
}

// awaitNaming keeps a target's release until its addresses have gone.
func (b *builder) awaitNaming(release *node) {
	for _, c := range b.naming.changes {
		if c.Do == Relinquish && c.address.Target == release.Key {
			release.after = append(release.after, c.node)
		}
	}
}

// readdresses reports whether a step may change the public address of a machine that stays.
func readdresses(n *node) bool {
	return (n.Do == Associate || n.Do == Relinquish) && n.Machine != "" && !n.Quiet
}

// orderAddressMoves moves visitors to a new front as late as the rest of the plan allows, and leaves the machine
// that loses its address alone while that happens.
func (b *builder) orderAddressMoves() error {
	if len(b.naming.changes)+len(b.naming.points) == 0 {
		return nil
	}
	o, err := newOrdering(&b.graph)
	if err != nil {
		return err
	}
	for _, c := range b.naming.changes {
		if c.Do == Associate && c.from != "" && b.usable(c.from) {
			o.each(b.readying(c.to), c.node)
			for _, n := range b.graph.nodes {
				if n.Machine == c.from {
					o.add(c.node, n)
				}
			}
		}
	}
	for _, n := range b.naming.points {
		for _, r := range b.Layout.DNSRecords {
			if r.Service == n.Key && r.Replaces != "" {
				o.each(b.readying(r.Machine), n)
			}
		}
	}
	return nil
}

// readying lists the steps that bring the fronts on a machine into their states.
func (b *builder) readying(machine string) []*node {
	return slices.DeleteFunc(slices.Clone(b.graph.nodes), func(n *node) bool {
		return n.Do != string(planner.Change) || n.Leave || !slices.ContainsFunc(b.Layout.Endpoints, func(e *inventory.Endpoint) bool {
			return e.Machine == machine && e.Instance == n.Instance && len(e.Domains) > 0
		})
	})
}
