// Package toscaprofile words a catalog as TOSCA types: a node type for each component, a capability
// and a relationship type for each port, and a relationship type for each source of events.
package toscaprofile

import (
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// File is the name by which a template imports the profile.
const File = "lipari-profile.yaml"

// The keys of metadata that Lipari reads. docs/tosca.md says what each is for.
const (
	ComponentKey = "lipari.component"
	PortKey      = "lipari.port"
	TargetKey    = "lipari.target"
	StateKey     = "lipari.state"
	CheckKey     = "lipari.check"
	DataKey      = "lipari.data"
	SecretKey    = "lipari.secret"
	GenerateKey  = "lipari.generate"
	TypeKey      = "lipari.type"
	TemplateKey  = "lipari.template"
	EnvKey       = "lipari.env"
)

// The names of the types, and of their parts, that do not depend on the catalog.
const (
	ComponentArtifact = "lipari.artifacts.Component"
	Event             = "lipari.relationships.Event"
	Apart             = "lipari.policies.Apart"
	Together          = "lipari.policies.Together"
	Rule              = "lipari.policies.Rule"
	Survive           = "lipari.policies.Survive"
	Budget            = "lipari.policies.Budget"
	AllowClearText    = "lipari.policies.AllowClearText"
	AutomaticRepair   = "lipari.policies.AutomaticRepair"
	Scheduling        = "lipari.policies.Scheduling"
	Settings          = "lipari.policies.Settings"

	// Alias is the property that names a binding, where a node may have many.
	Alias = "alias"
	// Triggers is the requirement by which a source names what its events call.
	Triggers = "triggers"
	// Operations is the interface that has a component's.
	Operations = "Operations"
)

// camel joins the words of a name, each with a capital.
func camel(name string) string {
	var b strings.Builder
	for word := range strings.SplitSeq(name, "-") {
		if word == "" || word[0] < 'a' {
			b.WriteString("_" + word)
		} else {
			b.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return b.String()
}

// NodeType names the type of a component's nodes.
func NodeType(component string) string { return "lipari.nodes." + camel(component) }

// TargetType names the type of the nodes that stand for a kind of target.
func TargetType(kind string) string {
	return "lipari.targets." + strings.NewReplacer("Aws", "AWS", "Openstack", "OpenStack").Replace(camel(kind))
}

// BindingType names the type of the relationships to a port.
func BindingType(port string) string { return "lipari.relationships.To" + camel(port) }

// EventType names the type of the relationships between a source of events and what they call.
func EventType(source string) string { return "lipari.relationships." + camel(source) + "Event" }

func capabilityType(port string) string { return "lipari.capabilities." + camel(port) }

// RequirementName is the name of a requirement in a node type, where some have a meaning already.
func RequirementName(q *knowledgebase.Requirement) string {
	switch {
	case q.Event:
		return "triggered_by"
	case q.Many:
		return "uses"
	case slices.Contains([]string{"host", "dependency", "uses", "triggered_by", Triggers}, q.Name):
		return "required_" + q.Name
	}
	return q.Name
}

// CapabilityName is the name of a port in a node type.
func CapabilityName(port string) string {
	if slices.Contains([]string{"feature", "scalable", "invocation"}, port) {
		return "provided_" + port
	}
	return port
}

// Ports lists those of a component that a node can require.
func Ports(c *knowledgebase.Component) []*knowledgebase.Port {
	var ports []*knowledgebase.Port
	for i := range c.Provides {
		if c.Provides[i].Adapts == "" {
			ports = append(ports, &c.Provides[i])
		}
	}
	return ports
}

// Values lists what a requirer knows through a port.
func Values(port *knowledgebase.Port) []string {
	var names []string
	for _, v := range port.Accepts {
		names = append(names, v.Name)
	}
	for _, s := range port.Returns {
		names = append(names, s.Name)
	}
	return names
}

// Outputs lists what a component's states give.
func Outputs(c *knowledgebase.Component) []string {
	var names []string
	for _, s := range c.States {
		for _, a := range s.Enter {
			names = slices.Concat(names, a.Outputs, a.SecretOutputs)
		}
	}
	return names
}

// Attributes lists those of a component's node type.
func Attributes(c *knowledgebase.Component) []string {
	names := Outputs(c)
	for _, port := range Ports(c) {
		if names = append(names, Values(port)...); port.Scheme != "" {
			names = append(names, "url")
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ValueType is the TOSCA type of a variable's values.
func ValueType(t knowledgebase.VariableType) string {
	switch t {
	case knowledgebase.Int:
		return "integer"
	case knowledgebase.Float:
		return "float"
	case knowledgebase.Bool:
		return "boolean"
	case knowledgebase.Size:
		return "scalar-unit.size"
	case knowledgebase.List:
		return "list"
	}
	return "string"
}
