package aeolusexport

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/topology"
	"github.com/lipari-deploy/lipari/internal/zephyrus"
)

// clauses must all hold.
type clauses []string

func (c *clauses) add(format string, args ...any) {
	if clause := fmt.Sprintf(format, args...); !slices.Contains(*c, clause) {
		*c = append(*c, clause)
	}
}

func (c *clauses) everywhere(format string, args ...any) { c.add("everywhere("+format+")", args...) }

func (c *clauses) apart(a, b *topology.Service) {
	if a == b {
		c.everywhere("%s <= 1", number(a))
	} else {
		c.everywhere("%s = 0 or %s = 0", number(a), number(b))
	}
}

// number counts the instances of some services.
func number(services ...*topology.Service) string {
	var terms []string
	for _, s := range services {
		terms = append(terms, "#"+typeName(s)+":"+s.Goal().Name)
	}
	return strings.Join(terms, " + ")
}

func (e *exporter) specification() string {
	var c clauses
	for _, s := range e.services {
		e.addReplicas(&c, s)
		e.addWires(&c, s)
		e.addConflicts(&c, s)
		e.addEverywhere(&c, s)
	}
	e.addClaims(&c)
	e.addRules(&c)
	return strings.Join(c, "\nand ") + "\n"
}

func (e *exporter) addReplicas(c *clauses, s *topology.Service) {
	// Zephyrus takes each state for a type of its own, and could stop an instance short of its goal.
	unfinished := []string{"#" + typeName(s) + ":" + knowledgebase.Absent}
	for _, state := range s.Path[:len(s.Path)-1] {
		unfinished = append(unfinished, "#"+typeName(s)+":"+state.Name)
	}
	c.add("%s = 0", strings.Join(unfinished, " + "))
	replicas := s.Component.Replicas
	if s.Replicas > 0 {
		c.add("%s >= %d", number(s), s.Replicas)
	}
	if replicas.Max > 0 {
		c.add("%s <= %d", number(s), replicas.Max)
	}
	if e.Topology.Design.Survive.Loss != "" && !s.Follows() {
		replicas.PerMachine = 1
	}
	if replicas.PerMachine > 0 {
		c.everywhere("%s <= %d", number(s), replicas.PerMachine)
	}
}

// addWires says what arities cannot: that a provider is on its requirer's machine, or that a
// requirer takes from the capacity of every provider.
func (e *exporter) addWires(c *clauses, s *topology.Service) {
	wires := wiresTo(s)
	for _, w := range wires {
		if w.Local && w.Count > 0 {
			c.everywhere("%s = 0 or %s >= %d", number(w.Link.Requirer), number(s), w.Count)
		}
		if capacity(w) == zephyrus.Infinite || !w.Local && !w.All {
			continue
		}
		var everyOne, draws []string
		for _, rival := range wires {
			if portName(rival) == portName(w) {
				draws = append(draws, fmt.Sprintf("%d * %s", rival.Count, number(rival.Link.Requirer)))
				if rival.All {
					everyOne = append(everyOne, number(rival.Link.Requirer))
				}
			}
		}
		switch {
		case len(everyOne) == 0:
			c.everywhere("%s <= %d * %s", strings.Join(draws, " + "), capacity(w), number(s))
		case len(everyOne) == len(draws) && !w.Local:
			c.add("(%s = 0 or %s <= %d)", number(s), strings.Join(everyOne, " + "), capacity(w))
		case w.All:
			e.refuse("that %s binds to every %s while others share its capacity", w.Link.Requirer.Name, s.Name)
		}
	}
}

func (e *exporter) addConflicts(c *clauses, s *topology.Service) {
	overlap := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
	}
	for _, other := range e.services {
		if overlap(s.Component.Conflicts.Packages, other.Packages()) || overlap(s.Component.Conflicts.Ports, other.Goal().Serves) {
			c.apart(s, other)
		}
	}
}

func (e *exporter) addClaims(c *clauses) {
	holders := map[string][]*topology.Service{}
	for _, s := range e.services {
		for _, claim := range s.Claims() {
			holders[claim] = append(holders[claim], s)
		}
	}
	for _, claim := range slices.Sorted(maps.Keys(holders)) {
		if len(holders[claim]) > 1 {
			c.everywhere("%s <= 1", number(slices.Compact(holders[claim])...))
		}
	}
}

func (e *exporter) addRules(c *clauses) {
	d, service := e.Topology.Design, e.Topology.Service
	for _, g := range d.Apart {
		for i, a := range g.Services {
			for _, b := range g.Services[i+1:] {
				c.apart(service(a.Name), service(b.Name))
			}
		}
	}
	for _, g := range d.Together {
		for _, follower := range g.Services[1:] {
			c.everywhere("%s = 0 or %s >= 1", number(service(g.Services[0].Name)), number(service(follower.Name)))
		}
	}
	for _, rule := range d.Rules {
		text, err := e.reword(rule.Text)
		if err != nil {
			e.refuse("the rule %q, as %v", placement.Cite(rule.At, rule.Text), err)
		}
		c.add("(%s)", text)
	}
	if d.Survive.Loss == "zone" {
		e.refuse("%q, as they have no zones", placement.Cite(d.Survive.At, "survive: zone"))
	}
}
