package solver

// A want is an atom that could turn false if an instance of some service were taken away.
// One without an atom wants every instance that it can get.
type want struct {
	atom *atom
	term *term
}

// wants lists why formulas and goals may ask for instances of one service.
type wants struct {
	// anywhere asks for a total, sited for instances on particular machines, and beside for
	// instances next to others.
	anywhere, sited, beside []want
}

// tied reports whether it matters where the wanted instances run.
func (w *wants) tied() bool { return len(w.sited)+len(w.beside) > 0 }

func (r *ranges) gatherWants() {
	r.wants = make([]wants, len(r.Services))
	settled := make([]bool, len(r.Services))
	for _, c := range r.everywhere {
		r.wantLocally(c.clause, settled)
	}
	for _, c := range r.global {
		c.eachAtom(func(a *atom) { r.wantGlobally(a, a.terms, settled) })
	}
	// Once a goal gains by the loss of an instance, later goals cannot ask for it back.
	for _, goal := range r.goals {
		r.wantGlobally(nil, opposite(goal), settled)
		for _, t := range goal {
			settled[t.service] = settled[t.service] || t.total() && t.weight > 0
		}
	}
}

func (r *ranges) wantGlobally(a *atom, terms []term, settled []bool) {
	for i := range terms {
		t := &terms[i]
		switch {
		case t.function != nil:
			r.wantInputs(t, settled)
		case t.where != nil && t.weight > 0:
			r.wantLocally(t.where, settled)
		case t.where != nil:
			r.wantLocally(t.where.negated(), settled)
		}
		for _, s := range r.witnesses(t) {
			switch w := &r.wants[s]; {
			case settled[s]:
			case t.total():
				w.anywhere = append(w.anywhere, want{a, t})
			default:
				w.sited = append(w.sited, want{a, t})
			}
		}
	}
}

// witnesses lists services of which a machine must have one to add to a term.
func (r *ranges) witnesses(t *term) []int {
	switch {
	case t.weight < 0 && (t.function == nil || t.function.Low >= 0):
		return nil
	case t.counts():
		return []int{t.service}
	case t.where != nil && r.variablesOf(t.where) == nil && !t.where.holds(func(int) int { return 0 }):
		return t.where.services()
	}
	all := make([]int, r.realServices)
	for s := range all {
		all[s] = s
	}
	return all
}

func (r *ranges) wantLocally(c *clause, settled []bool) {
	c.eachAtom(func(a *atom) {
		for i := range a.terms {
			if t := &a.terms[i]; t.function != nil {
				r.wantInputs(t, settled)
			} else if t.weight > 0 && !settled[t.service] {
				r.wants[t.service].beside = append(r.wants[t.service].beside, want{a, t})
			}
		}
	})
}

func (r *ranges) wantInputs(t *term, settled []bool) {
	services := t.function.services
	if t.weight < 0 {
		services = t.function.lowering
	}
	for _, s := range services {
		if !settled[s] {
			r.wants[s].beside = append(r.wants[s].beside, want{term: t})
		}
	}
}

// enough is how much of the wanted quantity keeps the atom true, given at most so many instances
// of each service on so many machines.
func (w want) enough(count tally, machines int) int {
	if w.atom == nil || w.term.function != nil {
		return maxInstances
	}
	need := w.atom.least
	for _, t := range w.atom.terms {
		switch {
		case t.function != nil:
			need -= min(t.weight*t.function.Low, t.weight*t.function.High, 0) * int64(machines)
		case t.weight > 0:
		case t.where != nil:
			need -= t.weight * int64(machines)
		default:
			need -= t.weight * int64(count(t.service))
		}
	}
	return int(min((max(need, 0)+w.term.weight-1)/w.term.weight, maxInstances))
}

// askedAnywhere bounds the instances that formulas ask for wherever they run.
func (r *ranges) askedAnywhere(s int) int {
	asked := 0
	for _, w := range r.wants[s].anywhere {
		asked = max(asked, w.enough(r.mostOf, r.machines))
	}
	if r.isVariable(s) {
		asked = max(asked, r.askedBeside(s, r.perMachineOf))
	}
	return asked
}

// askedSited bounds the instances that formulas ask for on particular machines.
func (r *ranges) askedSited(s int) int {
	asked := 0
	for _, w := range r.wants[s].sited {
		enough := w.enough(r.mostOf, r.machines)
		if !w.term.counts() {
			enough = min(enough, r.stock(w.term.on))
		}
		asked += enough
	}
	return min(asked, maxInstances)
}

func (r *ranges) askedBeside(s int, count tally) int {
	asked := 0
	for _, w := range r.wants[s].beside {
		asked = max(asked, w.enough(func(other int) int {
			if r.isVariable(other) {
				return r.most[other]
			}
			return count(other)
		}, 1))
	}
	return asked
}

// stock is the number of machines on offer in some classes.
func (r *ranges) stock(on []bool) int {
	stock := 0
	for c := range r.realClasses {
		if on == nil || on[c] {
			stock += r.stocks[c]
		}
	}
	return min(stock, maxInstances)
}
