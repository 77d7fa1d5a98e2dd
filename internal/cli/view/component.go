package view

import "github.com/lipari-deploy/lipari/knowledgebase"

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
	Replicas      replicas         `json:"replicas"`
	Data          []string         `json:"data,omitempty"`
	States        []string         `json:"states"`
	Goal          string           `json:"goal"`
	Requires      []requirement    `json:"requires"`
	Provides      []port           `json:"provides"`
	Variables     []variable       `json:"variables"`
}

type replicas struct {
	Min     int  `json:"min"`
	Default int  `json:"default"`
	Max     int  `json:"max,omitempty"`
	Quorum  bool `json:"quorum,omitempty"`
}

type requirement struct {
	Name           string   `json:"name"`
	Port           string   `json:"port"`
	Providers      []string `json:"providers"`
	Default        string   `json:"default,omitempty"`
	Count          int      `json:"count"`
	Local          bool     `json:"local,omitempty"`
	WhenReplicated bool     `json:"when_replicated,omitempty"`
}

type port struct {
	Name     string `json:"name"`
	Listen   int    `json:"listen,omitempty"`
	Capacity int    `json:"capacity,omitempty"`
	Via      string `json:"via,omitempty"`
}

type variable struct {
	Name      string   `json:"name"`
	Type      string   `json:"type"`
	Ask       string   `json:"ask,omitempty"`
	Help      string   `json:"help,omitempty"`
	Default   *string  `json:"default,omitempty"`
	Generated bool     `json:"generated,omitempty"`
	Choices   []string `json:"choices,omitempty"`
}

// Describe picks out of a component what its users need to know.
func Describe(catalog *knowledgebase.Catalog, c *knowledgebase.Component) Component {
	return Component{
		Name: c.Name, Title: c.Title, Summary: c.Summary, Description: c.Description,
		Systems: c.Systems, Architectures: c.Architectures, Resources: c.Resources, Features: c.Features,
		Listens: c.Listens, Conflicts: conflicts(c.Conflicts), Data: c.Data, Goal: c.Goal,
		Replicas: replicas{Min: c.Replicas.Min, Default: c.Replicas.Default, Max: c.Replicas.Max, Quorum: c.Replicas.Quorum},
		States:   each(c.States, func(s knowledgebase.State) string { return s.Name }),
		Requires: each(c.Requires, func(r knowledgebase.Requirement) requirement {
			providers := each(catalog.Providers(r.Port), func(c *knowledgebase.Component) string { return c.Name })
			return requirement{Name: r.Name, Port: r.Port, Providers: providers, Default: r.Default,
				Count: r.Count, Local: r.Local, WhenReplicated: r.WhenReplicated}
		}),
		Provides: each(c.Provides, func(p knowledgebase.Port) port {
			return port{Name: p.Name, Listen: p.Listen, Capacity: p.Capacity, Via: p.Via}
		}),
		Variables: each(c.Variables, describeVariable),
	}
}

func describeVariable(v knowledgebase.Variable) variable {
	described := variable{Name: v.Name, Type: string(v.Type), Ask: v.Ask, Help: v.Help, Generated: v.Generate, Choices: v.Choices}
	if v.Type != knowledgebase.Secret {
		described.Default = v.Default
	}
	return described
}

func conflicts(c knowledgebase.Conflicts) []string {
	all := each(c.Packages, func(name string) string { return "the package " + name })
	all = append(all, each(c.Ports, func(name string) string { return "another " + name + " on its machine" })...)
	return append(all, each(c.Global, func(name string) string { return "another " + name + " anywhere" })...)
}
