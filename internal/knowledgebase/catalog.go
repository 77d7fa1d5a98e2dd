package knowledgebase

import (
	"slices"
	"strings"
)

// A Catalog is a set of components that were checked together. It is read-only.
type Catalog struct {
	components []*Component // by name
	providers  map[string][]*Component
}

// Components returns every component, in the order of their names.
func (c *Catalog) Components() []*Component {
	return slices.Clone(c.components)
}

// Component returns the component of that name, or nil.
func (c *Catalog) Component(name string) *Component {
	i, found := slices.BinarySearchFunc(c.components, name, func(c *Component, name string) int {
		return strings.Compare(c.Name, name)
	})
	if !found {
		return nil
	}
	return c.components[i]
}

// Providers returns the components that provide a port other than as an adapter, in the order of
// their names.
func (c *Catalog) Providers(port string) []*Component {
	return slices.Clone(c.providers[port])
}

func newCatalog(components []*Component) *Catalog {
	slices.SortFunc(components, func(a, b *Component) int { return strings.Compare(a.Name, b.Name) })
	c := &Catalog{components: components, providers: map[string][]*Component{}}
	for _, component := range components {
		for _, port := range component.Provides {
			if component.Offers(port.Name) {
				c.providers[port.Name] = append(c.providers[port.Name], component)
			}
		}
	}
	return c
}
