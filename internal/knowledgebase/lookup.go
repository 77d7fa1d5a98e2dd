package knowledgebase

import (
	"slices"
	"strings"
)

// State returns the state of that name, or nil.
func (c *Component) State(name string) *State { return find(c.States, name) }

// Port returns the provided port of that name, or nil.
func (c *Component) Port(name string) *Port { return find(c.Provides, name) }

// Requirement returns the requirement of that name, or nil.
func (c *Component) Requirement(name string) *Requirement { return find(c.Requires, name) }

// Variable returns the variable of that name, or nil.
func (c *Component) Variable(name string) *Variable { return find(c.Variables, name) }

// Path returns the states that lead from Absent to a state, that state last. It is empty for
// Absent, and for a state that the component does not have.
func (c *Component) Path(state string) []*State {
	var path []*State
	for s := c.State(state); s != nil; s = c.State(s.From) {
		path = append(path, s)
	}
	slices.Reverse(path)
	return path
}

// Adapter tells whether the component stands between requirers and the far end of a port.
func (c *Component) Adapter() bool {
	return slices.ContainsFunc(c.Provides, func(p Port) bool { return p.Adapts != "" })
}

type named interface{ name() string }

func (s State) name() string       { return s.Name }
func (p Port) name() string        { return p.Name }
func (r Requirement) name() string { return r.Name }
func (v Variable) name() string    { return v.Name }
func (s Setting) name() string     { return s.Name }
func (c *Component) name() string  { return c.Name }

func find[T named](items []T, name string) *T {
	for i := range items {
		if items[i].name() == name {
			return &items[i]
		}
	}
	return nil
}

func names[T named](items []T) []string {
	list := make([]string, len(items))
	for i, item := range items {
		list[i] = item.name()
	}
	return list
}

// Offers reports whether the component can be chosen to provide a port: not as an adapter, and in
// a state that a design need not ask for.
func (c *Component) Offers(port string) bool {
	p := c.Port(port)
	if p == nil || p.Adapts != "" {
		return false
	}
	served := func(onRequest bool) bool {
		return slices.ContainsFunc(c.States, func(s State) bool { return s.OnRequest == onRequest && slices.Contains(s.Serves, port) })
	}
	return served(false) || !served(true)
}

// EventPrefix starts the name under which a design meets a requirement that is an Event.
const EventPrefix = "on_"

// Family returns the requirement that a design meets when it uses a name of its own, or nil.
func (c *Component) Family(name string) *Requirement {
	if q := c.Requirement(name); q != nil && !q.Many {
		return nil
	}
	for i, q := range c.Requires {
		if q.Many && q.Event == strings.HasPrefix(name, EventPrefix) {
			return &c.Requires[i]
		}
	}
	return nil
}
