package simplex

import (
	"context"
	"math"
)

// A Status is how a solve ended.
type Status int

// Stalled means that the context ended or rounding kept the method from finishing.
const (
	Optimal Status = iota
	Infeasible
	Stalled
)

const (
	boundTolerance = 1e-8
	pivotTolerance = 1e-8
	// patience is the number of pivots without progress after which Bland's rule takes over.
	patience = 200
)

// Solve runs the primal simplex method from the current basis: it first removes the rows'
// violations, then lowers the cost.
func (p *Program) Solve(ctx context.Context) Status {
	idle := 0
	for step := range 20_000 + 100*p.rows {
		if step%64 == 63 && ctx.Err() != nil {
			break
		}
		if p.updates > 100+p.rows {
			p.invert()
		}
		feasible := p.computeDuals()
		j, sign := p.entering(feasible, idle > patience)
		switch {
		case j < 0 && feasible:
			return Optimal
		case j < 0:
			return Infeasible
		}
		p.computeDirection(j)
		place, length := p.leaving(j, sign, idle > patience)
		if math.IsInf(length, 1) {
			break
		}
		p.move(j, sign*length, place)
		if idle++; length > boundTolerance {
			idle = 0
		}
	}
	return Stalled
}

// violation is -1 below the bounds, 1 above them and 0 between.
func (v *variable) violation() float64 {
	switch {
	case v.value < v.low-boundTolerance:
		return -1
	case v.value > v.high+boundTolerance:
		return 1
	}
	return 0
}

// computeDuals prices the violations if there are any, and otherwise the cost.
func (p *Program) computeDuals() (feasible bool) {
	clear(p.duals)
	feasible = true
	for i, j := range p.basis {
		if weight := p.variables[j].violation(); weight != 0 {
			feasible = false
			addMultiple(p.duals, weight, p.inverseRow(i))
		}
	}
	if feasible {
		p.priceCost()
	}
	return feasible
}

func (p *Program) priceCost() {
	clear(p.duals)
	for i, j := range p.basis {
		if cost := p.variables[j].cost; cost != 0 {
			addMultiple(p.duals, cost, p.inverseRow(i))
		}
	}
	for i := range p.rows {
		if p.variables[i].basic {
			p.duals[i] = 0
		}
	}
}

// entering picks a variable worth moving, and the sign of its move; or -1.
func (p *Program) entering(feasible, first bool) (best int, sign float64) {
	best = -1
	steepest := 0.0
	for j := range p.variables {
		v := &p.variables[j]
		if v.basic || v.low == v.high {
			continue
		}
		gain, way := dot(p.duals, v.entries), 1.0
		if feasible {
			gain -= v.cost
		}
		if v.value == v.high {
			gain, way = -gain, -1
		}
		if gain > p.Tolerance && gain > steepest*v.norm {
			best, sign, steepest = j, way, gain/v.norm
			if first {
				break
			}
		}
	}
	return best, sign
}

// room is how far a basic variable moves, in the direction of rate, before it meets a bound.
func (v *variable) room(rate float64) float64 {
	switch violation := v.violation(); {
	case violation*rate > 0:
		return math.Inf(1)
	case violation < 0:
		return v.low - v.value
	case violation > 0:
		return v.value - v.high
	case rate > 0:
		return v.high - v.value
	}
	return v.value - v.low
}

// leaving is Harris's ratio test: of the variables that block at about the same length, it takes
// the largest pivot. The place is -1 if j reaches its own other bound first.
func (p *Program) leaving(j int, sign float64, first bool) (place int, length float64) {
	limit := math.Inf(1)
	for i, d := range p.direction {
		if size := math.Abs(d); size > pivotTolerance {
			room := p.variables[p.basis[i]].room(-sign * d)
			p.scratch[i] = room / size
			limit = min(limit, (max(room, 0)+boundTolerance/16)/size)
		}
	}
	if span := p.variables[j].high - p.variables[j].low; span <= limit {
		return -1, span
	}
	place = -1
	for i, d := range p.direction {
		if math.Abs(d) <= pivotTolerance || p.scratch[i] > limit {
			continue
		}
		if place < 0 || first && p.basis[i] < p.basis[place] || !first && math.Abs(d) > math.Abs(p.direction[place]) {
			place = i
		}
	}
	return place, max(p.scratch[place], 0)
}

// move changes variable j by delta and, unless place is -1, makes it basic there.
func (p *Program) move(j int, delta float64, place int) {
	p.variables[j].value += delta
	for i, d := range p.direction {
		p.variables[p.basis[i]].value -= float64(delta * d)
	}
	stopped := &p.variables[j]
	if place >= 0 {
		stopped.basic = true
		stopped = &p.variables[p.basis[place]]
		stopped.basic = false
		p.exchange(place, j)
	}
	if math.Abs(stopped.value-stopped.low) <= math.Abs(stopped.value-stopped.high) {
		stopped.value = stopped.low
	} else {
		stopped.value = stopped.high
	}
}
