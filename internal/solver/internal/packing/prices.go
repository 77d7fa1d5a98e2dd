package packing

import (
	"math"
	"slices"
)

// prices are a linear program's duals, rounded to fixed point. Whatever their values, an answer
// that keeps the rows costs at least base plus the reduced costs of its machines, so rounding in
// the program can weaken a bound but never falsify it.
type prices struct {
	// one is the fixed-point value of a unit of cost.
	one int64
	// dualUnit is the cost that a dual of 1 stood for.
	dualUnit float64
	base     int64
	perItem  []int64
	// perKind is the reduced cost of an empty machine.
	perKind []int64
	bonuses []bonus
	extras  []pricedExtra
}

// A bonus is the price of a row that counts the machines holding at least some floor.
type bonus struct {
	form  *Form
	price int64
}

// fixedBits leaves room in an int64 for the sum of a few values of the largest magnitude.
const fixedBits = 59

// newPrices rounds duals, given in units of cost. Without costs, a bound above zero proves that
// no answer keeps the rows.
func (s *search) newPrices(rows []Row, duals []float64, withCosts bool) *prices {
	magnitude := 1.0
	if withCosts {
		magnitude = float64(s.dearest)
	}
	for i, row := range rows {
		if side := row.side(duals[i]); side == Unbounded || side == -Unbounded {
			duals[i] = 0
		} else if duals[i] != 0 {
			magnitude += float64(math.Abs(duals[i]) * (math.Abs(float64(side)) + s.reach(row.Form)))
		}
	}
	p := &prices{one: 1, perItem: make([]int64, len(s.Items)), perKind: make([]int64, len(s.Kinds))}
	if magnitude < 1<<fixedBits {
		_, exponent := math.Frexp(magnitude)
		p.one <<= fixedBits - exponent
		for i, row := range rows {
			p.add(row, int64(duals[i]*float64(p.one)))
		}
	}
	if withCosts {
		for k, cost := range s.costs.PerKind {
			p.perKind[k] += cost * p.one
		}
	}
	return p
}

// side is the bound of the row on which a price of this sign leans.
func (r Row) side(price float64) int64 {
	if price > 0 {
		return r.Low
	}
	return r.High
}

// reach bounds the size of what one machine adds to a form.
func (s *search) reach(f *Form) float64 {
	var largest int64
	for _, c := range f.PerKind {
		largest = max(largest, c, -c)
	}
	sum := float64(largest)
	for _, e := range f.Extras {
		weight := max(slices.Max(e.PerKind), -slices.Min(e.PerKind))
		sum += float64(float64(weight) * float64(max(e.Measure.High, -e.Measure.Low)))
	}
	for item, c := range f.PerItem {
		if c != 0 {
			sum += float64(math.Abs(float64(c)) * float64(s.most[item]+1))
		}
	}
	return sum
}

func (p *prices) add(row Row, price int64) {
	if price == 0 {
		return
	}
	p.base += price * row.side(float64(price))
	for item, c := range row.Form.PerItem {
		p.perItem[item] += price * c
	}
	for _, e := range row.Form.Extras {
		p.extras = append(p.extras, pricedExtra{Extra: e, price: price})
	}
	if len(row.Form.Floor) > 0 {
		p.bonuses = append(p.bonuses, bonus{row.Form, price})
		return
	}
	for kind, c := range row.Form.PerKind {
		p.perKind[kind] -= price * c
	}
}

func (p *prices) reducedCost(pattern *Pattern) int64 {
	cost := p.perKind[pattern.Kind]
	for _, part := range pattern.Parts {
		cost -= p.perItem[part.Item] * int64(part.Count)
	}
	for i := range p.extras {
		if e := &p.extras[i]; e.PerKind[pattern.Kind] != 0 {
			cost -= e.price * e.PerKind[pattern.Kind] * pattern.read(e.Measure)
		}
	}
	for _, b := range p.bonuses {
		if c := b.form.PerKind[pattern.Kind]; c != 0 && pattern.covers(b.form.Floor) {
			cost -= b.price * c
		}
	}
	return cost
}

// floor is the least fixed-point cost of an answer of at most so many machines, given the lowest
// reduced cost of any pattern.
func (p *prices) floor(lowest, machines int64) int64 {
	if lowest >= 0 {
		return p.base
	}
	if -lowest > (1<<fixedBits)/machines {
		return -2 << fixedBits
	}
	return p.base + lowest*machines
}

// roundUp turns a fixed-point bound into one on whole costs, which are never negative.
func (p *prices) roundUp(bound int64) int64 {
	return (max(bound, 0) + p.one - 1) / p.one
}
