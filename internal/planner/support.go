package planner

import (
	"fmt"
	"slices"
)

// A support holds the stages that could be reached if instances were free and no port were ever
// withdrawn. Without conflicts, and from nothing, each of them really can be.
type support struct {
	// rank orders the stages so that each needs only earlier ones, and via gives the one before it.
	rank map[*stage]int
	via  map[*stage]*stage
	// serving lists, by port, the stages that are reached or running, earliest first.
	serving map[string][]*stage
}

func (s *support) has(at *stage) bool { return s.rank[at] > 0 }

// support works outwards from the first stages, and from those of running instances if they may move.
func (q *quest) support(running bool) *support {
	s := &support{rank: map[*stage]int{}, via: map[*stage]*stage{}, serving: map[string][]*stage{}}
	var queue []*stage
	parked, serves := map[string][]*stage{}, map[*stage]bool{}
	serve := func(at *stage) {
		for _, port := range at.provided {
			if at.serves(port) && !serves[at] {
				s.serving[port] = append(s.serving[port], at)
				queue, parked[port] = append(queue, parked[port]...), nil
			}
		}
		serves[at] = true
	}
	reach := func(at *stage) {
		s.rank[at] = len(s.rank) + 1
		serve(at)
		for _, next := range at.next {
			if s.via[next] == nil && !s.has(next) {
				s.via[next], queue = at, append(queue, next)
			}
		}
	}
	for _, life := range q.types {
		if !slices.ContainsFunc(life.first.required, life.first.needs) {
			reach(life.first)
		}
	}
	for _, a := range q.named {
		if serve(a.start); running && a.start != nowhere && !s.has(a.start) {
			reach(a.start)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if port, lacks := s.lack(queue[0]); lacks {
			parked[port] = append(parked[port], queue[0])
		} else if !s.has(queue[0]) {
			reach(queue[0])
		}
	}
	return s
}

// lack finds a port of which too few providers can stand beside an instance in the stage.
func (s *support) lack(at *stage) (string, bool) {
	for _, port := range at.required {
		short := at.Requires[port] - count(at.serves(port))
		for _, provider := range s.serving[port] {
			if short <= 0 || at.clashes(provider) {
				continue
			}
			if short--; !provider.clashes(provider) {
				short = 0
			}
		}
		if short > 0 {
			return port, true
		}
	}
	return "", false
}

// way returns the stages by which a new instance comes to one that is reached.
func (s *support) way(to *stage) []*stage {
	path, _ := climb(s.via, to.life.first, to)
	return append([]*stage{to.life.first}, path...)
}

// whyNot explains why no instance gets from one stage to another, following the causes for a few links.
func (q *quest) whyNot(name string, from, to *stage) []Wait {
	var waits []Wait
	for seen := map[*stage]bool{}; to != nil && !seen[to] && len(waits) < shown-1; from = nowhere {
		seen[to] = true
		port, cause, next := q.barrier(from, to)
		reason := to.title() + " cannot be reached"
		if name != "" {
			reason = name + " cannot reach " + to.title()
		}
		waits = append(waits, Wait{Instance: name, Port: port, Reason: reason + ": " + cause})
		name, to = "", next
	}
	return waits
}

// barrier words the first obstacle on a shortest way, and returns any stage that is to blame for it.
func (q *quest) barrier(from, to *stage) (port, cause string, blamed *stage) {
	if from == nowhere {
		from = to.life.first
		if i := slices.IndexFunc(from.required, from.needs); i >= 0 {
			return from.required[i], fmt.Sprintf("its first state requires %s, and nothing can be bound before it is created", from.required[i]), nil
		}
	}
	path, _ := to.life.path(from, to)
	i := slices.IndexFunc(path, func(at *stage) bool { return !q.possible.has(at) })
	if i < 0 {
		return "", "no transitions lead there from " + from.title(), nil
	}
	at, subject := path[i], "it"
	if at != to {
		subject = at.title() + ", on the way,"
	}
	port, _ = q.possible.lack(at)
	titles := func(stages []*stage) string {
		var list []string
		for _, s := range stages {
			list = append(list, s.title())
		}
		return abridge(list, ", ")
	}
	switch reached, all := q.possible.serving[port], q.offering[port]; {
	case len(all) == 0:
		return port, fmt.Sprintf("%s requires %s, which nothing provides", subject, port), nil
	case len(reached) == 0:
		return port, fmt.Sprintf("%s requires %s, which only %s can provide", subject, port, titles(all)), all[0]
	default:
		return port, fmt.Sprintf("%s requires %s from %d, and conflicts keep that many of %s from running beside it",
			subject, port, at.Requires[port], titles(reached)), nil
	}
}
