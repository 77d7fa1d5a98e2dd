package model

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/policy/internal/app"
	"github.com/lipari-deploy/lipari/internal/scenario"
)

// A Pool is a run of workers that nothing tells apart, however many they are.
type Pool struct {
	Worker *scenario.Worker
	// First is the first member of Worker that is in the pool.
	First, Count int
}

// A Worker is one member of a pool.
type Worker struct{ Pool, Index int }

// A Layout is the workers of a scenario, in order, as pools.
type Layout struct {
	Pools     []Pool
	Directory *scenario.Directory

	scenario *scenario.Scenario
	// firsts holds the first pool of each entry of the scenario, and then the number of pools.
	firsts []int
}

// NewLayout gives a pool of its own to each counted worker that is named by itself.
func NewLayout(script *app.Script, s *scenario.Scenario) *Layout {
	l := &Layout{Directory: s.Directory(), scenario: s}
	cuts := map[int][]int{}
	for _, name := range mentions(script, s) {
		if found := l.Directory.Named(name); len(found) == 1 && found[0].Member != scenario.Whole {
			cuts[found[0].Entry] = append(cuts[found[0].Entry], found[0].Member, found[0].Member+1)
		}
	}
	for i := range s.Workers {
		w := &s.Workers[i]
		l.firsts = append(l.firsts, len(l.Pools))
		bounds := slices.Concat(cuts[i], []int{0, w.Size()})
		slices.Sort(bounds)
		bounds = slices.Compact(bounds)
		for j, first := range bounds[:len(bounds)-1] {
			l.Pools = append(l.Pools, Pool{Worker: w, First: first, Count: bounds[j+1] - first})
		}
	}
	l.firsts = append(l.firsts, len(l.Pools))
	return l
}

func mentions(script *app.Script, s *scenario.Scenario) (names []string) {
	for _, t := range script.Tags {
		for _, b := range t.Blocks {
			for _, item := range b.Items {
				names = append(names, item.Name)
			}
		}
	}
	for _, p := range s.Properties {
		p.Condition.Walk(func(c *scenario.Condition) { names = append(names, scenario.Texts(slices.Concat(c.On, c.NotOn))...) })
	}
	for _, r := range s.Initial {
		names = append(names, r.Worker.Text)
	}
	return names
}

// Select returns the pools of an item of a block, in order.
func (l *Layout) Select(item app.Item) []int {
	switch {
	case item.Everyone():
		return between(0, len(l.Pools))
	case item.Set:
		return l.pools(l.Directory.Labelled(item.Name))
	}
	return l.pools(l.Directory.Named(item.Name))
}

// Find returns the pools that a name in a condition stands for.
func (l *Layout) Find(name string) []int { return l.pools(l.Directory.Find(name)) }

func (l *Layout) pools(selections []scenario.Selection) (pools []int) {
	for _, s := range selections {
		first, end := l.firsts[s.Entry], l.firsts[s.Entry+1]
		if s.Member != scenario.Whole {
			offset, _ := slices.BinarySearchFunc(l.Pools[first:end], s.Member, func(p Pool, member int) int { return p.First - member })
			first, end = first+offset, first+offset+1
		}
		pools = append(pools, between(first, end)...)
	}
	return pools
}

func between(first, end int) []int {
	numbers := make([]int, end-first)
	for i := range numbers {
		numbers[i] = first + i
	}
	return numbers
}

// Name returns what the scenario calls a worker.
func (l *Layout) Name(w Worker) string {
	p := l.Pools[w.Pool]
	return p.Worker.Member(p.First + w.Index)
}

// Size is the number of workers.
func (l *Layout) Size() (workers int) {
	for _, p := range l.Pools {
		workers += p.Count
	}
	return workers
}
