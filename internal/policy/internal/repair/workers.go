package repair

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/policy/internal/app"
	"github.com/lipari-deploy/lipari/internal/policy/internal/model"
	"github.com/lipari-deploy/lipari/internal/policy/internal/tell"
)

const (
	// maxOptions bounds the workers or labels that are tried for one block.
	maxOptions = 8
	// maxNames bounds the names that replace a set.
	maxNames = 50
)

func poolsOf(b *model.Block) []int {
	var pools []int
	for _, g := range b.Groups {
		pools = append(pools, g.Pools...)
	}
	slices.Sort(pools)
	return slices.Compact(pools)
}

func has(pools []int, pool int) bool {
	_, found := slices.BinarySearch(pools, pool)
	return found
}

// narrow offers forms of a block that lack a pool: without it alone, without all that the
// condition is about, with one label only, or with one worker only.
func (e *editor) narrow(f *model.Function, b *model.Block, pool int) {
	e.keep(f, b, func(p int) bool { return p != pool })
	e.keep(f, b, func(p int) bool { return e.m.Kinds[p] != e.m.Kinds[pool] })
	for _, a := range e.atoms {
		if a.Pools != nil && a.Pools[pool] {
			e.keep(f, b, func(p int) bool { return !a.Pools[p] })
		}
	}
	labels := slices.DeleteFunc(e.m.Directory.Labels(), func(l string) bool { return slices.Contains(e.m.Pools[pool].Worker.Labels, l) })
	for _, label := range labels[:min(len(labels), maxOptions)] {
		e.keep(f, b, func(p int) bool { return slices.Contains(e.m.Pools[p].Worker.Labels, label) })
	}
	pools := poolsOf(b)
	if slices.ContainsFunc(e.atoms, func(a *model.Atom) bool { return a.Min > 1 }) && (len(pools) > 1 || e.m.Pools[pool].Count > 1) {
		for _, p := range pools[:min(len(pools), maxOptions)] {
			after := *b.Source
			after.Items = []app.Item{{Name: e.m.Name(model.Worker{Pool: p})}}
			e.change(f, b, after, overturns, "keep only "+after.Items[0].Name)
		}
	}
}

func (e *editor) keep(f *model.Function, b *model.Block, wanted func(pool int) bool) {
	after := *b.Source
	after.Items = nil
	var kept []string
	narrower := false
	for i, item := range b.Source.Items {
		pools := slices.DeleteFunc(slices.Clone(b.Groups[i].Pools), func(p int) bool { return !wanted(p) })
		items := []app.Item{item}
		if len(pools) < len(b.Groups[i].Pools) {
			if items, narrower = e.items(pools, item), true; items == nil && len(pools) > 0 {
				return
			}
		}
		for _, item := range items {
			after.Items, kept = append(after.Items, item), append(kept, item.String())
		}
	}
	if narrower && kept != nil {
		e.change(f, b, after, removes, "keep only "+tell.List(kept, "and"))
	}
}

// items spells pools as a set or as names, with the options of another item. It returns nil if
// that takes too many names.
func (e *editor) items(pools []int, like app.Item) []app.Item {
	if len(pools) == 0 {
		return nil
	}
	for _, label := range e.m.Pools[pools[0]].Worker.Labels {
		if set := (app.Item{Name: label, Set: true, Strategy: like.Strategy, Limits: like.Limits}); slices.Equal(e.m.Select(set), pools) {
			return []app.Item{set}
		}
	}
	var items []app.Item
	for len(pools) > 0 && len(items) <= maxNames {
		whole := app.Item{Name: e.m.Pools[pools[0]].Worker.Name, Limits: like.Limits}
		if all := e.m.Select(whole); slices.Equal(all, pools[:min(len(all), len(pools))]) {
			items, pools = append(items, whole), pools[len(all):]
			continue
		}
		for i := range min(e.m.Pools[pools[0]].Count, maxNames+1) {
			items = append(items, app.Item{Name: e.m.Name(model.Worker{Pool: pools[0], Index: i}), Limits: like.Limits})
		}
		pools = pools[1:]
	}
	if len(items) > maxNames {
		return nil
	}
	return items
}

// widen offers a block one more name, of each kind of worker that it lacks.
func (e *editor) widen(f *model.Function, b *model.Block) {
	present, offered := poolsOf(b), map[int]bool{}
	for _, named := range []bool{true, false} { // first those that the condition names
		for pool := range e.m.Pools {
			matters := slices.ContainsFunc(e.atoms, func(a *model.Atom) bool { return a.Pools != nil == named && a.Covers(pool) })
			if !matters || has(present, pool) || offered[e.m.Kinds[pool]] || len(offered) == maxOptions {
				continue
			}
			offered[e.m.Kinds[pool]] = true
			item := app.Item{Name: e.m.Pools[pool].Worker.Name}
			if e.m.Pools[pool].Count == 1 {
				item.Name = e.m.Name(model.Worker{Pool: pool})
			}
			after := *b.Source
			after.Items = append(slices.Clip(after.Items), item)
			e.change(f, b, after, widens, "add the worker "+item.Name)
		}
	}
}
