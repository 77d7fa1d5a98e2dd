package winery

import (
	"github.com/lipari-deploy/lipari/internal/diag"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

// A table is a map of the document that is being made.
type table struct {
	at    diag.Position
	rows  []*row
	index map[string]*row
}

// A row holds a value or a table.
type row struct {
	key, value model.Value
	table      *table
}

func text(at diag.Position, text string) model.Value {
	return model.Value{At: at, Kind: model.String, Text: text}
}

func list(at diag.Position, items ...model.Value) model.Value {
	return model.Value{At: at, Kind: model.List, Items: items}
}

// pair returns a map with one key.
func pair(at diag.Position, key string, v model.Value) model.Value {
	return model.Value{At: at, Kind: model.Map, Keys: []model.Value{text(at, key)}, Items: []model.Value{v}}
}

func (t *table) row(at diag.Position, key string) *row {
	r := t.index[key]
	if r == nil {
		if t.index == nil {
			t.index = map[string]*row{}
		}
		r = &row{key: text(at, key)}
		t.index[key], t.rows = r, append(t.rows, r)
	}
	return r
}

func (t *table) set(at diag.Position, key string, v model.Value) { t.row(at, key).value = v }

// setText sets a string, unless it is empty.
func (t *table) setText(at diag.Position, key, s string) {
	if s != "" {
		t.set(at, key, text(at, s))
	}
}

// add appends to the list under a key.
func (t *table) add(at diag.Position, key string, v model.Value) {
	r := t.row(at, key)
	r.value = list(at, append(r.value.Items, v)...)
}

// in returns the table at the end of a path, which it makes if need be.
func (t *table) in(at diag.Position, path ...string) *table {
	for _, key := range path {
		r := t.row(at, key)
		if r.table == nil {
			r.table = &table{at: at}
		}
		t = r.table
	}
	return t
}

func (t *table) value() model.Value {
	v := model.Value{At: t.at, Kind: model.Map}
	for _, r := range t.rows {
		item := r.value
		if r.table != nil {
			item = r.table.value()
		}
		v.Keys, v.Items = append(v.Keys, r.key), append(v.Items, item)
	}
	return v
}
