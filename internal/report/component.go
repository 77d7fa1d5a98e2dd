package report

import "github.com/lipari-deploy/lipari/internal/knowledgebase"

// A Component is what the author of a design needs to know of one, in the shape that --json prints.
type Component struct {
	Name          string           `json:"name"`
	Title         string           `json:"title"`
	Summary       string           `json:"summary"`
	Description   string           `json:"description,omitempty"`
	Systems       []string         `json:"systems"`
	Architectures []string         `json:"architectures,omitempty"`
	Resources     map[string]int64 `json:"resources"`
	Features      []string         `json:"features,omitempty"`
	Listens       []int            `json:"listens,omitempty"`
	Conflicts     []string         `json:"conflicts,omitempty"`
	Replicas      Replicas         `json:"replicas"`
	Data          []string         `json:"data,omitempty"`
	States        []string         `json:"states"`
	Goal          string           `json:"goal"`
	Requires      []Requirement    `json:"requires"`
	Provides      []Port           `json:"provides"`
	Variables     []Variable       `json:"variables"`
}

// Replicas bounds the instances of a service.
type Replicas struct {
	Min     int  `json:"min"`
	Default int  `json:"default"`
	Max     int  `json:"max,omitempty"`
	Quorum  bool `json:"quorum,omitempty"`
}

// A Requirement is a port that a component needs.
type Requirement struct {
	Name           string   `json:"name"`
	Port           string   `json:"port"`
	Providers      []string `json:"providers"`
	Default        string   `json:"default,omitempty"`
	Count          int      `json:"count"`
	Local          bool     `json:"local,omitempty"`
	WhenReplicated bool     `json:"when_replicated,omitempty"`
}

// A Port is what a component provides.
type Port struct {
	Name     string `json:"name"`
	Listen   int    `json:"listen,omitempty"`
	Capacity int    `json:"capacity,omitempty"`
	Via      string `json:"via,omitempty"`
}

// A Variable is a value that a design can set.
type Variable struct {
	Name      string   `json:"name"`
	Type      string   `json:"type"`
	Ask       string   `json:"ask,omitempty"`
	Help      string   `json:"help,omitempty"`
	Default   *string  `json:"default,omitempty"`
	Generated bool     `json:"generated,omitempty"`
	Choices   []string `json:"choices,omitempty"`
}

// DescribeCatalog describes every component.
func DescribeCatalog(catalog *knowledgebase.Catalog) []Component {
	return each(catalog.Components(), func(c *knowledgebase.Component) Component { return DescribeComponent(catalog, c) })
}

// DescribeComponent picks out of a component what its users need to know.
func DescribeComponent(catalog *knowledgebase.Catalog, c *knowledgebase.Component) Component {
	return Component{
		Name: c.Name, Title: c.Title, Summary: c.Summary, Description: c.Description,
		Systems: append([]string{}, c.Systems...), Architectures: c.Architectures, Resources: c.Resources, Features: c.Features,
		Listens: c.Listens, Conflicts: conflicts(c.Conflicts), Data: c.Data, Goal: c.Goal,
		Replicas: Replicas{Min: c.Replicas.Min, Default: c.Replicas.Default, Max: c.Replicas.Max, Quorum: c.Replicas.Quorum},
		States:   each(c.States, func(s knowledgebase.State) string { return s.Name }),
		Requires: each(c.Requires, func(r knowledgebase.Requirement) Requirement {
			providers := each(catalog.Providers(r.Port), func(c *knowledgebase.Component) string { return c.Name })
			return Requirement{Name: r.Name, Port: r.Port, Providers: providers, Default: r.Default,
				Count: r.Count, Local: r.Local, WhenReplicated: r.WhenReplicated}
		}),
		Provides: each(c.Provides, func(p knowledgebase.Port) Port {
			return Port{Name: p.Name, Listen: p.Listen, Capacity: p.Capacity, Via: p.Via}
		}),
		Variables: append(each(c.Variables, describeVariable), each(c.Snippets, describeSnippet)...),
	}
}

func describeVariable(v knowledgebase.Variable) Variable {
	described := Variable{Name: v.Name, Type: string(v.Type), Ask: v.Ask, Help: v.Help, Generated: v.Generate, Choices: v.Choices}
	if v.Type != knowledgebase.Secret {
		described.Default = v.Default
	}
	return described
}

// describeSnippet words a snippet as the value that it is.
func describeSnippet(s knowledgebase.Snippet) Variable {
	return Variable{Name: knowledgebase.SnippetPrefix + s.Name, Type: string(knowledgebase.Lines), Help: s.Help, Default: new("")}
}

func conflicts(c knowledgebase.Conflicts) []string {
	all := each(c.Packages, func(name string) string { return "the package " + name })
	all = append(all, each(c.Ports, func(name string) string { return "another " + name + " on its machine" })...)
	return append(all, each(c.Global, func(name string) string { return "another " + name + " anywhere" })...)
}

func each[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
