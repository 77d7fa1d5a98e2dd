package packing

import (
	"math"
	"slices"
)

// dive looks for an answer near a relaxation: it settles the whole machines, or else the largest
// fraction of one, and solves what is left again. It proves nothing.
func (s *search) dive(from *node, shares []share) {
	n := *from
	var settled []Use
	for range 50 + 4*len(n.rows) {
		uses := wholeMachines(shares)
		if len(uses) == 0 {
			uses = s.largestFraction(&n, shares)
		}
		if len(uses) == 0 {
			return
		}
		settled = append(settled, uses...)
		if s.consider(settled) {
			return
		}
		n.rows, n.bound = remainder(n.rows, uses), 0
		r := s.relax(&n)
		if r == nil || s.costs.total(settled)+n.bound > s.cutoff {
			return
		}
		shares = r.shares
	}
}

func wholeMachines(shares []share) []Use {
	var uses []Use
	for _, sh := range shares {
		if whole := int(math.Floor(sh.machines + wholeTolerance)); whole > 0 {
			uses = append(uses, Use{sh.pattern, whole})
		}
	}
	return uses
}

// largestFraction rounds up the largest share of which a whole machine fits in the totals.
func (s *search) largestFraction(n *node, shares []share) []Use {
	var uses []Use
	most, largest := s.mostAt(n), 0.0
	for _, sh := range shares {
		if sh.machines > largest && sh.pattern.within(most) {
			uses, largest = []Use{{sh.pattern, 1}}, sh.machines
		}
	}
	return uses
}

// remainder returns the rows that the other machines must keep, once uses are settled.
func remainder(rows []Row, uses []Use) []Row {
	rows = slices.Clone(rows)
	for i := range rows {
		settled := rows[i].Form.total(uses)
		if rows[i].Low != -Unbounded {
			rows[i].Low -= settled
		}
		if rows[i].High != Unbounded {
			rows[i].High -= settled
		}
	}
	return rows
}
