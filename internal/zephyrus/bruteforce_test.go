package zephyrus_test

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/zephyrus"
)

// A machine is a location with a count of each of the two types.
type machine struct {
	zephyrus.Location
	counts [2]int
}

func (m machine) used() bool { return m.counts != [2]int{} || len(m.Packages) > 0 }

func (m machine) has(name string) bool { return slices.Contains(m.Packages, name) }

func (m machine) sound(u *zephyrus.Universe) bool {
	var load int64
	for i, t := range u.Types {
		options := u.Implementation[t.Name]
		installed := func(p zephyrus.PackageName) bool { return p.Repository == m.Repository && m.has(p.Package) }
		if load += t.Consume["ram"] * int64(m.counts[i]); m.counts[i] > 0 && options != nil && !slices.ContainsFunc(options, installed) {
			return false
		}
	}
	for _, r := range u.Repositories {
		for _, p := range r.Packages {
			if r.Name != m.Repository || !m.has(p.Name) {
				continue
			}
			load += p.Consume["ram"]
			if p.Depend != nil && !slices.ContainsFunc(p.Depend[0], m.has) || p.Conflict != nil && p.Conflict[0] != p.Name && m.has(p.Conflict[0]) {
				return false
			}
		}
	}
	return load <= m.Resources["ram"]
}

func totalsOf(machines []machine) (totals [2]int) {
	for _, m := range machines {
		totals = [2]int{totals[0] + m.counts[0], totals[1] + m.counts[1]}
	}
	return totals
}

// bindable relies on each type providing one port, which only the other requires.
func bindable(u *zephyrus.Universe, totals [2]int) bool {
	for i, t := range u.Types {
		own, other := t.States[0], u.Types[1-i].States[0]
		port := "@" + typeNames[1-i]
		need := int(own.Require[port])
		if totals[i] > 0 && (totals[1-i] < need || totals[i]*need > totals[1-i]*int(other.Provide[port])) {
			return false
		}
		if own.Conflict != nil && totals[i] > 0 && (own.Conflict[0] == port && totals[1-i] > 0 || own.Conflict[0] != port && totals[i] > 1) {
			return false
		}
	}
	return true
}

func countsAt(c *zephyrus.Configuration, location string) (counts [2]int) {
	for _, i := range c.Components {
		if i.Location == location {
			counts[slices.Index(typeNames, i.Type)]++
		}
	}
	return counts
}

func machinesOf(p zephyrus.Problem, a *zephyrus.Answer) (machines []machine) {
	for _, l := range p.Start.Locations {
		l.Packages = nil
		if i := slices.IndexFunc(a.Locations, func(used zephyrus.Location) bool { return used.Name == l.Name }); i >= 0 {
			l.Repository, l.Packages = a.Locations[i].Repository, a.Locations[i].Packages
		}
		machines = append(machines, machine{l, countsAt(&a.Configuration, l.Name)})
	}
	return machines
}

func scores(p zephyrus.Problem, machines []machine) map[zephyrus.Objective][]int64 {
	var cost, used, idle, instances, packages, moved, changed int64
	for i, m := range machines {
		before := machine{p.Start.Locations[i], countsAt(p.Start, m.Name)}
		cost, used = cost+m.Cost*int64(oneIf(m.used())), used+int64(oneIf(m.used()))
		idle, packages = idle+int64(oneIf(m.counts == [2]int{})), packages+int64(len(m.Packages))
		for j, n := range m.counts {
			instances, moved = instances+int64(n), moved+int64(max(n-before.counts[j], before.counts[j]-n))
		}
		changed += int64(len(m.Packages) + len(before.Packages))
		for _, name := range m.Packages {
			changed -= 2 * int64(oneIf(before.Repository == m.Repository && before.has(name)))
		}
	}
	return map[zephyrus.Objective][]int64{
		zephyrus.Compact: {cost, instances, packages}, zephyrus.Simple: {instances}, zephyrus.Spread: {instances, idle, packages},
		zephyrus.Conservative: {moved, used, changed}, zephyrus.None: {0},
	}
}

// allFillings lists all that a location can be.
func allFillings(u *zephyrus.Universe, l zephyrus.Location) (fillings []machine) {
	for _, r := range u.Repositories {
		for choice := range 4 * 4 * 8 {
			m := machine{l, [2]int{choice & 3, choice >> 2 & 3}}
			m.Repository, m.Packages = r.Name, nil
			for i, name := range packageNames {
				if choice>>(4+i)&1 == 1 {
					m.Packages = append(m.Packages, name)
				}
			}
			if m.sound(u) {
				fillings = append(fillings, m)
			}
		}
	}
	return fillings
}

func bruteForce(p zephyrus.Problem, valid func(machines []machine, x int) bool) map[zephyrus.Objective][]int64 {
	best, machines := map[zephyrus.Objective][]int64{}, make([]machine, len(p.Start.Locations))
	var fillings [][]machine
	for _, l := range p.Start.Locations {
		fillings = append(fillings, allFillings(p.Universe, l))
	}
	var fill func(i int)
	fill = func(i int) {
		if i < len(machines) {
			for _, machines[i] = range fillings[i] {
				fill(i + 1)
			}
		} else if valid(machines, 0) || valid(machines, 1) || valid(machines, 2) {
			for objective, score := range scores(p, machines) {
				if best[objective] == nil || slices.Compare(score, best[objective]) < 0 {
					best[objective] = score
				}
			}
		}
	}
	fill(0)
	return best
}
