package planner

import (
	"context"
	"slices"
)

// A scaffold gives each instance a fixed route and runs them all greedily. Wherever they get stuck
// it adds an instance to provide the port, and runs them again. The work is polynomial.
type scaffold struct {
	*quest
	routes []*route
	byType map[*lifecycle][]*route
	// routed holds the ports that some route serves.
	routed map[string]bool
	// toNeed, toProvide and toExclude count, by port, the stages that are still to be entered.
	toNeed, toProvide, toExclude map[string]int
}

// A route is the stages that an actor moves to, of which it has done some.
type route struct {
	*actor
	stages []*stage
	done   int
	hitch  hitch
}

func (r *route) arrived() bool { return r.done == len(r.stages) }

// scaffold returns the acts of a plan, or else what stood in the way. In a quest for a state, hero
// is the instance that is to reach it.
func (q *quest) scaffold(ctx context.Context, hero *actor) ([]act, []Wait) {
	defer q.rewind(0)
	f := &scaffold{quest: q, byType: map[*lifecycle][]*route{}, routed: map[string]bool{}}
	f.layRoutes(hero)
	var first []Wait
	for spare := f.allowance(); ; {
		f.restart()
		// An instance that is added in mid-run is put straight in its stage. That finds the next
		// ones without a run each, and spoils only this run.
		for spoilt := false; ; spoilt = true {
			missing, finished := f.run(ctx)
			if finished && !spoilt {
				return slices.Clone(q.log), nil
			} else if finished {
				break
			}
			if first == nil {
				first = f.waits(missing)
			}
			stop := f.remedy(missing)
			if spare--; stop == nil || spare < 0 || ctx.Err() != nil {
				return nil, first
			}
			if !f.parachute(stop) {
				break
			}
		}
	}
}

func (f *scaffold) layRoutes(hero *actor) {
	actors := f.named
	if hero != nil && hero.name == "" {
		actors = append(slices.Clone(actors), hero)
	}
	for _, a := range actors {
		f.lengthen(f.add(a), f.course(a))
	}
	for _, r := range f.routes {
		f.provideFor(r.stages)
	}
}

// course is the route of an instance that has a goal. One that has to go steps back for as long as
// that needs nothing new, and is deleted there.
func (q *quest) course(a *actor) []*stage {
	switch {
	case a.goal == nil:
		return nil
	case a.goal == nowhere:
		var back []*stage
		for at := a.start; at.parent != nil && slices.Contains(at.next, at.parent) && asksNoMore(at.parent, at); at = at.parent {
			back = append(back, at.parent)
		}
		return append(back, nowhere)
	case a.start == nowhere && q.fresh.has(a.goal):
		return q.fresh.way(a.goal)
	case a.start == nowhere:
		path, _ := pathThrough(a.life.first, a.goal, q.possible.has)
		return append([]*stage{a.life.first}, path...)
	}
	path, _ := pathThrough(a.start, a.goal, q.possible.has)
	return path
}

func asksNoMore(next, at *stage) bool {
	return !slices.ContainsFunc(next.required, func(port string) bool { return next.Requires[port] > at.Requires[port] }) &&
		!slices.ContainsFunc(next.Conflicts, func(port string) bool { return !at.excludes(port) })
}

// allowance bounds the instances added, since capacities can ask for ever more.
func (f *scaffold) allowance() int {
	const base, mostPerPort = 16, 1000
	n := base
	for _, r := range f.routes {
		for _, at := range r.stages {
			for _, need := range at.Requires {
				n += 2 * min(need, mostPerPort)
			}
		}
	}
	return n
}

func (f *scaffold) add(a *actor) *route {
	r := &route{actor: a}
	a.end = a.start
	f.routes, f.byType[a.life] = append(f.routes, r), append(f.byType[a.life], r)
	f.noteServed(a.start)
	return r
}

func (f *scaffold) lengthen(r *route, stages []*stage) {
	for _, at := range stages {
		r.stages, r.end = append(r.stages, at), at
		f.noteServed(at)
	}
}

func (f *scaffold) noteServed(at *stage) {
	for _, port := range at.provided {
		f.routed[port] = f.routed[port] || at.serves(port)
	}
}

// provideFor sees that each port that the stages need is on some route, and says whether all were.
func (f *scaffold) provideFor(stages []*stage) bool {
	complete := true
	for _, at := range stages {
		for _, port := range at.required {
			if at.needs(port) && !f.routed[port] {
				complete = false
				f.provideFor(f.routeTo(port, at))
			}
		}
	}
	return complete
}

// routeTo takes an instance with no goal further to serve the port, or else a new one, and returns
// the stages that it adds.
func (f *scaffold) routeTo(port string, requirer *stage) []*stage {
	stops := f.stops(port, requirer)
	for _, stop := range stops {
		for _, r := range f.byType[stop.life] {
			if rest, onTheWay := climb(f.fresh.via, r.end, stop); onTheWay && r.goal == nil {
				f.lengthen(r, rest)
				return rest
			}
		}
	}
	if len(stops) == 0 {
		return nil
	}
	return f.addTemporary(stops[0]).stages
}

// stops lists the stages in which a new instance could serve a requirer, earliest first.
func (f *scaffold) stops(port string, requirer *stage) []*stage {
	stops := slices.DeleteFunc(slices.Clone(f.fresh.serving[port]), func(at *stage) bool { return !f.fresh.has(at) || at.clashes(requirer) })
	slices.SortFunc(stops, func(a, b *stage) int { return f.fresh.rank[a] - f.fresh.rank[b] })
	return stops
}

func (f *scaffold) addTemporary(stop *stage) *route {
	r := f.add(newActor("", stop.life))
	f.lengthen(r, f.fresh.way(stop))
	return r
}

// remedy chooses the stage for one more instance: best where it lets another move on, and otherwise
// the earliest that serves a port which is lacking.
func (f *scaffold) remedy(missing []bond) *stage {
	var best [held + 1]*stage
	consider := func(kind hitchKind, stops ...*stage) {
		if len(stops) > 0 && (best[kind] == nil || f.fresh.rank[stops[0]] < f.fresh.rank[best[kind]]) {
			best[kind] = stops[0]
		}
	}
	coming := map[*stage]bool{}
	for _, r := range f.routes {
		coming[r.end] = coming[r.end] || r.temporary() && !r.arrived()
	}
	for _, r := range f.routes {
		switch {
		case r.arrived() || r.hitch.kind == clashing:
		case r.hitch.kind == lacking:
			consider(lacking, f.stops(r.hitch.port, r.stages[r.done])...)
		case !f.fresh.has(r.at) || r.at.clashes(r.at):
			consider(lacking, f.stops(r.hitch.port, r.at)...)
		case !coming[r.at]:
			consider(held, r.at)
		}
	}
	for _, b := range missing {
		if b.ready() {
			consider(lacking, f.stops(b.port, b.requirer.at)...)
		}
	}
	if best[held] != nil {
		return best[held]
	}
	return best[lacking]
}

// parachute adds an instance, and says whether the run can go on as if it had been there all along.
func (f *scaffold) parachute(stop *stage) bool {
	r := f.addTemporary(stop)
	r.done = len(r.stages)
	return f.provideFor(r.stages) && f.move(r.actor, stop).kind == noHitch
}
