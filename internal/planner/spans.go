package planner

// A span is a stretch of one instance's life between two of its moves. It has no opening move if
// it holds from the start, and no closing move if it holds to the end.
type span struct {
	owner       *instance
	open, close int
}

// spans returns the stretches of an instance's life in which a property of a port holds.
func (s *system) spans(in *instance, port string, holds func(*stage, string) bool) []span {
	var spans []span
	held := holds(in.start, port)
	if held {
		spans = append(spans, span{in, none, none})
	}
	for _, move := range in.moves {
		now := holds(s.steps[move].to, port)
		if now && !held {
			spans = append(spans, span{in, move, none})
		} else if held && !now {
			spans[len(spans)-1].close = move
		}
		held = now
	}
	return spans
}

// eachStage visits every stage in which each instance will be.
func (s *system) eachStage(visit func(*instance, *stage)) {
	for _, in := range s.instances {
		visit(in, in.start)
		for _, move := range in.moves {
			visit(in, s.steps[move].to)
		}
	}
}

// tracePorts works out when each port is needed and served.
func (s *system) tracePorts() {
	s.eachStage(func(in *instance, at *stage) {
		for _, port := range at.required {
			s.demand(in, port)
		}
	})
	for _, d := range s.demands {
		d.needed = s.spans(d.requirer, d.port, (*stage).needs)
	}
	for _, o := range s.offers {
		if o.served = s.spans(o.provider, o.port, (*stage).serves); len(o.served) > 0 {
			for _, l := range o.links {
				l.usable++
			}
		}
	}
}

// traceDisputes works out when each port of a conflict is excluded and provided.
func (s *system) traceDisputes() {
	s.disputed = map[string]*dispute{}
	extend := func(spans *[]span, in *instance, port string, holds func(*stage, string) bool) {
		if len(*spans) == 0 || last(*spans).owner != in {
			*spans = append(*spans, s.spans(in, port, holds)...)
		}
	}
	s.eachStage(func(in *instance, at *stage) {
		for _, port := range at.Conflicts {
			if s.disputed[port] == nil {
				s.disputed[port] = &dispute{port: port, index: len(s.disputes)}
				s.disputes = append(s.disputes, s.disputed[port])
			}
			extend(&s.disputed[port].excluded, in, port, (*stage).excludes)
		}
	})
	s.eachStage(func(in *instance, at *stage) {
		for _, port := range at.provided {
			if d := s.disputed[port]; d != nil {
				extend(&d.provided, in, port, (*stage).provides)
			}
		}
	})
}

// eachClash visits, both ways round, every two spans that must not overlap.
func (s *system) eachClash(visit func(a, b span)) {
	for _, d := range s.disputes {
		for _, a := range d.excluded {
			for _, b := range d.provided {
				if a.owner != b.owner {
					visit(a, b)
					visit(b, a)
				}
			}
		}
	}
}

func last[T any](list []T) T { return list[len(list)-1] }
