package planner

import (
	"context"
	"slices"
)

// A census blurs a configuration: it has the stage of each named instance, then the stages that
// hold any others, however many, and no bindings. Every plan is also a way from census to census,
// and there are finitely many, so to visit them all without meeting the goal proves that there is no plan.
type census []*stage

// refuted says whether it could prove, within the effort, that no plan exists.
func (q *quest) refuted(ctx context.Context, effort int) bool {
	if len(q.faults()) > 0 {
		return false // the way from a broken configuration leads through others
	}
	var start census
	for _, a := range q.named {
		start = append(start, a.start)
	}
	useful, ids, seen := q.useful(), stageIDs{}, map[string]bool{}
	for stack := []census{start}; len(stack) > 0; {
		c := last(stack)
		stack = stack[:len(stack)-1]
		if q.fulfils(c) || ctx.Err() != nil {
			return false
		}
		q.eachSuccessor(c, useful, func(next census) {
			if effort -= len(next) + 1; effort < 0 {
				return
			}
			if key := ids.key(next[:len(start)], next[len(start):]); !seen[key] {
				if seen[key] = true; q.plausible(next) {
					stack = append(stack, next)
				}
			}
		})
		if effort < 0 {
			return false
		}
	}
	return true
}

func (q *quest) fulfils(c census) bool {
	if q.target != nil {
		return slices.Contains(c, q.target)
	}
	return slices.EqualFunc(c, q.named, func(at *stage, a *actor) bool { return at == a.goal })
}

func (q *quest) eachSuccessor(c census, useful []*lifecycle, visit func(census)) {
	n := len(q.named)
	join := func(c census, at *stage) census {
		if at == nowhere || slices.Contains(c[n:], at) && !at.clashes(at) {
			return c
		}
		return append(slices.Clip(c), at)
	}
	for _, life := range useful {
		visit(join(c, life.first))
	}
	for i, at := range c[n:] {
		for _, to := range q.exits(at.life, at, nil) {
			visit(join(slices.Concat(c[:n+i], c[n+i+1:]), to))
			if !at.clashes(at) {
				visit(join(c, to))
			}
		}
	}
	for i, a := range q.named {
		for _, to := range q.exits(a.life, c[i], a.goal) {
			next := slices.Clone(c)
			next[i] = to
			visit(next)
		}
	}
}

// plausible is false only if no configuration with this census is valid.
func (q *quest) plausible(c census) bool {
	for i, at := range c {
		if slices.ContainsFunc(c[:i], at.clashes) {
			return false
		}
		for _, port := range at.required {
			if !q.suffices(c, port, at.Requires[port]) {
				return false
			}
		}
	}
	return true
}

// suffices says whether a port could have enough providers for one requirer, and enough room for all.
func (q *quest) suffices(c census, port string, need int) bool {
	const vast = 1 << 40
	providers, room := 0, 0
	for i, at := range c {
		if at.serves(port) && i >= len(q.named) && !at.clashes(at) {
			return true
		}
		providers += count(at.serves(port))
		room += min(at.capacity(port), vast) - min(at.Requires[port], vast)
	}
	return providers >= need && room >= 0
}
