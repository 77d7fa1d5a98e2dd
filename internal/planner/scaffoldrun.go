package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

func (f *scaffold) restart() {
	f.rewind(0)
	f.toNeed, f.toProvide, f.toExclude = map[string]int{}, map[string]int{}, map[string]int{}
	for _, r := range f.routes {
		r.done = 0
		for _, at := range r.stages {
			f.expect(at, +1)
		}
	}
}

func (f *scaffold) expect(at *stage, sign int) {
	for _, port := range at.required {
		f.toNeed[port] += sign * count(at.needs(port))
	}
	for _, port := range at.provided {
		f.toProvide[port] += sign
	}
	for _, port := range at.Conflicts {
		f.toExclude[port] += sign
	}
}

// run moves instances until none can move, and returns the wanted bindings that are not made.
func (f *scaffold) run(ctx context.Context) (missing []bond, finished bool) {
	for before := -1; before != len(f.log); {
		if ctx.Err() != nil {
			return nil, false
		}
		before = len(f.log)
		// Going both ways takes a chain of dependencies in one round, whichever way it is listed.
		for _, r := range f.routes {
			f.advance(r)
		}
		for _, r := range slices.Backward(f.routes) {
			f.advance(r)
		}
		if before == len(f.log) {
			missing = f.settle()
			f.dismiss(missing)
		}
	}
	return missing, len(missing) == 0 && !slices.ContainsFunc(f.routes, func(r *route) bool {
		return !r.arrived() || f.target == nil && r.temporary() && r.at != nowhere
	})
}

func (f *scaffold) advance(r *route) {
	for !r.arrived() {
		mark, from, to := len(f.log), r.at, r.stages[r.done]
		if r.hitch = f.move(r.actor, to); r.hitch.kind != noHitch {
			return
		}
		f.expect(to, -1)
		if r.hitch = f.regret(r, from); r.hitch.kind != noHitch {
			f.expect(to, +1)
			f.rewind(mark)
			return
		}
		r.done++
	}
}

// regret says what the move just made would deny to a stage that is still to be entered.
func (f *scaffold) regret(r *route, from *stage) hitch {
	for _, port := range from.provided {
		if from.serves(port) && f.toNeed[port] > 0 && len(f.servers[port]) == 0 && (f.toProvide[port] == 0 || f.covered(r, port)) {
			return hitch{held, port}
		}
	}
	if r.at != r.goal {
		return hitch{}
	}
	for _, port := range r.at.Conflicts {
		if f.toProvide[port] > 0 {
			return hitch{clashing, port}
		}
	}
	for _, port := range r.at.provided {
		if f.toExclude[port] > 0 {
			return hitch{clashing, port}
		}
	}
	return hitch{}
}

// covered says whether another instance was added to stay and serve the port, and is still on its
// way. To go on without it could take away what it needs to get there.
func (f *scaffold) covered(r *route, port string) bool {
	return slices.ContainsFunc(f.byType[r.life], func(other *route) bool {
		return other != r && other.temporary() && !other.arrived() && other.end.serves(port)
	})
}

// dismiss deletes the temporary instances that nothing needs any more.
func (f *scaffold) dismiss(missing []bond) {
	unsettled := map[string]bool{}
	for _, b := range missing {
		unsettled[b.port] = unsettled[b.port] || b.ready()
	}
	needed := func(port string) bool {
		return f.toNeed[port] > 0 || unsettled[port] ||
			slices.ContainsFunc(f.servers[port], func(p *actor) bool { return p.at != p.end }) &&
				slices.ContainsFunc(f.servers[port], func(p *actor) bool { return len(p.users[port]) > 0 })
	}
	for _, r := range f.routes {
		if r.temporary() && r.arrived() && r.at != nowhere && !slices.ContainsFunc(r.at.provided, needed) {
			f.move(r.actor, nowhere)
		}
	}
}

// waits words why a run is stuck.
func (f *scaffold) waits(missing []bond) []Wait {
	causes := map[hitchKind]string{lacking: "it lacks", held: "others need its", clashing: "there is a conflict over"}
	var waits []Wait
	for _, r := range f.routes {
		if r.arrived() || r.hitch.kind == noHitch {
			continue
		}
		next := "be deleted"
		if to := r.stages[r.done]; to != nowhere {
			next = "enter " + to.title()
		}
		waits = append(waits, Wait{Instance: r.name, Port: r.hitch.port,
			Reason: fmt.Sprintf("%s waits to %s, since %s %s", cmp.Or(r.name, "a new instance"), next, causes[r.hitch.kind], r.hitch.port)})
	}
	for _, b := range missing {
		if b.ready() {
			waits = append(waits, Wait{Instance: b.requirer.name, Port: b.port, For: []string{b.provider.name},
				Reason: fmt.Sprintf("%s waits for %s to have room for it on %s", b.requirer.name, b.provider.name, b.port)})
		}
	}
	if waits == nil {
		return []Wait{{Reason: "the temporary instances are still there"}}
	}
	return waits
}
