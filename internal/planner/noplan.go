package planner

import (
	"fmt"
	"slices"
	"strings"
)

// A NoPlanError says that no order of steps was found, and what stood in the way.
type NoPlanError struct {
	Waits []Wait
	// Proved says that no plan exists. Plan never sets it.
	Proved bool
}

// A Wait is one instance that cannot go on.
type Wait struct {
	Instance string
	// Port is what it waits over, and For the instances that it waits for. Either may be empty.
	Port string
	For  []string
	// Reason says all of that as a clause.
	Reason string
}

// shown bounds each list in a message.
const shown = 6

func (e *NoPlanError) Error() string {
	reasons := make([]string, len(e.Waits))
	for i, w := range e.Waits {
		reasons[i] = w.Reason
	}
	return "cannot plan: " + abridge(reasons, "; ") + ". Change what these instances require, provide or conflict with"
}

func abridge(items []string, separator string) string {
	if len(items) <= shown {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], separator), len(items)-shown)
}

func noPlan(waits ...Wait) error {
	if len(waits) == 0 {
		return nil
	}
	return &NoPlanError{Waits: waits}
}

// waitFor words a Wait with a format that takes the instance, the port and the others.
func waitFor(in *instance, port string, others []string, format string) Wait {
	return Wait{Instance: in.name, Port: port, For: others, Reason: fmt.Sprintf(format, in.name, port, abridge(others, ", "))}
}

// checkGoal reports the requirements, capacities and conflicts that the wanted configuration breaks.
func (s *system) checkGoal() error {
	var waits []Wait
	for _, d := range s.demands {
		serving := names(d.links, providerOf, func(l *link) bool { return l.wanted && providerOf(l).goal.serves(d.port) })
		if need := d.requirer.goal.Requires[d.port]; len(serving) < need {
			waits = append(waits, Wait{Instance: d.requirer.name, Port: d.port, Reason: fmt.Sprintf(
				"%s needs %s from %d, and would get it from %d", d.requirer.name, d.port, need, len(serving))})
		}
	}
	for _, o := range s.offers {
		users := names(o.links, requirerOf, func(l *link) bool { return l.wanted })
		if room := o.provider.goal.capacity(o.port); room > 0 && len(users) > room {
			waits = append(waits, waitFor(o.provider, o.port, users, "%s has too little capacity to provide %s to %s"))
		}
	}
	for _, d := range s.disputes {
		for _, excluded := range d.excluded {
			rivals := names(d.provided, ownerOf, func(p span) bool { return p.close == none && p.owner != excluded.owner })
			if excluded.close == none && len(rivals) > 0 {
				waits = append(waits, waitFor(excluded.owner, d.port, rivals, "%s conflicts with %s, which %s would provide"))
				break
			}
		}
	}
	return noPlan(waits...)
}

// stuck explains why the sequencer can take no more steps.
func (q *sequencer) stuck() error {
	var waits []Wait
	for id, n := range q.nodes {
		if n.blocked != clearWay {
			waits = append(waits, q.explain(&q.steps[id], n.blocked))
		}
	}
	for _, t := range q.turns {
		if i := slices.IndexFunc(t.entering, func(id int) bool { return !q.nodes[id].taken }); i >= 0 && i+1 < len(t.entering) {
			first, second := q.steps[t.entering[i]].owner, q.steps[t.entering[i+1]].owner
			waits = append(waits, waitFor(second, "", []string{first.name}, "%[1]s waits for its turn after %[3]s"))
		}
	}
	said := map[string]bool{}
	return &NoPlanError{Waits: slices.DeleteFunc(waits, func(w Wait) bool {
		repeated := said[w.Reason]
		said[w.Reason] = true
		return repeated
	})}
}

func (q *sequencer) explain(st *step, o obstacle) Wait {
	switch {
	case o.dispute != nil:
		return q.explainClash(st, o.dispute)
	case o.offer != nil && st.do == Bind:
		format := "%[1]s waits for %[3]s to provide %[2]s"
		if q.at[o.offer.provider].serves(o.offer.port) {
			format = "%[1]s waits for %[3]s to have room for it on %[2]s"
		}
		return waitFor(st.link.requirer, o.offer.port, []string{o.offer.provider.name}, format)
	case o.offer != nil:
		users := names(o.offer.links, requirerOf, func(l *link) bool { return q.bound[l.index] })
		return waitFor(st.owner, o.offer.port, users, "%[1]s waits for some of %[3]s to unbind %[2]s")
	case o.demand.requirer == st.owner:
		missing := names(o.demand.links, providerOf, func(l *link) bool { return !q.isLive(l) || l == l.self })
		if len(missing) == 0 {
			return waitFor(st.owner, o.demand.port, nil, "%[1]s waits for %[2]s, and has too few bindings for it")
		}
		return waitFor(st.owner, o.demand.port, missing, "%s waits for %s from %s")
	}
	provider := st.owner
	if st.do == Unbind {
		provider = providerOf(st.link)
	}
	return waitFor(provider, o.demand.port, []string{o.demand.requirer.name}, "%[1]s waits for %[3]s to stop needing its %[2]s")
}

func (q *sequencer) explainClash(st *step, d *dispute) Wait {
	now := func(s span) bool {
		return s.owner != st.owner && (s.open == none || q.nodes[s.open].taken) && (s.close == none || !q.nodes[s.close].taken)
	}
	if providers := names(d.provided, ownerOf, now); st.to.excludes(d.port) && len(providers) > 0 {
		return waitFor(st.owner, d.port, providers, "%[1]s waits for %[3]s to stop providing %[2]s, which it conflicts with")
	}
	return waitFor(st.owner, d.port, names(d.excluded, ownerOf, now), "%[1]s waits for %[3]s to stop conflicting with %[2]s")
}

// names lists one instance of each item that passes a test.
func names[T any](items []T, of func(T) *instance, passes func(T) bool) []string {
	var list []string
	for _, item := range items {
		if passes(item) {
			list = append(list, of(item).name)
		}
	}
	return list
}

func providerOf(l *link) *instance { return l.offer.provider }
func requirerOf(l *link) *instance { return l.requirer }
func ownerOf(s span) *instance     { return s.owner }
