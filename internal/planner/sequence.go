package planner

// A sequencer looks for one valid order of all the steps. It always takes a step that breaks only
// the weakest wishes, if it must break any, and never takes one back.
type sequencer struct {
	*world
	nodes []node
	// ready queues the steps whose edges are met, by the strongest wish that each would break.
	// A step is queued again when that falls, and its older entries are skipped.
	ready  [strengths][]int
	parked map[obstacle][]int
	order  []int
}

// A node is what the sequencer knows of a step.
type node struct {
	followers []follower
	// waiting counts the steps that should come first: at 0 by an edge, and otherwise by a wish.
	waiting [strengths]int32
	taken   bool
	// time is its place in the order, once taken.
	time    int
	blocked obstacle
}

type follower struct {
	step     int
	strength strength
}

// cost is the strength of the strongest wish that taking the step now would break.
func (n *node) cost() strength {
	for s := strengths - 1; s > 0; s-- {
		if n.waiting[s] > 0 {
			return s
		}
	}
	return 0
}

func newSequencer(s *system, ws *wishes) *sequencer {
	q := &sequencer{world: newWorld(s), nodes: make([]node, len(s.steps)), parked: map[obstacle][]int{}}
	follow := func(e edge, s strength) {
		q.nodes[e.from].followers = append(q.nodes[e.from].followers, follower{e.to, s})
		q.nodes[e.to].waiting[s]++
	}
	for _, e := range s.edges {
		follow(e, 0)
	}
	for s, equals := range ws {
		for _, w := range equals {
			follow(w.edge(0), strength(s))
		}
	}
	return q
}

// run takes steps until none can be taken.
func (q *sequencer) run() {
	for id := range q.nodes {
		q.enqueue(id)
	}
	for id := q.next(); id != none; id = q.next() {
		if o := q.obstacle(&q.steps[id]); o != clearWay {
			q.nodes[id].blocked = o
			q.parked[o] = append(q.parked[o], id)
		} else {
			q.commit(id)
		}
	}
}

func (q *sequencer) finished() bool { return len(q.order) == len(q.steps) }

func (q *sequencer) enqueue(id int) {
	if n := &q.nodes[id]; n.waiting[0] == 0 && !n.taken {
		q.ready[n.cost()] = append(q.ready[n.cost()], id)
	}
}

func (q *sequencer) next() int {
	for s := range q.ready {
		for len(q.ready[s]) > 0 {
			id := q.ready[s][0]
			q.ready[s] = q.ready[s][1:]
			if n := &q.nodes[id]; !n.taken && n.blocked == clearWay {
				return id
			}
		}
	}
	return none
}

func (q *sequencer) commit(id int) {
	q.nodes[id].taken, q.nodes[id].time = true, len(q.order)
	q.order = append(q.order, id)
	q.take(&q.steps[id], q.wake)
	for _, f := range q.nodes[id].followers {
		if q.nodes[f.step].waiting[f.strength]--; q.nodes[f.step].waiting[f.strength] == 0 {
			q.enqueue(f.step)
		}
	}
}

func (q *sequencer) wake(o obstacle) {
	for _, id := range q.parked[o] {
		q.nodes[id].blocked = clearWay
		q.enqueue(id)
	}
	delete(q.parked, o)
}
