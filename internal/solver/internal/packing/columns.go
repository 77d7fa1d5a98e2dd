package packing

import (
	"cmp"
	"math"
	"slices"
)

// An offer is a pattern with its reduced cost.
type offer struct {
	pattern     *Pattern
	reducedCost int64
}

// improving returns some of the patterns whose reduced cost is below the threshold, best first,
// and a lower bound on the reduced cost of every pattern of the node.
func (s *search) improving(n *node, p *prices, most []int, below int64) (offers []offer, lowest int64) {
	complete := true
	if n.listed {
		offers = cheapestListed(n.patterns, p, most, below, s.effort.columns)
	} else {
		offers, complete = s.generate(n, p, most, below)
	}
	switch {
	case !complete:
		return offers, -2 << fixedBits
	case len(offers) == 0:
		return nil, below
	}
	return offers, offers[0].reducedCost
}

func cheapestListed(patterns []*Pattern, p *prices, most []int, below int64, count int) []offer {
	var offers []offer
	for _, pattern := range patterns {
		if cost := p.reducedCost(pattern); cost < below && pattern.within(most) {
			offers = append(offers, offer{pattern, cost})
			if len(offers) == 4*count {
				offers = cheapest(offers, count)
				below = offers[count-1].reducedCost
			}
		}
	}
	return cheapest(offers, count)
}

func cheapest(offers []offer, count int) []offer {
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(a.reducedCost, b.reducedCost) })
	return offers[:min(len(offers), count)]
}

// generate searches each kind for its best pattern. It gives up on the best once it has a good
// one, since only the last round, which finds none, has to be complete.
func (s *search) generate(n *node, p *prices, most []int, below int64) (offers []offer, complete bool) {
	f := s.filler
	f.setPrices(p)
	good := -s.worthwhile(p)
	f.found = func(cost int64) {
		if s.outbid(f.kind, f.counts, f.room) {
			return
		}
		offers, f.below = append(offers, offer{newPattern(f.kind, f.counts), cost}), cost
		if cost < good {
			f.steps = min(f.steps, s.effort.polish)
		}
	}
	complete = true
	for _, kind := range s.openKinds(n) {
		f.below, f.steps = below, math.MaxInt
		f.walk(kind, most)
		complete = complete && f.steps >= 0
	}
	return cheapest(offers, max(s.effort.columns, len(s.Kinds))), complete
}

// list gives the node all its patterns with a reduced cost below the threshold, unless that takes
// more than so many steps.
func (s *search) list(n *node, p *prices, below int64, steps int) {
	var patterns []*Pattern
	f := s.filler
	f.setPrices(p)
	f.below, f.steps = below, steps
	f.found = func(int64) {
		if !s.outbid(f.kind, f.counts, f.room) {
			patterns = append(patterns, newPattern(f.kind, f.counts))
		}
	}
	most := s.mostAt(n)
	for _, kind := range s.openKinds(n) {
		if f.walk(kind, most); f.steps < 0 {
			return
		}
	}
	n.patterns, n.listed = patterns, true
}

// narrow drops the patterns that would by themselves lift the cost above the cutoff. Often so few
// remain that they can be listed, which spares the node's descendants the search for patterns.
func (s *search) narrow(n *node, r *relaxation) {
	if s.cutoff >= (2<<fixedBits)/r.prices.one || r.floor < 0 {
		return
	}
	below := s.cutoff*r.prices.one - r.floor + 1
	if !n.listed {
		if gap := float64(below) / float64(r.prices.one); n.listingGap == 0 || gap < n.listingGap/2 {
			n.listingGap = gap
			s.list(n, r.prices, below, s.effort.laterListing)
		}
		return
	}
	kept := s.kept[:0]
	for _, pattern := range n.patterns {
		if r.prices.reducedCost(pattern) < below {
			kept = append(kept, pattern)
		}
	}
	if s.kept = kept; len(kept) < len(n.patterns)*4/5 {
		n.patterns = slices.Clone(kept)
	}
}

// mostAt bounds each item on one machine, given the node's totals.
func (s *search) mostAt(n *node) []int {
	most := slices.Clone(s.most)
	for item := range most {
		most[item] = int(min(int64(most[item]), n.rows[item].High))
	}
	return most
}

// openKinds lists the kinds that no row of the node plainly rules out.
func (s *search) openKinds(n *node) []int {
	closed := make([]bool, len(s.Kinds))
	for _, row := range n.rows {
		if f := row.Form; row.High <= 0 && f.PerItem == nil && f.Floor == nil && f.Extras == nil && slices.Min(f.PerKind) >= 0 {
			for kind, c := range f.PerKind {
				closed[kind] = closed[kind] || c > 0
			}
		}
	}
	var open []int
	for kind := range closed {
		if !closed[kind] {
			open = append(open, kind)
		}
	}
	return open
}
