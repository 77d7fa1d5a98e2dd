package knowledgebase

import "slices"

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
