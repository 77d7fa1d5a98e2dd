package planner

import "slices"

// wishes lists what makes a plan good, beyond being valid.
func (s *system) wishes() *wishes {
	ws := &wishes{}
	for _, t := range s.turns {
		if len(t.entering) > 0 {
			ws.allBefore(timely, t.entering[len(t.entering)-1:], t.leaving)
		}
	}
	s.eachClash(func(a, b span) {
		if b.close == none {
			ws.before(vital, a.close, b.open)
		}
	})
	for _, d := range s.demands {
		s.wishForDemand(ws, d)
	}
	s.wishForReplicas(ws)
	return ws
}

func (s *system) wishForDemand(ws *wishes, d *demand) {
	uses := s.uses(d)
	bereft := !slices.ContainsFunc(d.links, func(l *link) bool { return l.had && l.wanted })
	renewals := slices.DeleteFunc(slices.Clone(uses), func(id int) bool { return s.steps[id].do != Refresh })
	var binds, unbinds []int
	for _, l := range d.links {
		s.wishForLastUse(ws, l)
		if l.wanted {
			s.wishForProvider(ws, l, uses)
		} else {
			s.wishForUnbind(ws, l)
			unbinds = append(unbinds, l.unbind)
		}
		if l.bind != none {
			s.wishForBind(ws, l, uses)
			binds = append(binds, l.bind)
			if bereft {
				ws.before(usable, l.bind, renewals...)
			}
		}
	}
	if d.requirer.goal.needs(d.port) || len(d.needed) == 0 {
		ws.allBefore(overlapping, binds, unbinds)
	}
}

// uses lists the steps that enter or refresh a state that needs the port.
func (s *system) uses(d *demand) []int {
	var uses []int
	for _, id := range d.requirer.chain {
		if st := &s.steps[id]; !st.backward() && st.to.needs(d.port) {
			uses = append(uses, id)
		}
	}
	return uses
}

// wishForLastUse keeps a binding alive until its requirer has left the states that need it.
func (s *system) wishForLastUse(ws *wishes, l *link) {
	for _, need := range slices.Backward(l.needed) {
		if need.close != none {
			ws.before(vital, need.close, l.unbind)
			if served := l.offer.served; len(served) > 0 {
				ws.before(vital, need.close, last(served).close)
			}
			return
		}
	}
}

// wishForProvider has a requirer wait for a provider that it keeps or gains.
func (s *system) wishForProvider(ws *wishes, l *link, uses []int) {
	provider, served := l.offer.provider, l.offer.served
	if len(provider.refreshes) > 0 && provider != l.requirer {
		ws.before(refreshed, last(provider.refreshes), l.requirer.refreshes...)
	}
	if len(served) == 0 || len(uses) == 0 || provider == l.requirer {
		return
	}
	if l.bind == none {
		ws.before(complete, s.bootOf(provider.machine), uses...)
		ws.before(complete, served[0].open, uses...)
	}
	// A need that lasts would hold the provider in an earlier span for ever.
	if len(served) > 1 && l.requirer.goal.needs(l.port) {
		ws.before(complete, last(served).open, last(l.needed).open)
	}
}

func (s *system) wishForBind(ws *wishes, l *link, uses []int) {
	provider := l.offer.provider
	ws.before(complete, l.bind, uses...)
	end := last(l.offer.served).close
	ws.after(timely, l.bind, upTo(provider.refreshes, end)...)
	ws.after(settled, l.bind, upTo(provider.chain, end)...)
}

// upTo returns the steps of a chain that come before end, or all if there is no end.
func upTo(chain []int, end int) []int {
	if end == none {
		return chain
	}
	n, _ := slices.BinarySearch(chain, end)
	return chain[:n]
}

func (s *system) wishForUnbind(ws *wishes, l *link) {
	provider, served := l.offer.provider, l.offer.served
	ws.after(overlapping, l.unbind, l.requirer.refreshes...)
	if len(served) > 0 {
		ws.before(timely, l.unbind, last(served).close)
	}
	if len(served) > 1 {
		ws.before(overlapping, l.unbind, served[0].close)
	}
	if provider.goal == nowhere || len(served) > 0 && served[0].close != none && s.steps[served[0].close].backward() {
		ws.before(overlapping, l.unbind, provider.chain...)
	}
}

// wishForReplicas has the instances of a type that stay up to date and in use before any goes.
func (s *system) wishForReplicas(ws *wishes) {
	var shrinking []*lifecycle
	made, broken := map[*lifecycle][]int{}, map[*lifecycle][]int{}
	for _, in := range s.instances {
		if in.goal == nowhere {
			if broken[in.life] == nil {
				shrinking = append(shrinking, in.life)
			}
			broken[in.life] = append(broken[in.life], in.chain[0])
		} else if len(in.chain) > 0 && !s.steps[last(in.chain)].backward() {
			made[in.life] = append(made[in.life], last(in.chain))
		}
	}
	for _, l := range s.links {
		if life := l.offer.provider.life; l.bind != none && broken[life] != nil {
			made[life] = append(made[life], l.bind)
			if refreshes := l.requirer.refreshes; len(refreshes) > 0 {
				made[life] = append(made[life], last(refreshes))
			}
		}
	}
	for _, life := range shrinking {
		slices.Sort(made[life])
		ws.allBefore(overlapping, slices.Compact(made[life]), broken[life])
	}
}
