package toscamodel

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// The limits of one file, in YAML or XML.
const (
	MaxFileBytes = 16 << 20
	MaxDepth     = 100
	MaxValues    = 1_000_000
)

// ReadYAML reads a document by YAML 1.2's core schema. It finds no calls, and leaves the Text of a
// Boolean as it was typed. The value is Null if the document could not be parsed at all.
func ReadYAML(name string, data []byte) (Value, error) {
	file, err := yamlfile.Parse(name, data, yamlfile.Limits{Bytes: MaxFileBytes, Depth: MaxDepth, Values: MaxValues})
	if err != nil {
		return Value{}, err
	}
	y := yamlReader{name: name}
	v := y.read(file.Tree())
	return v, y.problems.Err()
}

type yamlReader struct {
	name     string
	problems diag.List
}

func (y *yamlReader) read(n *yaml.Node) Value {
	at := diag.Position{File: y.name, Line: n.Line, Column: n.Column}
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	tagged := n.Style&yaml.TaggedStyle != 0
	if tagged && !strings.HasPrefix(n.Tag, "!!") {
		y.problems.Add(at, `a value that starts with "!" is read as a tag`, "put the value in single quotes")
	}
	var v Value
	switch {
	case n.Kind == yaml.MappingNode:
		v = y.readMap(n)
	case n.Kind == yaml.SequenceNode:
		v = Value{Kind: List, Items: make([]Value, len(n.Content))}
		for i, item := range n.Content {
			v.Items[i] = y.read(item)
		}
	case n.Style == 0, tagged && slices.Contains([]string{"!!int", "!!float", "!!bool", "!!null"}, n.Tag):
		if v = plain(n.Value); tagged && n.Tag == "!!float" && v.Kind == Integer {
			v.Kind = Float
		}
	default:
		v = Text(n.Value)
	}
	v.At = at
	return v
}

func (y *yamlReader) readMap(n *yaml.Node) Value {
	size := len(n.Content) / 2
	v := Value{Kind: Map, Keys: make([]Value, 0, size), Items: make([]Value, 0, size)}
	lines := make(map[string]int, size)
	var merged []Value
	for pair := range slices.Chunk(n.Content, 2) {
		key, item := y.read(pair[0]), y.read(pair[1])
		line, repeated := lines[key.Text]
		switch {
		case pair[0].Tag == "!!merge" && item.Kind == List:
			merged = append(merged, item.Items...)
		case pair[0].Tag == "!!merge":
			merged = append(merged, item)
		case repeated && key.Scalar():
			y.problems.Add(key.At, "the key "+diag.Quote(key.Text)+" is repeated", fmt.Sprintf("merge it with the one on line %d", line))
		default:
			lines[key.Text] = key.At.Line
			v.Keys, v.Items = append(v.Keys, key), append(v.Items, item)
		}
	}
	for _, source := range merged {
		if source.Kind != Map {
			y.problems.Add(source.At, `what "<<" merges must be a map`, "")
		}
		for key, item := range source.Entries() {
			if _, overridden := lines[key.Text]; !overridden {
				lines[key.Text] = key.At.Line
				v.Keys, v.Items = append(v.Keys, key), append(v.Items, item)
			}
		}
	}
	return v
}

var (
	decimal  = lazy.Regexp(`^[-+]?[0-9]+$`)
	radix    = lazy.Regexp(`^0(o[0-7]+|x[0-9a-fA-F]+)$`)
	floating = lazy.Regexp(`^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$`)
)

// plain types an unquoted scalar.
func plain(text string) Value {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Value{}
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return Value{Kind: Boolean, Text: text}
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return Value{Kind: Float, Text: text, Number: math.Inf(1)}
	case "-.inf", "-.Inf", "-.INF":
		return Value{Kind: Float, Text: text, Number: math.Inf(-1)}
	case ".nan", ".NaN", ".NAN":
		return Value{Kind: Float, Text: text, Number: math.NaN()}
	}
	v := Text(text)
	switch {
	case !strings.ContainsAny(text[:1], "+-.0123456789"):
	case decimal().MatchString(text):
		v.Kind = Integer
		v.Number, _ = strconv.ParseFloat(text, 64) // Out of range, it gives infinity.
	case radix().MatchString(text):
		if n, err := strconv.ParseUint(text, 0, 64); err == nil {
			v.Kind, v.Number = Integer, float64(n)
		}
	case floating().MatchString(text):
		v.Kind = Float
		v.Number, _ = strconv.ParseFloat(text, 64)
	}
	return v
}
