// Package toscamodel is a TOSCA service template once it has been read: imports followed,
// inheritance flattened, defaults filled in and names resolved. Every dialect gives the same model.
// Lists keep the order in which things were written, and everything has its position.
package toscamodel

import (
	"slices"
	"strings"
	"sync"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// A Template is a service template. A file that only defines types gives one without nodes.
type Template struct {
	At diag.Position
	// Name is the template_name in its metadata, or else its file's name without the ending.
	Name, Description string
	// Dialect is its tosca_definitions_version, or XML.
	Dialect   string
	Metadata  map[string]string
	Inputs    []*Property
	Outputs   []*Property
	Nodes     []*Node
	Groups    []*Group
	Policies  []*Policy
	Workflows []*Workflow
	// Unused holds the relationship templates that no requirement names. They join nothing.
	Unused []*Relationship
	// Unmodelled lists what is valid and was checked but has no place in this model, such as
	// substitution mappings. Whoever deploys the template must name these, not drop them.
	Unmodelled []Feature
	// Warnings are faults that leave the template valid, such as an artifact's missing file.
	Warnings diag.List

	indexed sync.Once
	nodes   map[string]*Node
	inputs  map[string]*Property
}

// Node returns the node of that name, or nil.
func (t *Template) Node(name string) *Node {
	t.indexed.Do(t.index)
	return t.nodes[name]
}

// Input returns the input of that name, or nil.
func (t *Template) Input(name string) *Property {
	t.indexed.Do(t.index)
	return t.inputs[name]
}

func (t *Template) index() {
	t.nodes, t.inputs = make(map[string]*Node, len(t.Nodes)), make(map[string]*Property, len(t.Inputs))
	for _, n := range t.Nodes {
		t.nodes[n.Name] = n
	}
	for _, p := range t.Inputs {
		t.inputs[p.Name] = p
	}
}

// XML is the Dialect of TOSCA 1.0 in XML.
const XML = "tosca_xml_1_0"

// A Feature is a part of a template, named for a message: "substitution mappings".
type Feature struct {
	At   diag.Position
	What string
}

// A Type is a type of node, relationship, capability, interface, artifact, group, policy or data.
// What it defines has been copied into the things that have it.
type Type struct {
	At diag.Position
	// Name is the name under which it was defined, without the prefix of any import. A normative
	// type has its full name, such as tosca.nodes.Compute, however it was written. In XML it is the
	// local name, and Namespace holds the rest.
	Name, Namespace string
	Description     string
	Metadata        map[string]string
	Parent          *Type
}

// Is tells whether the type has that Name or derives from one that has. A nil type is nothing.
func (t *Type) Is(name string) bool {
	for ; t != nil; t = t.Parent {
		if t.Name == name {
			return true
		}
	}
	return false
}

// DerivesFrom tells whether the type is other or derives from it. Many archives carry their own
// copies of the normative types, and a copy counts as the type itself.
func (t *Type) DerivesFrom(other *Type) bool {
	if other != nil && strings.HasPrefix(other.Name, "tosca.") {
		return t.Is(other.Name)
	}
	for ; t != nil; t = t.Parent {
		if t == other {
			return true
		}
	}
	return false
}

// An Entity is what nodes, capabilities, relationships, artifacts, groups and policies share.
type Entity struct {
	At                diag.Position
	Name, Description string
	// Type is nil only for a relationship or an artifact whose type is given nowhere.
	Type     *Type
	Metadata map[string]string
	// Properties and Attributes hold all that the type defines, with a value or without.
	// Elements that the template did not assign are shared between entities: do not change them.
	Properties, Attributes Properties
}

// A Node is a node template.
type Node struct {
	Entity
	// Directives are such as "select" and "substitute".
	Directives []string
	// Count is how many there are to be, or Null if the template does not say.
	Count Value
	// Filter is nil unless the node stands for one that is to be selected.
	Filter *Filter
	// Capabilities holds all that the type defines.
	Capabilities []*Capability
	// Requirements holds those that the template assigns, in order, and then those that only the
	// type defines and that must be met at least once, which are Implied.
	Requirements []*Requirement
	// Unassigned names the optional requirements that the type defines and the template leaves out.
	Unassigned []string
	Interfaces Interfaces
	Artifacts  []*Artifact
}

// Abstract tells whether the node stands for one that is to be selected or substituted.
func (n *Node) Abstract() bool {
	return n.Filter != nil || slices.ContainsFunc(n.Directives, func(d string) bool {
		return strings.HasPrefix(d, "select") || strings.HasPrefix(d, "substitut")
	})
}

// Capability returns the capability of that name, or nil.
func (n *Node) Capability(name string) *Capability {
	return first(n.Capabilities, func(c *Capability) bool { return c.Name == name })
}

// Offer returns the first capability that has the name, if one is given, and the type, if one is.
func (n *Node) Offer(name string, t *Type) *Capability {
	return first(n.Capabilities, func(c *Capability) bool {
		return (name == "" || c.Name == name) && (t == nil || c.Type.DerivesFrom(t))
	})
}

// Requirement returns the first requirement of that name, or nil.
func (n *Node) Requirement(name string) *Requirement {
	return first(n.Requirements, func(r *Requirement) bool { return r.Name == name })
}

// Artifact returns the artifact of that name, or nil.
func (n *Node) Artifact(name string) *Artifact {
	return first(n.Artifacts, func(a *Artifact) bool { return a.Name == name })
}

// Host returns the node that this one is hosted on, or nil if there is none or it is left open.
func (n *Node) Host() *Node {
	for _, r := range n.Requirements {
		if r.Target != nil && r.Hosts() {
			return r.Target
		}
	}
	return nil
}

// A Capability is something that a node offers.
type Capability struct {
	Entity
	Occurrences Range
	// Sources lists the types of node that may use it. Any may if it is empty.
	Sources []*Type
}

// Admits tells whether a node may use the capability.
func (c *Capability) Admits(source *Node) bool {
	return len(c.Sources) == 0 || slices.ContainsFunc(c.Sources, source.Type.DerivesFrom)
}

// A Range is a number of occurrences.
type Range struct{ Min, Max int }

// Unbounded is the Max of a range with no upper end.
const Unbounded = int(^uint(0) >> 1)

// A Requirement is a node's need of a capability.
type Requirement struct {
	At   diag.Position
	Name string
	// Target is the node that meets it, and Capability the one of Target's that does (nil if an
	// untyped requirement names none). Both are nil if it is left open.
	Target     *Node
	Capability *Capability
	// NodeType, CapabilityType, CapabilityName and Filter say what may meet it. Each may be absent.
	NodeType, CapabilityType *Type
	CapabilityName           string
	Filter                   *Filter
	// Occurrences is how often the type lets it be met.
	Occurrences Range
	// Count is how many targets this assignment asks for, or Null for one.
	Count Value
	// Optional means that it may stay unmet, and Implied that the template does not mention it.
	Optional, Implied bool
	// Relationship is never nil, and belongs to this requirement alone.
	Relationship *Relationship
}

// Hosts tells whether the requirement is for the node's host.
func (r *Requirement) Hosts() bool {
	if t := r.Relationship.Type; t.Is("tosca.relationships.HostedOn") || t.Is("HostedOn") {
		return true
	}
	return r.Name == "host"
}

// A Relationship joins the Source of a requirement to its target. It has a Name only if it comes
// from a relationship template.
type Relationship struct {
	Entity
	Source      *Node
	Requirement *Requirement
	Interfaces  Interfaces
}

// A Filter narrows down the nodes that may be chosen. All of its conditions must hold.
type Filter struct {
	At         diag.Position
	Conditions []Condition
}

// A Condition constrains one property of a node or, if Capability is set, of its capability of that
// name or type. For the operator Expression, Capability and Property are empty.
type Condition struct {
	Capability, Property string
	Constraint
}

// A Group is a named set of nodes.
type Group struct {
	Entity
	Members    []*Node
	Interfaces Interfaces
}

// A Policy applies to nodes and to groups.
type Policy struct {
	Entity
	Nodes    []*Node
	Groups   []*Group
	Triggers []*Trigger
}

// A Trigger runs activities when an event happens and its condition, kept as written, holds.
type Trigger struct {
	At          diag.Position
	Name, Event string
	Condition   Value
	Activities  []Activity
}

func first[T any](list []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return list[i]
	}
	return nil
}
