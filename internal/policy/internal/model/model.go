// Package model gives a script its meaning in a scenario: which worker may take which function.
package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/policy/internal/app"
	"github.com/lipari-deploy/lipari/internal/scenario"
)

// A Model is a script and a scenario with all names resolved.
type Model struct {
	Script   *app.Script
	Scenario *scenario.Scenario
	Defaults app.Defaults
	*Layout

	Functions []Function
	// Tags are those of the functions, then those that only affinity rules name.
	Tags []string
	// Blocks and Groups are in the order of their IDs, in which default comes last.
	Blocks []*Block
	Groups []*Group
	// Controllers are those on which a block depends.
	Controllers []string

	// offers holds, for each pool, the groups that it is in.
	offers [][]*Group
	starts []Row
	// Kinds numbers the pools, so that those whose workers can do the same share a number.
	Kinds []int
}

// A Function is scheduled by the blocks of its Chain.
type Function struct {
	Name      string
	Tag, Size int
	// Policy is the tag whose blocks come first: its own, or default. It may be nil.
	Policy    *app.Tag
	Chain     []*Block
	fallsBack bool
}

// Uses tells whether a block is in the function's chain.
func (f *Function) Uses(b *Block) bool {
	return b.Owner == f.Policy || f.fallsBack && b.Owner.Name == app.Default
}

// A Block is a block of the script.
type Block struct {
	ID, Index int
	Owner     *app.Tag
	Source    *app.Block
	// Ranked says that it goes before the later blocks of its tag, and Ordered that its groups are
	// tried in order.
	Ranked, Ordered bool
	Needs, Avoids   []int
	Groups          []*Group

	controller Outage
	// zone marks the pools that the block keeps while its controller is down.
	zone []bool
}

// Name is TAG[INDEX].
func (b *Block) Name() string { return app.BlockName(b.Owner.Name, b.Index) }

// Precedes tells whether, in a chain that has both, the other block waits until this one has no
// valid worker.
func (b *Block) Precedes(other *Block) bool {
	return b.ID < other.ID && (b.Ranked || b.Owner != other.Owner)
}

// A Group is the workers of one item of a block.
type Group struct {
	ID, Index int
	Block     *Block
	// Ordered says that its first valid worker is taken.
	Ordered bool
	Limits  app.Limits
	Pools   []int
}

// New resolves a script against a scenario.
func New(script *app.Script, s *scenario.Scenario, d app.Defaults) *Model {
	return NewLayout(script, s).Model(script, d)
}

// Model resolves a script that names no single member of a counted worker but those that the
// layout was made for.
func (l *Layout) Model(script *app.Script, d app.Defaults) *Model {
	s := l.scenario
	m := &Model{Script: script, Scenario: s, Defaults: d, Layout: l, Tags: s.Tags(), offers: make([][]*Group, len(l.Pools))}
	blocks := map[*app.Tag][]*Block{}
	fallback := script.Tag(app.Default)
	for i := range script.Tags {
		if t := &script.Tags[i]; t != fallback {
			blocks[t] = m.addBlocks(t)
		}
	}
	if fallback != nil {
		blocks[fallback] = m.addBlocks(fallback)
	}
	for _, source := range s.Functions {
		f := Function{Name: source.Name, Tag: m.tag(source.Tag), Size: source.Size, Policy: cmp.Or(script.Tag(source.Tag), fallback)}
		f.Chain = blocks[f.Policy]
		if f.fallsBack = f.Policy != nil && f.Policy.FallsBack(d); f.fallsBack {
			f.Chain = slices.Concat(f.Chain, blocks[fallback])
		}
		m.Functions = append(m.Functions, f)
	}
	m.addStarts()
	m.addKinds()
	return m
}

func intern(names *[]string, name string) int {
	if i := slices.Index(*names, name); i >= 0 {
		return i
	}
	*names = append(*names, name)
	return len(*names) - 1
}

func (m *Model) tag(name string) int { return intern(&m.Tags, name) }

// Function returns the number of a function of the scenario.
func (m *Model) Function(name string) int {
	return slices.IndexFunc(m.Functions, func(f Function) bool { return f.Name == name })
}

func (m *Model) addBlocks(t *app.Tag) []*Block {
	var blocks []*Block
	for i := range t.Blocks {
		source := &t.Blocks[i]
		strategy := cmp.Or(source.Strategy, m.Defaults.Strategy)
		b := &Block{
			ID: len(m.Blocks), Index: i, Owner: t, Source: source,
			Ranked: cmp.Or(t.Strategy, app.BestFirst) == app.BestFirst, Ordered: strategy == app.BestFirst,
		}
		for _, rule := range source.Affinity {
			if rule.Avoid {
				b.Avoids = append(b.Avoids, m.tag(rule.Tag))
			} else {
				b.Needs = append(b.Needs, m.tag(rule.Tag))
			}
		}
		for j, item := range source.Items {
			g := &Group{
				ID: len(m.Groups), Index: j, Block: b, Pools: m.Select(item),
				Ordered: cmp.Or(item.Strategy, strategy) == app.BestFirst, Limits: item.Limits.Over(source.Limits),
			}
			for _, pool := range g.Pools {
				m.offers[pool] = append(m.offers[pool], g)
			}
			b.Groups, m.Groups = append(b.Groups, g), append(m.Groups, g)
		}
		m.addController(b)
		blocks, m.Blocks = append(blocks, b), append(m.Blocks, b)
	}
	return blocks
}

func (m *Model) addController(b *Block) {
	if !b.Source.Fragile() {
		return
	}
	b.controller, b.zone = 1<<intern(&m.Controllers, b.Source.Controller), make([]bool, len(m.Pools))
	for _, c := range m.Scenario.Controllers {
		if c.Name == b.Source.Controller && b.Source.Tolerance == app.SameZone {
			for _, pool := range m.Select(app.Item{Name: c.Zone, Set: true}) {
				b.zone[pool] = true
			}
		}
	}
}

func (m *Model) addStarts() {
	empty := m.EmptyRow()
	m.starts = slices.Repeat([]Row{empty}, len(m.Pools))
	for _, r := range m.Scenario.Initial {
		for _, pool := range m.Find(r.Worker.Text) {
			m.starts[pool] = slices.Clone(m.starts[pool])
			m.Add(m.starts[pool], m.Function(r.Function.Text), r.Count)
		}
	}
}

func (m *Model) addKinds() {
	numbers := map[string]int{}
	fragile := slices.DeleteFunc(slices.Clone(m.Blocks), func(b *Block) bool { return b.zone == nil })
	var key []byte
	for pool, p := range m.Pools {
		key = AppendInts(key[:0], p.Worker.Capacity, len(m.offers[pool]))
		for _, g := range m.offers[pool] {
			key = AppendInts(key, g.Block.ID, threshold(g.Limits.Percent), threshold(g.Limits.Instances))
		}
		if m.Load(m.starts[pool]) > 0 {
			key = AppendInts(key, m.starts[pool]...)
		}
		for _, b := range fragile {
			key = fmt.Append(key, b.zone[pool])
		}
		if _, known := numbers[string(key)]; !known {
			numbers[string(key)] = len(numbers)
		}
		m.Kinds = append(m.Kinds, numbers[string(key)])
	}
}

func threshold(l app.Limit) int {
	if l.Given {
		return l.Value + 1
	}
	return 0
}

// Offers returns the groups that a pool is in, in the order in which a chain tries them.
func (m *Model) Offers(pool int) []*Group { return m.offers[pool] }

// Start returns what each worker of a pool holds at first. The row must not be changed.
func (m *Model) Start(pool int) Row { return m.starts[pool] }
