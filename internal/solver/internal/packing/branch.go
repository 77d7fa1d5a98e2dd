package packing

import (
	"cmp"
	"math"
	"slices"
)

// wholeTolerance is how near a whole number a value must be to count as one.
const wholeTolerance = 1e-6

func distanceToWhole(x float64) float64 { return math.Abs(x - math.Round(x)) }

// alternatives splits a node so that no part keeps its relaxation; the more promising part is
// first. It returns nil if the relaxation is a valid answer.
//
// Coarse choices come first, since they move the bound most: how to meet a Choice, the totals, then
// which machines to pay for, and only then what goes with what.
func (s *search) alternatives(n *node, shares []share) [][]Row {
	if broken := s.brokenChoice(Point{shares: shares}); broken != nil {
		return broken
	}
	totals := make([]*Form, len(s.Items))
	for item := range totals {
		totals[item] = n.rows[item].Form
	}
	form := mostFractional(shares, totals)
	if !s.solved && n.depth > 4*len(s.Items) {
		form = cmp.Or(s.scarcestForm(shares), form)
	}
	if form == nil {
		if broken := s.brokenCondition(wholeValues(shares, totals)); broken != nil {
			return broken
		}
		form = s.fleetForm(shares)
	}
	if form == nil {
		form = s.contentForm(shares)
	}
	if form == nil {
		return nil
	}
	down := int64(math.Floor(form.value(shares)))
	return [][]Row{{{form, down + 1, Unbounded}}, {{form, -Unbounded, down}}}
}

func wholeValues(shares []share, forms []*Form) []int {
	values := make([]int, len(forms))
	for i, form := range forms {
		values[i] = int(math.Round(form.value(shares)))
	}
	return values
}

func (s *search) brokenCondition(totals []int) [][]Row {
	for _, condition := range s.Conditions {
		if alternatives := condition(totals); alternatives != nil {
			return alternatives
		}
	}
	return nil
}

func mostFractional(shares []share, forms []*Form) *Form {
	var best *Form
	farthest := wholeTolerance
	for _, form := range forms {
		if distance := distanceToWhole(form.value(shares)); distance > farthest {
			best, farthest = form, distance+1e-9
		}
	}
	return best
}

// scarcestForm returns a fractional count of the machines that hold some number of one item, for
// the item with the lowest Max. Where a few instances cannot be divided among machines, coarse
// choices would go on adding other instances without ever finding out.
func (s *search) scarcestForm(shares []share) *Form {
	var best *Form
	for _, sh := range shares {
		for _, part := range sh.pattern.Parts {
			if best != nil && s.Items[part.Item].Max >= s.Items[best.Floor[0].Item].Max {
				continue
			}
			if form := (&Form{PerKind: s.machines.PerKind, Floor: []Part{part}}); distanceToWhole(form.value(shares)) > wholeTolerance {
				best = form
			}
		}
	}
	return best
}

// fleetForm returns a fractional count of machines, whatever they hold.
func (s *search) fleetForm(shares []share) *Form {
	if form := mostFractional(shares, s.costStepForms(shares)); form != nil {
		return form
	}
	perKind := make([]float64, len(s.Kinds))
	for _, sh := range shares {
		perKind[sh.pattern.Kind] += sh.machines
	}
	// Counting a kind with all the dearer ones keeps the relaxation from escaping to a near twin.
	sum := 0.0
	for rank, kind := range slices.Backward(s.byCost) {
		if sum += perKind[kind]; distanceToWhole(sum) > wholeTolerance {
			form := &Form{PerKind: make([]int64, len(s.Kinds))}
			for _, dearer := range s.byCost[rank:] {
				form.PerKind[dearer] = 1
			}
			return form
		}
	}
	return nil
}

// costStepForms measures cost in the largest step that divides the cost of every kind in use.
// Where prices are proportional to size, the relaxation could otherwise trade one size for
// another at no cost, for as many branches as there are machines.
func (s *search) costStepForms(shares []share) []*Form {
	var step int64
	for _, sh := range shares {
		step = GCD(step, s.costs.PerKind[sh.pattern.Kind])
	}
	if step <= 1 || s.dearest/step > 4096 {
		return nil
	}
	form := &Form{PerKind: make([]int64, len(s.Kinds))}
	for kind, cost := range s.costs.PerKind {
		form.PerKind[kind] = (cost + step/2) / step
	}
	return []*Form{form}
}

// contentForm returns a fractional count of the machines of a kind that hold at least some floor.
// If any share is fractional there is one, since a largest such pattern is itself such a floor.
func (s *search) contentForm(shares []share) *Form {
	var forms []*Form
	for _, sh := range shares {
		if distanceToWhole(sh.machines) > wholeTolerance {
			form := &Form{PerKind: unit(len(s.Kinds), sh.pattern.Kind), Floor: sh.pattern.Parts}
			if distanceToWhole(form.value(shares)) > wholeTolerance {
				forms = append(forms, s.widen(form, shares))
			}
		}
	}
	return mostFractional(shares, forms)
}

// widen lowers the parts of a floor, smallest item first, while its count stays fractional. A short
// floor splits the answers more evenly.
func (s *search) widen(form *Form, shares []share) *Form {
	for _, item := range s.bySize {
		i := slices.IndexFunc(form.Floor, func(part Part) bool { return part.Item == item })
		if i < 0 {
			continue
		}
		for count := 0; count < form.Floor[i].Count; count = max(1, 2*count) {
			if wider := form.lowered(i, count); distanceToWhole(wider.value(shares)) > 0.01 {
				form = wider
				break
			}
		}
	}
	return form
}

// lowered returns the form with a smaller count in one part of its floor.
func (f *Form) lowered(part, count int) *Form {
	floor := slices.Clone(f.Floor)
	if floor[part].Count = count; count == 0 {
		floor = slices.Delete(floor, part, part+1)
	}
	return &Form{PerKind: f.PerKind, Floor: floor}
}

// GCD is the greatest common divisor of two numbers that are not negative.
func GCD(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
