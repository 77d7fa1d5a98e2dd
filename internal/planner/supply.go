package planner

import (
	"cmp"
	"math"
	"slices"
)

// A supply is a time in which a binding is made and its provider serves the port.
type supply struct {
	// It lasts from the later of starts to the earlier of ends, which the sequence has at from and until.
	starts, ends [2]int
	from, until  int
	// held says that the requirer counts on it; released is the last move that stopped doing so.
	held     bool
	released int
}

// supplies returns a demand's supplies, those that last longest first.
func (z loosener) supplies(d *demand) []*supply {
	var all []*supply
	for _, l := range d.links {
		bind := l.bind
		if l.had {
			bind = none
		}
		for _, served := range l.offer.served {
			all = append(all, &supply{starts: [2]int{bind, served.open}, ends: [2]int{l.unbind, served.close}, released: none,
				from: max(z.opens(bind), z.opens(served.open)), until: min(z.closes(l.unbind), z.closes(served.close))})
		}
	}
	slices.SortStableFunc(all, func(a, b *supply) int { return cmp.Or(cmp.Compare(b.until, a.until), a.from-b.from) })
	return all
}

// keepSupplied follows a requirer through its moves, holding as many supplies as each stage needs.
// A supply that is held ends only after its successor has started, or the need has passed.
func (z loosener) keepSupplied(d *demand) {
	if len(d.needed) == 0 {
		return
	}
	all := z.supplies(d)
	held := z.hold(nil, all, d.requirer.start.Requires[d.port], none)
	for _, move := range d.requirer.moves {
		need := z.steps[move].to.Requires[d.port]
		z.handOver(held, all, z.opens(move))
		// The requirer's own port can end with the very move.
		if i := slices.IndexFunc(held, func(s *supply) bool { return s.until == z.opens(move) }); i >= 0 {
			held = z.release(held, i, move)
		}
		for len(held) > need {
			held = z.release(held, len(held)-1, move)
		}
		held = z.hold(held, all, need, move)
	}
	z.handOver(held, all, math.MaxInt)
}

// hold adds supplies that are there once a move is made, until held has enough or none is left.
func (z loosener) hold(held, all []*supply, need, move int) []*supply {
	for _, s := range all {
		if len(held) >= need {
			break
		}
		if s.freeAt(z.opens(move)) {
			s.held, held = true, append(held, s)
			z.keep(s.starts[0], move)
			z.keep(s.starts[1], move)
		}
	}
	return held
}

// release lets one held supply end, once a move is made.
func (z loosener) release(held []*supply, i, move int) []*supply {
	held[i].held, held[i].released = false, move
	z.keep(move, held[i].ends[:]...)
	return slices.Delete(held, i, i+1)
}

func (s *supply) freeAt(time int) bool { return !s.held && s.from <= time && time < s.until }

// handOver replaces, earliest first, the held supplies that end before the given time.
func (z loosener) handOver(held, all []*supply, time int) {
	for len(held) > 0 {
		old := slices.MinFunc(held, func(a, b *supply) int { return cmp.Compare(a.until, b.until) })
		if old.until >= time {
			return
		}
		// The sequence is valid, so it has a spare at this time.
		next := all[slices.IndexFunc(all, func(s *supply) bool { return s.freeAt(old.until) })]
		next.held, held[slices.Index(held, old)] = true, next
		for _, first := range []int{next.starts[0], next.starts[1], next.released} {
			z.keep(first, old.ends[:]...)
		}
	}
}
