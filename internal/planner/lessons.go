package planner

import "slices"

// maxRetries bounds how often a sequence is started again, which keeps the work linear.
const maxRetries = 8

// sequence looks for a valid order of the steps. Each time it gets stuck it starts again, trying
// to take the blocked steps before those that blocked them. If it fails it returns its first try.
func sequence(s *system, ws wishes) *sequencer {
	first := newSequencer(s, &ws)
	known := map[edge]bool{}
	for q, retries := first, 0; ; q, retries = newSequencer(s, &ws), retries+1 {
		if q.run(); q.finished() {
			return q
		}
		before := len(known)
		for id, n := range q.nodes {
			if lesson, ok := q.lesson(id, n.blocked, known); ok {
				known[lesson] = true
				ws.before(learnt, lesson.from, lesson.to)
			}
		}
		if len(known) == before || retries == maxRetries {
			return first
		}
	}
}

// lesson puts a blocked step before the latest step that helped to block it, and was not tried yet.
func (q *sequencer) lesson(id int, o obstacle, known map[edge]bool) (edge, bool) {
	st := &q.steps[id]
	culprits := slices.DeleteFunc(q.suspects(st, o), func(c int) bool {
		return c == none || !q.nodes[c].taken || known[edge{id, c}] || st.owner != nil && q.steps[c].owner == st.owner
	})
	if len(culprits) == 0 {
		return edge{}, false
	}
	return edge{id, slices.MaxFunc(culprits, func(a, b int) int { return q.nodes[a].time - q.nodes[b].time })}, true
}

// maxSuspects bounds the bindings or spans examined for one blocked step.
const maxSuspects = 32

func few[T any](list []T) []T { return list[:min(len(list), maxSuspects)] }

// suspects lists the steps that could raise an obstacle.
func (q *sequencer) suspects(st *step, o obstacle) []int {
	var steps []int
	switch {
	case o.demand != nil:
		for _, l := range few(o.demand.links) {
			steps = append(steps, l.unbind)
			for _, served := range l.offer.served {
				steps = append(steps, served.close)
			}
		}
		for _, needed := range o.demand.needed {
			steps = append(steps, needed.open)
		}
	case o.offer != nil:
		for _, l := range few(o.offer.links) {
			steps = append(steps, l.bind)
		}
		for _, move := range o.offer.provider.moves {
			if m := &q.steps[move]; m.to.capacity(o.offer.port) < m.from.capacity(o.offer.port) {
				steps = append(steps, move)
			}
		}
	case o.dispute != nil:
		for _, rival := range few(o.dispute.provided) {
			if st.to.excludes(o.dispute.port) {
				steps = append(steps, rival.open)
			}
		}
		for _, rival := range few(o.dispute.excluded) {
			if st.to.provides(o.dispute.port) {
				steps = append(steps, rival.open)
			}
		}
	}
	return steps
}
