package planner

import (
	"maps"
	"slices"
)

// A detour takes running instances of a type back to a state that does not need a port, and
// forward again. It is the only way to replace a provider that cannot overlap with its successor.
type detour struct {
	life      *lifecycle
	port      string
	instances map[string]bool
}

// refuge returns the nearest stage, going back from at, that needs no port of the instance's detours.
func (in *instance) refuge(at *stage, detours []detour) *stage {
	for at.parent != nil && slices.ContainsFunc(detours, func(d detour) bool { return d.instances[in.name] && at.needs(d.port) }) {
		at = at.parent
	}
	return at
}

// withDetours adds detours until there is a plan, or returns nil. Since a detour interrupts a
// service, it then drops those that the plan can do without.
func (r request) withDetours(a *attempt) *attempt {
	var detours []detour
	for !a.finished() {
		var widened bool
		if detours, widened = a.widen(detours); !widened {
			return nil
		}
		// An error here is a lifecycle with no way back.
		if a, _ = r.attempt(detours); a == nil {
			return nil
		}
	}
	a, detours = r.prune(a, detours)
	if singles := oneByOne(detours); len(detours) < len(singles) && len(singles) <= maxSingles {
		a, _ = r.prune(a, singles)
	}
	return a
}

// maxSingles bounds the instances whose detours are questioned one by one, at a new plan each.
const maxSingles = 32

func (r request) prune(a *attempt, detours []detour) (*attempt, []detour) {
	for i := len(detours) - 1; i >= 0 && len(detours) > 1; i-- {
		fewer := slices.Delete(slices.Clone(detours), i, i+1)
		if b, err := r.attempt(fewer); err == nil && b.finished() {
			a, detours = b, fewer
		}
	}
	return a, detours
}

func oneByOne(detours []detour) []detour {
	var singles []detour
	for _, d := range detours {
		for _, name := range slices.Sorted(maps.Keys(d.instances)) {
			singles = append(singles, detour{d.life, d.port, map[string]bool{name: true}})
		}
	}
	return singles
}

// widen adds to detours the requirers that hold on to a provider where the sequencer got stuck,
// and says whether any is new.
func (q *sequencer) widen(detours []detour) ([]detour, bool) {
	widened := false
	for _, d := range q.holders() {
		in := d.requirer
		if in.goal == nowhere || !in.start.needs(d.port) {
			continue
		}
		i := slices.IndexFunc(detours, func(t detour) bool { return t.life == in.life && t.port == d.port })
		if i < 0 {
			i, detours = len(detours), append(detours, detour{in.life, d.port, map[string]bool{}})
		}
		widened = widened || !detours[i].instances[in.name]
		detours[i].instances[in.name] = true
	}
	return detours, widened
}

// holders lists the demands that keep an Unbind, or the move of a provider, from being taken.
func (q *sequencer) holders() []*demand {
	var holders []*demand
	for id, n := range q.nodes {
		st, d := &q.steps[id], n.blocked.demand
		switch {
		case d == nil || d.requirer == st.owner:
		case st.do == Unbind:
			holders = append(holders, d)
		default:
			for _, l := range st.owner.offers[d.port].links {
				if l.requirer != st.owner && q.indispensable(l) {
					holders = append(holders, l.demand)
				}
			}
		}
	}
	return holders
}
