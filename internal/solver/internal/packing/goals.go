package packing

import "cmp"

// An Order lists what to minimise: the forms Before, then the cost if Priced, then the forms After.
type Order struct {
	Before []*Form
	Priced bool
	After  []*Form
}

// anyCost is the cutoff of a search to which cost is only a guide.
const anyCost = Unbounded - 1

func (s *search) run() (*Solution, error) {
	order := s.Order
	if order == nil {
		order = &Order{Priced: true, After: []*Form{s.counted, s.weight}}
	}
	// Where nothing costs anything, the search counts machines instead, which may not be a goal.
	priced := order.Priced && (s.costUnit > 0 || len(order.After) > 0 && order.After[0].equal(s.costs))
	onlyAny := s.anyAnswer
	// Using no machine at all is best if it is valid, unless a goal may gain by more.
	onlyEmpty := len(s.Kinds) == 0 || len(s.Items) == 0
	if s.consider(nil) && (s.Order == nil || onlyAny || onlyEmpty) {
		return &Solution{Optimal: true}, nil
	}
	if onlyEmpty {
		return nil, ErrInfeasible
	}
	root := &node{rows: s.goal}
	s.list(root, s.newPrices(nil, nil, false), 1, s.effort.firstListing)
	s.anyAnswer = onlyAny || !priced || len(order.Before) > 0
	first := *root
	bound := s.explore(&first)
	switch {
	case !s.solved && bound > s.cutoff:
		return nil, ErrInfeasible
	case !s.solved:
		return nil, cmp.Or(s.ctx.Err(), errUndecided)
	case onlyAny:
		return &Solution{Uses: s.best}, nil
	}
	root.start = first.start
	gap, optimal := s.pursue(root, order, priced, bound)
	return &Solution{Uses: s.best, Cost: s.costs.total(s.best) * s.costUnit, Gap: gap, Optimal: optimal}, nil
}

// pursue takes the goals in turn, given an answer and the bound on the cost that came with it.
// The gap is that of the first goal.
func (s *search) pursue(root *node, order *Order, priced bool, bound int64) (gap int64, optimal bool) {
	for i, form := range order.Before {
		if gap := s.minimise(root, form, anyCost); gap > 0 && i == 0 {
			return gap, false
		} else if gap > 0 {
			return 0, false
		}
	}
	cutoff := int64(anyCost)
	if priced {
		if len(order.Before) > 0 {
			trial := *root
			s.goal, s.anyAnswer, s.cutoff = root.rows, false, s.costs.total(s.best)-1
			bound = s.explore(&trial)
		}
		if cutoff = s.costs.total(s.best); bound < cutoff && len(order.Before) == 0 {
			return (cutoff - bound) * s.costUnit, false
		} else if bound < cutoff {
			return 0, false
		}
		root.bound = cutoff
	}
	for _, form := range order.After {
		if s.minimise(root, form, cutoff) > 0 {
			return 0, false
		}
	}
	return 0, true
}

// minimise lowers a form as far as the cutoff on the cost allows, and adds that limit to the root.
// It asks for any answer under trial limits, which keeps costs out of the rows, where they would
// be too large to compare exactly. It returns the gap that is left if it could not finish.
func (s *search) minimise(root *node, form *Form, cutoff int64) int64 {
	low, high := s.least(form), form.total(s.best)
	for limit := high - 1; low < high; limit = low + (high-1-low)/2 {
		trial := *root
		trial.rows = restrict(root.rows, Row{form, -Unbounded, limit})
		s.goal, s.cutoff, s.anyAnswer = trial.rows, cutoff, true
		switch bound := s.explore(&trial); {
		case s.cutoff < cutoff:
			high = form.total(s.best)
		case bound > s.cutoff:
			low = limit + 1
		default:
			return high - low
		}
	}
	root.rows = restrict(root.rows, Row{form, high, high})
	return 0
}

// least is a plain lower bound on a form.
func (s *search) least(f *Form) int64 {
	if f == s.counted {
		return s.leastMachines()
	}
	var sum int64
	for i, c := range f.PerItem {
		sum += min(c*int64(s.Items[i].Min), c*int64(s.Items[i].Max))
	}
	for k, kind := range s.Kinds {
		var each int64
		if f.PerKind != nil {
			each = f.PerKind[k]
		}
		for _, e := range f.Extras {
			each += min(e.PerKind[k]*e.Measure.Low, e.PerKind[k]*e.Measure.High)
		}
		sum = max(sum+min(each, 0)*int64(min(kind.Max, s.Machines)), -Unbounded/2)
	}
	return sum
}

func (s *search) leastMachines() int64 {
	forced, spread := 0, 0
	for _, kind := range s.Kinds {
		forced += kind.Min
	}
	for i, item := range s.Items {
		if s.most[i] > 0 && item.Weight > 0 {
			spread = max(spread, (item.Min+s.most[i]-1)/s.most[i])
		}
	}
	return int64(max(forced, spread))
}
