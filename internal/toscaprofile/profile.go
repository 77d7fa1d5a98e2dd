package toscaprofile

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// fixed holds the types that are the same for every catalog, in sections with a blank line between.
//
//go:embed fixed.yaml
var fixed string

// Text returns the profile for some components, as a TOSCA 1.3 file.
func Text(components []*knowledgebase.Component) []byte {
	p := &profile{sections: map[string]*strings.Builder{}, eventPorts: map[string]bool{}}
	var order []string
	for section := range strings.SplitSeq(fixed, "\n\n") {
		name, body, _ := strings.Cut(strings.TrimSpace(section)+"\n", ":\n")
		order, p.sections[name] = append(order, name), &strings.Builder{}
		p.sections[name].WriteString(body)
	}
	p.addTargets()
	p.addPorts(components)
	for _, c := range components {
		p.addComponent(c)
	}
	text := "tosca_definitions_version: tosca_simple_yaml_1_3\ndescription: The types of Lipari's components and targets.\n"
	for _, name := range order {
		if p.sections[name].Len() > 0 {
			text += "\n" + name + ":\n" + p.sections[name].String()
		}
	}
	return []byte(text)
}

type profile struct {
	sections map[string]*strings.Builder
	// current is the section that is being added to.
	current    *strings.Builder
	eventPorts map[string]bool
}

func (p *profile) define(section, name, parent, description string) {
	p.current = p.sections[section]
	p.line(1, "%s:", name)
	p.line(2, "derived_from: %s", parent)
	if description != "" {
		p.line(2, "description: %s", yamlfile.Quote(description))
	}
}

func (p *profile) line(depth int, format string, args ...any) {
	fmt.Fprintf(p.current, strings.Repeat("  ", depth)+format+"\n", args...)
}

// block writes a key with its lines, unless there are none.
func (p *profile) block(key string, lines []string) {
	if len(lines) > 0 {
		p.line(2, "%s:", key)
	}
	for _, line := range lines {
		p.line(3, "%s", line)
	}
}

// ListSettings are the settings of a target that are lists of text.
var ListSettings = []string{"subnets", "admin_from"}

func (p *profile) addTargets() {
	for _, kind := range design.TargetKinds() {
		p.define("node_types", TargetType(kind), "lipari.Target", "")
		p.line(2, "metadata: {%s: %s}", TargetKey, kind)
		keys := design.CloudSettings(kind)
		switch {
		case kind == "local":
			keys = []string{"mirror", "transport"}
		case kind == "hosts":
			p.block("properties", []string{"hosts: {type: list, entry_schema: lipari.datatypes.Host}"})
		case len(keys) > 0:
			keys = append(keys, "transport")
		}
		var variables []knowledgebase.Variable
		for _, key := range keys {
			v := knowledgebase.Variable{Name: key}
			if slices.Contains(ListSettings, key) {
				v.Type = knowledgebase.List
			} else if key == "burstable" {
				v.Type = knowledgebase.Bool
			}
			variables = append(variables, v)
		}
		p.block("properties", properties(variables))
	}
}

// properties leaves every value optional and without a default, since the component has the last word.
func properties(variables []knowledgebase.Variable) []string {
	var lines []string
	for _, v := range variables {
		line := fmt.Sprintf("%s: {type: %s, required: false", yamlfile.Quote(v.Name), ValueType(v.Type))
		if v.Type == knowledgebase.List {
			line += ", entry_schema: string"
		} else if len(v.Choices) > 0 && ValueType(v.Type) == "string" {
			line += fmt.Sprintf(", constraints: [{valid_values: [%s]}]", strings.Join(quoted(v.Choices), ", "))
		}
		if help := cmp.Or(v.Help, v.Ask); help != "" {
			line += ", description: " + Quote(help)
		}
		lines = append(lines, line+"}")
	}
	return lines
}

var word, keyword = lazy.Regexp(`^[A-Za-z][\w-]*$`), lazy.Regexp(`^(?i:true|false|null|yes|no|on|off|y|n|nan|inf|infinity)$`)

// Quote writes text so that YAML takes it for a string.
func Quote(text string) string {
	if written := yamlfile.Quote(text); written != text || word().MatchString(text) && !keyword().MatchString(text) {
		return written
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

func quoted(texts []string) []string {
	var all []string
	for _, text := range texts {
		all = append(all, Quote(text))
	}
	return all
}

// Accepted lists what a relationship to a port can carry, whichever of the components provides it.
// Where they differ about a value, it may be any text.
func Accepted(components []*knowledgebase.Component, port string) []knowledgebase.Variable {
	var accepted []knowledgebase.Variable
	for _, c := range components {
		if c.Port(port) == nil {
			continue
		}
		for _, v := range c.Port(port).Accepts {
			switch at := slices.IndexFunc(accepted, func(other knowledgebase.Variable) bool { return other.Name == v.Name }); {
			case at < 0:
				accepted = append(accepted, v)
			case ValueType(accepted[at].Type) != ValueType(v.Type):
				accepted[at] = knowledgebase.Variable{Name: v.Name}
			case !slices.Equal(accepted[at].Choices, v.Choices):
				accepted[at].Choices, accepted[at].Help = nil, ""
			}
		}
	}
	return accepted
}

func (p *profile) addPorts(components []*knowledgebase.Component) {
	var ports []string
	for _, c := range components {
		for _, port := range c.Provides {
			ports = append(ports, port.Name)
		}
		for _, q := range c.Requires {
			ports, p.eventPorts[q.Port] = append(ports, q.Port), p.eventPorts[q.Port] || q.Event
		}
	}
	slices.Sort(ports)
	for _, port := range slices.Compact(ports) {
		p.define("capability_types", capabilityType(port), "tosca.capabilities.Endpoint", "")
		p.line(2, "metadata: {%s: %s}", PortKey, Quote(port))
		if !p.eventPorts[port] {
			p.define("relationship_types", BindingType(port), "lipari.relationships.Binding", "")
			p.line(2, "valid_target_types: [%s]", capabilityType(port))
			p.block("properties", properties(Accepted(components, port)))
		}
	}
}

func (p *profile) addComponent(c *knowledgebase.Component) {
	var capabilities, requirements, attributes []string
	require := func(name, capability, relationship, most string) {
		requirements = append(requirements, fmt.Sprintf("- %s: {capability: %s, relationship: %s, occurrences: [0, %s]}", yamlfile.Quote(name), capability, relationship, most))
	}
	if c.Managed == "" {
		capabilities = append(capabilities, "scalable: {type: tosca.capabilities.Scalable}")
	}
	for _, port := range Ports(c) {
		capabilities = append(capabilities, fmt.Sprintf("%s: {type: %s}", yamlfile.Quote(CapabilityName(port.Name)), capabilityType(port.Name)))
		if p.eventPorts[port.Name] {
			p.define("relationship_types", EventType(c.Name), Event, "")
			p.line(2, "valid_target_types: [lipari.Invocation, %s]", capabilityType(port.Name))
			p.block("properties", properties(port.Accepts))
			require(Triggers, "lipari.Invocation", EventType(c.Name), "UNBOUNDED")
		}
	}
	for i := range c.Requires {
		switch q := &c.Requires[i]; {
		case c.Port(q.Port) != nil && c.Port(q.Port).Adapts == q.Name:
		case q.Event:
			capabilities = append(capabilities, "invocation: {type: lipari.Invocation}")
			require(RequirementName(q), capabilityType(q.Port), Event, "UNBOUNDED")
		case q.Many:
			require(RequirementName(q), capabilityType(q.Port), BindingType(q.Port), "UNBOUNDED")
		default:
			require(RequirementName(q), capabilityType(q.Port), BindingType(q.Port), "1")
		}
	}
	for _, name := range Attributes(c) {
		if v := c.Variable(name); name != "state" && (v == nil || ValueType(v.Type) == "string") {
			attributes = append(attributes, yamlfile.Quote(name)+": {type: string}")
		}
	}
	interfaces := p.addOperations(c)
	p.define("node_types", NodeType(c.Name), "lipari.Service", cmp.Or(c.Summary, c.Title))
	p.line(2, "metadata: {%s: %s}", ComponentKey, Quote(c.Name))
	p.block("properties", properties(c.Variables))
	p.block("attributes", attributes)
	p.block("capabilities", capabilities)
	p.block("requirements", requirements)
	p.block("interfaces", interfaces)
}

func (p *profile) addOperations(c *knowledgebase.Component) (interfaces []string) {
	var operations []string
	for _, o := range c.Operations {
		operations = append(operations, fmt.Sprintf("%s: {description: %s}", yamlfile.Quote(o.Name), Quote(o.Summary)))
	}
	if len(operations) == 0 {
		return nil
	}
	name := "lipari.interfaces." + camel(c.Name)
	p.define("interface_types", name, "tosca.interfaces.Root", "")
	p.block("operations", operations)
	return []string{fmt.Sprintf("%s: {type: %s}", Operations, name)}
}
