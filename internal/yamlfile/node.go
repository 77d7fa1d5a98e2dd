package yamlfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// A Kind is the shape of a node.
type Kind int

// The kinds of node. Empty is a key that is absent, has no value, or has an unquoted ~ or null.
const (
	Empty Kind = iota
	Scalar
	List
	Map
)

// A Node is one value, with aliases resolved.
type Node struct {
	// At is where it is written; for an absent key, where the map that lacks it is.
	At diag.Position
	// Label is what messages call it: as a rule, its key.
	Label string

	file *File
	raw  *yaml.Node
}

var harmlessTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!merge"}

func (f *File) node(raw *yaml.Node, label string) Node {
	n := Node{At: f.position(raw.Line, raw.Column), Label: label, file: f, raw: raw}
	if raw.Kind == yaml.AliasNode {
		n.raw = raw.Alias
	}
	if n.hasForeignTag() {
		n.Fail(`a value that starts with "!" is read as a tag`, quoteIt)
	}
	return n
}

func (n Node) hasForeignTag() bool {
	return n.raw != nil && n.raw.Style&yaml.TaggedStyle != 0 && !slices.Contains(harmlessTags, n.raw.Tag)
}

func isNull(raw *yaml.Node) bool {
	return raw.Kind == yaml.ScalarNode && raw.Tag == "!!null"
}

// Kind returns the node's shape.
func (n Node) Kind() Kind {
	switch {
	case n.raw == nil || isNull(n.raw):
		return Empty
	case n.raw.Kind == yaml.MappingNode:
		return Map
	case n.raw.Kind == yaml.SequenceNode:
		return List
	}
	return Scalar
}

// Given tells whether there is a value.
func (n Node) Given() bool { return n.Kind() != Empty }

// Written tells whether the node's key is there, with a value or without.
func (n Node) Written() bool { return n.raw != nil }

// Fail records a problem at the node, unless the last one recorded is there too: one slip gets one
// message, however many checks it fails.
func (n Node) Fail(message, suggestion string) {
	if found := n.file.Problems; n.raw != nil && len(found) > 0 && found[len(found)-1].At == n.At {
		return
	}
	n.file.Problems.Add(n.At, message, suggestion)
}

// Require records a problem if there is no value, and tells whether there is one.
func (n Node) Require(suggestion string) bool {
	if !n.Given() {
		n.Fail(n.Label+" is missing", suggestion)
	}
	return n.Given()
}

// Items returns the items of a list. Any other value counts as a list of one.
func (n Node) Items() []Node {
	switch n.Kind() {
	case Empty:
		return nil
	case Scalar, Map:
		return []Node{n}
	}
	items := make([]Node, len(n.raw.Content))
	for i, raw := range n.raw.Content {
		items[i] = n.file.node(raw, "an item of "+strings.TrimPrefix(n.Label, "an item of "))
	}
	return items
}
