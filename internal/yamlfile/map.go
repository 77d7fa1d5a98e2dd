package yamlfile

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// An Entry is one key of a map, with its value.
type Entry struct {
	// Name is the key in lower case.
	Name       string
	Key, Value Node
}

// Entries returns the entries of a map in order, after those that it merges in with "<<" and does
// not override. Keys that differ only in case count as repeated.
func (n Node) Entries() []Entry {
	if n.Kind() != Map {
		n.failAsMap()
		return nil
	}
	var own []Entry
	var merged []Node
	lines := map[string]int{}
	for pair := range slices.Chunk(n.raw.Content, 2) {
		key := n.file.node(pair[0], "a key")
		if key.raw.Tag == "!!merge" {
			merged = append(merged, n.file.node(pair[1], `what "<<" merges`).Items()...)
			continue
		}
		name := key.keyName()
		if line, repeated := lines[name]; repeated {
			key.Fail(fmt.Sprintf("the key %s is repeated", diag.Quote(name)), fmt.Sprintf("merge it with the one on line %d", line))
		} else if name != "" {
			lines[name] = key.At.Line
			own = append(own, Entry{Name: name, Key: key, Value: n.file.node(pair[1], diag.Quote(name))})
		}
	}
	var entries []Entry
	for _, source := range merged {
		for _, entry := range source.Entries() {
			if _, overridden := lines[entry.Name]; !overridden {
				lines[entry.Name] = entry.Key.At.Line
				entries = append(entries, entry)
			}
		}
	}
	return append(entries, own...)
}

func (n Node) failAsMap() {
	switch {
	case n.Kind() == List:
		n.Fail(n.Label+" must hold keys and values, not a list", `write "key: value" without a dash or square brackets`)
	case n.Kind() == Scalar && n.checkSpelling():
		n.Fail(n.Label+" must hold keys and values", spaceIt)
	}
}

// keyName returns "" for a key that cannot be one.
func (n Node) keyName() string {
	if n.raw.Kind != yaml.ScalarNode {
		n.Fail("a key must be a name", "if this is part of a value, "+quoteIt)
		return ""
	}
	name := strings.ToLower(strings.TrimSpace(n.raw.Value))
	switch {
	case !n.checkSpelling():
	case name == "":
		n.Fail("this key is empty", "name it or remove it")
	case n.raw.Style == 0 && strings.ContainsAny(name, ":="):
		n.Fail("this is not a key and a value", spaceIt)
	default:
		return name
	}
	return ""
}

// Keys returns the keys that a map itself has, in lower case, and records no problem.
func (n Node) Keys() []string {
	if n.Kind() != Map {
		return nil
	}
	var keys []string
	for pair := range slices.Chunk(n.raw.Content, 2) {
		keys = append(keys, strings.ToLower(pair[0].Value))
	}
	return keys
}

// Fields is a map whose keys are fixed.
type Fields struct {
	parent Node
	values map[string]Node
}

// Fields reads a map that may have only the known keys, in which "-" may stand for "_". A key that
// starts with "x-" is skipped, so that a file has somewhere to keep its anchors.
func (n Node) Fields(known ...string) Fields {
	fields := Fields{parent: n, values: map[string]Node{}}
	for _, entry := range n.Entries() {
		name := strings.ReplaceAll(entry.Name, "-", "_")
		_, repeated := fields.values[name]
		switch {
		case repeated:
			entry.Key.Fail(fmt.Sprintf("the key %q is repeated", name), "keep one")
		case slices.Contains(known, name):
			fields.values[name] = entry.Value
		case !strings.HasPrefix(entry.Name, "x-"):
			entry.Key.Fail("unknown key "+diag.Quote(entry.Name), diag.Suggest(name, known))
		}
	}
	return fields
}

// Get returns the value of a key, which is Empty if the key is absent.
func (f Fields) Get(key string) Node {
	if value, ok := f.values[key]; ok {
		return value
	}
	return Node{At: f.parent.At, Label: `"` + key + `"`, file: f.parent.file}
}
