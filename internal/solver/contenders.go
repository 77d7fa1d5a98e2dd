package solver

import (
	"cmp"
	"slices"
)

// findContenders lists in order the classes that remain once each is dropped for which an unlimited
// one is as cheap and as large, and otherwise the same.
func (x *index) findContenders() []int {
	order := make([]int, len(x.Classes))
	for c := range order {
		order[c] = c
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(x.Classes[a].Cost, x.Classes[b].Cost), a-b) })
	var kept, unlimited []int
	for _, c := range order {
		if c >= x.realClasses || x.Classes[c].running() {
			kept = append(kept, c)
		} else if !x.outclassed(c, unlimited) {
			if kept = append(kept, c); x.stocks[c] == maxInstances {
				unlimited = append(unlimited, c)
			}
		}
	}
	slices.Sort(kept)
	return kept
}

func (x *index) outclassed(c int, rivals []int) bool {
next:
	for _, rival := range slices.Backward(rivals) {
		for r, room := range x.room[c] {
			if room > x.room[rival][r] {
				continue next
			}
		}
		if slices.Equal(x.Classes[c].Labels, x.Classes[rival].Labels) &&
			!slices.ContainsFunc(x.sites, func(on []bool) bool { return on[c] != on[rival] }) {
			return true
		}
	}
	return false
}
