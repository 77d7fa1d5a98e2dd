package zephyrus

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
)

// A pool is a set of machines that nothing tells apart.
type pool struct {
	// Location is the first of them, or the one with a count that stands for them.
	*Location
	// members names them, unless the location has a count.
	members []string
	size    int
	// held counts by service the instances that each has at the start.
	held map[int]int
	// classes names its classes: one for each repository that its machines may use.
	classes []string
}

// addPools singles out the machines that the specification names or that hold instances, and
// gathers the others.
func (t *translation) addPools() error {
	held := map[string]map[int]int{}
	for _, c := range t.Start.Components {
		if held[c.Location] == nil {
			held[c.Location] = map[int]int{}
		}
		held[c.Location][t.service[serviceName(c.Type, c.State)]]++
		t.singled[c.Location] = true
	}
	numbered := map[string][]string{}
	for _, name := range t.singled.Keys() {
		if stem, number := splitNumber(name); number > 0 {
			numbered[stem] = append(numbered[stem], name)
		}
	}
	alike := map[string]*pool{}
	for i := range t.Start.Locations {
		l := &t.Start.Locations[i]
		if l.Count == 0 {
			t.addMachine(l, held[l.Name], alike)
		} else {
			t.addCounted(l, numbered[l.Name], held, alike)
		}
	}
	for _, c := range t.Start.Components {
		if t.poolOf[c.Location] == nil {
			return fmt.Errorf("component %q is on %q, which is not among the locations", c.Name, c.Location)
		}
	}
	return nil
}

// addCounted takes the singled machines out of a location with a count, and makes a pool of the rest.
func (t *translation) addCounted(l *Location, singled []string, held map[string]map[int]int, alike map[string]*pool) {
	rest := &pool{Location: l, size: l.Count}
	for _, name := range singled {
		if _, number := splitNumber(name); number <= l.Count {
			one := *l
			one.Name, one.Count = name, 0
			t.addMachine(&one, held[name], alike)
			rest.size--
		}
	}
	if rest.size > 0 {
		t.pools = append(t.pools, rest)
	}
}

func (t *translation) addMachine(l *Location, held map[int]int, alike map[string]*pool) {
	if last := len(t.pools) - 1; last >= 0 && held == nil && !t.named[l.Name] && t.pools[last].takes(l, t.named) {
		t.enrol(t.pools[last], l.Name)
		return
	}
	key := "only " + l.Name
	if !t.named[l.Name] {
		key = fmt.Sprintf("%d %q %#v %q %v", l.Cost, l.Repository, l.Resources, l.Packages, held)
	}
	if alike[key] == nil {
		alike[key] = &pool{Location: l, held: held}
		t.pools = append(t.pools, alike[key])
	}
	t.enrol(alike[key], l.Name)
}

// takes reports whether an empty machine belongs in the pool. It spares a run of equal machines their keys.
func (p *pool) takes(l *Location, named Map[bool]) bool {
	return p.Count == 0 && p.held == nil && !named[p.Name] && p.Cost == l.Cost && p.Repository == l.Repository &&
		slices.Equal(p.Packages, l.Packages) && maps.Equal(p.Resources, l.Resources)
}

func (t *translation) enrol(p *pool, machine string) {
	p.members, p.size, t.poolOf[machine] = append(p.members, machine), p.size+1, p
}

// machines names those of a pool, in the order of use.
func (t *translation) machines(p *pool) iter.Seq[string] {
	if p.Count == 0 {
		return slices.Values(p.members)
	}
	return func(yield func(string) bool) {
		for n := 1; n <= p.Count; n++ {
			if name := p.Name + "-" + strconv.Itoa(n); !t.singled[name] && !yield(name) {
				return
			}
		}
	}
}
