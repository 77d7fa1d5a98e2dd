package model

import (
	"encoding/binary"
	"slices"

	"github.com/lipari-deploy/lipari/internal/policy/internal/app"
)

// A Row is what one worker holds: the instances of each function, then of each tag, then their
// number and their size in all.
type Row []int

// EmptyRow returns an idle worker.
func (m *Model) EmptyRow() Row { return make(Row, len(m.Functions)+len(m.Tags)+2) }

// Add starts n instances of a function, or ends them if n is negative.
func (m *Model) Add(r Row, function, n int) {
	f := &m.Functions[function]
	r[function] += n
	r[len(m.Functions)+f.Tag] += n
	r[len(r)-2] += n
	r[len(r)-1] += n * f.Size
}

// Tagged is the number of instances that have a tag.
func (m *Model) Tagged(r Row, tag int) int { return r[len(m.Functions)+tag] }

// Instances is the number of instances.
func (m *Model) Instances(r Row) int { return r[len(r)-2] }

// Load is the capacity in use.
func (m *Model) Load(r Row) int { return r[len(r)-1] }

// Valid tells whether a worker of the group, holding r, meets its conditions for a function.
func (m *Model) Valid(g *Group, pool int, r Row, function int) bool {
	after, capacity := m.Load(r)+m.Functions[function].Size, m.Pools[pool].Worker.Capacity
	if after > capacity ||
		g.Limits.Percent.Given && 100*after > g.Limits.Percent.Value*capacity ||
		g.Limits.Instances.Given && m.Instances(r) >= g.Limits.Instances.Value {
		return false
	}
	for _, tag := range g.Block.Needs {
		if m.Tagged(r, tag) == 0 {
			return false
		}
	}
	for _, tag := range g.Block.Avoids {
		if m.Tagged(r, tag) > 0 {
			return false
		}
	}
	return true
}

// An Outage has a bit for each of the Controllers that is down.
type Outage uint64

// Names lists the controllers of an outage.
func (m *Model) Names(down Outage) (names []string) {
	for i, name := range m.Controllers {
		if down>>i&1 == 1 {
			names = append(names, name)
		}
	}
	return names
}

// Admits returns the first group of a function's chain for which the worker is valid, or nil.
func (m *Model) Admits(pool int, r Row, function int, down Outage) *Group {
	f := &m.Functions[function]
	for _, g := range m.offers[pool] {
		if f.Uses(g.Block) && m.Valid(g, pool, r, function) && (down == 0 || !f.cutOff(g.Block, pool, down)) {
			return g
		}
	}
	return nil
}

// cutOff tells whether an outage keeps a block from a pool. A tolerance of "same" also confines
// the blocks of default that follow.
func (f *Function) cutOff(b *Block, pool int, down Outage) bool {
	bars := func(b *Block) bool { return down&b.controller != 0 && !b.zone[pool] }
	return bars(b) || b.Owner != f.Policy && slices.ContainsFunc(f.Chain, func(own *Block) bool {
		return own.Owner == f.Policy && own.Source.Tolerance == app.SameZone && bars(own)
	})
}

// AppendInts adds numbers to a key.
func AppendInts(key []byte, numbers ...int) []byte {
	for _, n := range numbers {
		key = binary.AppendUvarint(key, uint64(n))
	}
	return key
}
