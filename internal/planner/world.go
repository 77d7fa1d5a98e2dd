package planner

// A world is the system part-way through a sequence of steps. It knows which step may come next.
type world struct {
	*system
	at    map[*instance]*stage
	bound []bool
	// live counts, by demand, the bindings whose provider serves the port; load counts bindings by offer.
	live, load []int
	// providers and excluders count instances by dispute.
	providers, excluders []int
	// cursor remembers, by offer, the link that last held the provider back, so that asking again
	// as each of many requirers lets go stays linear.
	cursor []int
}

// An obstacle keeps a step from being taken until one demand, offer or dispute changes.
type obstacle struct {
	demand  *demand
	offer   *offer
	dispute *dispute
}

var clearWay obstacle

func newWorld(s *system) *world {
	w := &world{system: s, at: make(map[*instance]*stage, len(s.instances)), bound: make([]bool, len(s.links)),
		live: make([]int, len(s.demands)), load: make([]int, len(s.offers)), cursor: make([]int, len(s.offers)),
		providers: make([]int, len(s.disputes)), excluders: make([]int, len(s.disputes))}
	unheard := func(obstacle) {}
	for _, in := range s.instances {
		w.move(in, nowhere, in.start, unheard)
	}
	for _, l := range s.links {
		w.setBound(l, l.had, unheard)
	}
	return w
}

// obstacle returns what keeps the step from being taken now, or clearWay. A step may leave alone
// what is already broken, but not make it worse.
func (w *world) obstacle(st *step) obstacle {
	switch st.do {
	case Create, Change, Delete:
		for _, find := range []func(*step) obstacle{w.unmetNeed, w.heldPort, w.overload, w.clash} {
			if o := find(st); o != clearWay {
				return o
			}
		}
	case Bind:
		o := st.link.offer
		if room := w.at[o.provider].capacity(o.port); room == 0 || !st.link.had && w.load[o.index] >= room {
			return obstacle{offer: o}
		}
	case Unbind:
		if w.indispensable(st.link) {
			return obstacle{demand: st.link.demand}
		}
	}
	return clearWay
}

func (w *world) isLive(l *link) bool {
	return w.bound[l.index] && w.at[l.offer.provider].serves(l.port)
}

func (w *world) indispensable(l *link) bool {
	return w.isLive(l) && w.live[l.demand.index] <= w.at[l.requirer].Requires[l.port]
}

func (w *world) unmetNeed(st *step) obstacle {
	for _, port := range st.to.required {
		d := st.owner.demands[port]
		live, need := w.live[d.index], st.to.Requires[port]
		if st.backward() && !w.strict {
			// The way out cannot wait for providers that are lost.
			if need = min(need, d.usable); live < st.from.Requires[port] {
				continue
			}
		}
		if d.self != nil && w.bound[d.self.index] {
			live += count(st.to.serves(port)) - count(st.from.serves(port))
		}
		if live < need {
			return obstacle{demand: d}
		}
	}
	return clearWay
}

func (w *world) heldPort(st *step) obstacle {
	for _, port := range st.from.provided {
		o := st.owner.offers[port]
		if o == nil || st.to.serves(port) {
			continue
		}
		for range o.links {
			if l := o.links[w.cursor[o.index]]; l.requirer != st.owner && w.indispensable(l) {
				return obstacle{demand: l.demand}
			}
			w.cursor[o.index] = (w.cursor[o.index] + 1) % len(o.links)
		}
	}
	return clearWay
}

func (w *world) overload(st *step) obstacle {
	for _, port := range st.to.provided {
		o := st.owner.offers[port]
		if o == nil {
			continue
		}
		was, room := st.from.capacity(port), st.to.capacity(port)
		if room > 0 && w.load[o.index] > room && (was == 0 || room < was) {
			return obstacle{offer: o}
		}
	}
	return clearWay
}

func (w *world) clash(st *step) obstacle {
	for _, port := range st.to.Conflicts {
		if d := w.disputed[port]; !st.from.excludes(port) && w.providers[d.index] > count(st.from.provides(port)) {
			return obstacle{dispute: d}
		}
	}
	for _, port := range st.to.provided {
		if d := w.disputed[port]; d != nil && !st.from.provides(port) && w.excluders[d.index] > count(st.from.excludes(port)) {
			return obstacle{dispute: d}
		}
	}
	return clearWay
}

// take applies a step, and reports each obstacle that it may have lifted.
func (w *world) take(st *step, lifted func(obstacle)) {
	switch st.do {
	case Create, Change, Delete:
		w.move(st.owner, st.from, st.to, lifted)
	case Bind, Unbind:
		w.setBound(st.link, st.do == Bind, lifted)
	}
}

func (w *world) setBound(l *link, bound bool, lifted func(obstacle)) {
	change := count(bound) - count(w.bound[l.index])
	w.bound[l.index] = bound
	w.load[l.offer.index] += change
	if w.at[l.offer.provider].serves(l.port) {
		w.live[l.demand.index] += change
	}
	lifted(obstacle{demand: l.demand})
	if !bound {
		lifted(obstacle{offer: l.offer})
	}
}

func (w *world) move(in *instance, from, to *stage, lifted func(obstacle)) {
	w.at[in] = to
	for _, port := range from.required {
		lifted(obstacle{demand: in.demands[port]})
	}
	w.tally(in, to, from, +1, lifted)
	w.tally(in, from, to, -1, lifted)
}

// tally adds, with the given sign, what a stage provides and excludes and the other does not.
func (w *world) tally(in *instance, at, other *stage, sign int, lifted func(obstacle)) {
	adjust := func(counts []int, d *dispute) {
		// The one instance left may be the one that waits.
		if counts[d.index] += sign; sign < 0 && counts[d.index] <= 1 {
			lifted(obstacle{dispute: d})
		}
	}
	for _, port := range at.Conflicts {
		if !other.excludes(port) {
			adjust(w.excluders, w.disputed[port])
		}
	}
	for _, port := range at.provided {
		if d := w.disputed[port]; d != nil && !other.provides(port) {
			adjust(w.providers, d)
		}
		o := in.offers[port]
		if o == nil || at.Provides[port] == other.Provides[port] {
			continue
		}
		lifted(obstacle{offer: o})
		for _, l := range o.links {
			if w.bound[l.index] && at.serves(port) && !other.serves(port) {
				w.live[l.demand.index] += sign
				lifted(obstacle{demand: l.demand})
			}
		}
	}
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
