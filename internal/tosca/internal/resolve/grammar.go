package resolve

import (
	"iter"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

// A grammar lists the keys of a construct: in both dialects, in the Simple Profile only, in 2.0 only.
type grammar struct{ both, simple, two []string }

func words(text string) []string { return strings.Fields(text) }

func (g grammar) with(both, simple, two string) grammar {
	return grammar{slices.Concat(g.both, words(both)), slices.Concat(g.simple, words(simple)), slices.Concat(g.two, words(two))}
}

func keys(both, simple, two string) grammar { return grammar{}.with(both, simple, two) }

func (g grammar) allows(u *unit, key string) bool {
	return slices.Contains(g.both, key) || (!u.two || u.xml) && slices.Contains(g.simple, key) || (u.two || u.xml) && slices.Contains(g.two, key)
}

func (g grammar) of(u *unit) []string {
	if u.two {
		return slices.Concat(g.both, g.two)
	}
	return slices.Concat(g.both, g.simple)
}

// A block is a map whose keys are fixed. If what was written is no map, it has no keys.
type block struct {
	value
	// label names the construct for a message, and name is where it starts.
	label string
	name  diag.Position
}

// An item is a value with the name under which it was written.
type item struct {
	value
	key value
}

func (i item) label() string { return diag.Quote(i.key.Text) }

// written tells whether the key is there, with a value or without.
func (i item) written() bool { return i.key.Given() }

func (b block) get(key string) item {
	for i := range b.Keys {
		if b.Keys[i].Text == key {
			return item{b.Items[i], b.Keys[i]}
		}
	}
	return item{value: value{At: b.name}, key: value{At: b.name, Text: key}}
}

// either returns the key of the unit's dialect.
func (u *unit) either(b block, simple, two string) item {
	if u.two {
		return b.get(two)
	}
	return b.get(simple)
}

// block reads a map with fixed keys. No value counts as an empty map.
func (u *unit) block(i item, g grammar) block {
	b := block{value: value{At: i.At, Kind: model.Map}, label: i.label(), name: i.key.At}
	if !i.Given() || !u.expect(i, model.Map) {
		return b
	}
	b.value = i.value
	if !slices.ContainsFunc(i.Keys, func(key value) bool { return !g.allows(u, key.Text) }) {
		return b
	}
	b.Keys, b.Items = nil, nil
	for key, v := range i.Entries() {
		switch {
		case g.allows(u, key.Text):
			b.Keys, b.Items = append(b.Keys, key), append(b.Items, v)
		case slices.Contains(g.simple, key.Text):
			u.problems.Add(key.At, "TOSCA 2.0 has no key "+diag.Quote(key.Text)+" here", renamed(key.Text))
		case slices.Contains(g.two, key.Text):
			u.problems.Add(key.At, "the key "+diag.Quote(key.Text)+" belongs to TOSCA 2.0", renamed(key.Text))
		default:
			u.unknown(key, "unknown key", func() []string { return g.of(u) })
		}
	}
	return b
}

func renamed(key string) string {
	for _, pair := range [][2]string{
		{"topology_template", "service_template"}, {"constraints", "validation"}, {"occurrences", "count_range"},
		{"valid_source_types", "valid_source_node_types"}, {"valid_target_types", "valid_capability_types"},
		{"file", "url"}, {"namespace_prefix", "namespace"},
	} {
		if i := slices.Index(pair[:], key); i >= 0 {
			return "write " + diag.Quote(pair[1-i])
		}
	}
	return ""
}

// expect tells whether there is a value of a kind. A key without a value is a fault only in TOSCA 2.0.
func (u *unit) expect(i item, kind model.Kind) bool {
	switch {
	case i.Kind == kind:
		return true
	case i.Given():
		u.fail(i.At, "%s must be %s, not %s", i.label(), kind.Describe(), i.Kind.Describe())
	case i.written() && u.two:
		u.problems.Add(i.key.At, i.label()+" has no value", "give it "+kind.Describe()+", or remove it")
	}
	return false
}

// require reports a key that is missing or has no value, and tells whether it has one.
func (u *unit) require(b block, key string) (item, bool) {
	i := b.get(key)
	if !i.Given() {
		u.fail(i.key.At, "%s lacks %s", b.label, i.label())
	}
	return i, i.Given()
}

// entries yields the entries of a map whose keys are names.
func (u *unit) entries(i item) iter.Seq[item] {
	return func(yield func(item) bool) {
		if !u.expect(i, model.Map) {
			return
		}
		for key, v := range i.Entries() {
			if u.spend(key.At, 1); u.overspent != nil {
				return
			}
			if !key.Scalar() || key.Text == "" || u.two && key.Kind != model.String {
				u.fail(key.At, "a name in %s must be a string that is not empty", i.label())
			} else if !yield(item{v, key}) {
				return
			}
		}
	}
}

// section is entries for a map that TOSCA 2.0 does not allow to be empty.
func (u *unit) section(i item) iter.Seq[item] {
	if u.two && i.Kind == model.Map && len(i.Keys) == 0 {
		u.problems.Add(i.At, i.label()+" is empty", "remove it")
	}
	return u.entries(i)
}

// items yields the items of a list, each under the list's name.
func (u *unit) items(i item) iter.Seq[item] {
	return func(yield func(item) bool) {
		if !u.expect(i, model.List) {
			return
		}
		for _, v := range i.Items {
			key := i.key
			key.At = v.At
			if u.spend(v.At, 1); u.overspent != nil || !yield(item{v, key}) {
				return
			}
		}
	}
}

// oneOrMore is items, but takes a single value for a list of one.
func (u *unit) oneOrMore(i item) iter.Seq[item] {
	if i.Given() && i.Kind != model.List {
		i.value = value{At: i.At, Kind: model.List, Items: []value{i.value}}
	}
	return u.items(i)
}

// sequence yields the entries of a list of maps that have one key each.
func (u *unit) sequence(i item) iter.Seq[item] {
	return func(yield func(item) bool) {
		for element := range u.items(i) {
			if element.Kind != model.Map || len(element.Keys) != 1 {
				u.problems.Add(element.At, "an item of "+i.label()+" must be a map with one key, its name", "indent what belongs to it under the name")
				continue
			}
			for entry := range u.entries(element) {
				if !yield(entry) {
					return
				}
			}
		}
	}
}

// text reads a string, or returns "". The Simple Profile takes any scalar for one.
func (u *unit) text(i item) string {
	if i.Scalar() && !u.two || u.expect(i, model.String) {
		return i.Text
	}
	return ""
}

func (u *unit) texts(i item) (list []string) {
	for element := range u.items(i) {
		list = append(list, u.text(element))
	}
	return list
}

func (u *unit) oneOf(i item, choices ...string) string {
	text := u.text(i)
	if text != "" && !slices.Contains(choices, text) {
		u.unknown(i.value, i.label()+" cannot be", func() []string { return choices })
		return ""
	}
	return text
}

// typed reads a value of a primitive type, or returns Null.
func (u *unit) typed(i item, primitive string) value {
	if !i.Given() {
		u.expect(i, model.String)
		return i.value
	}
	return u.checker.Conform(u.value(i.value), u.primitive(primitive).schema, i.label(), u.strictness())
}

func (u *unit) flag(i item, otherwise bool) bool {
	if v := u.typed(i, "boolean"); v.Kind == model.Boolean {
		return v.True()
	}
	return otherwise
}

// count reads a number of things, which a function may give.
func (u *unit) count(i item) value {
	v := u.typed(i, "integer")
	if v.Number < 0 {
		u.fail(v.At, "%s cannot be negative", i.label())
	}
	return v
}

// occurrences reads a range, or the single number that stands for one in the Simple Profile.
func (u *unit) occurrences(i item, otherwise model.Range) model.Range {
	if !i.Given() {
		u.expect(i, model.List)
		return otherwise
	}
	ends := i.Items
	if i.Kind == model.Integer && !u.two {
		ends = []value{i.value, i.value}
	}
	whole := func(v value) bool { return v.Kind == model.Integer && v.Number >= 0 && v.Number < 1<<31 }
	switch {
	case i.Kind == model.Map || len(ends) != 2 || !whole(ends[0]):
	case ends[1].Text == "UNBOUNDED":
		return model.Range{Min: int(ends[0].Number), Max: model.Unbounded}
	case whole(ends[1]) && ends[0].Number <= ends[1].Number:
		return model.Range{Min: int(ends[0].Number), Max: int(ends[1].Number)}
	}
	u.fail(i.At, "%s must be a range such as [0, 2] or [1, UNBOUNDED]", i.label())
	return otherwise
}

func (u *unit) metadata(i item) map[string]string {
	var metadata map[string]string
	for entry := range u.entries(i) {
		if u.two && !entry.Given() {
			u.problems.Add(entry.key.At, entry.label()+" has no value", "give it one, or remove it")
		}
		if metadata == nil {
			metadata = map[string]string{}
		}
		metadata[entry.key.Text] = entry.String()
	}
	return metadata
}

// longForm turns a value that is not a map into a map that has it under a key.
func longForm(i item, key string) item {
	if i.Given() && i.Kind != model.Map {
		i.value = value{At: i.At, Kind: model.Map, Keys: []value{{At: i.At, Kind: model.String, Text: key}}, Items: []value{i.value}}
	}
	return i
}

func text(at diag.Position, text string) value { return value{At: at, Kind: model.String, Text: text} }
