package simplex

import (
	"math"
	"slices"
)

// Start sets the basis from which Solve begins: as many of the first basic columns as are
// independent, in place of rows that sides holds at a bound. Rows beyond sides are Free.
func (p *Program) Start(basic int, sides []Side) {
	for j := range p.variables {
		p.variables[j].basic = j >= p.rows && j < p.rows+basic
	}
	for i := range p.rows {
		v := &p.variables[i]
		v.basic = i >= len(sides) || sides[i] == Free
		v.value = v.low
		if math.IsInf(v.low, -1) || !v.basic && sides[i] == AtHigh && !math.IsInf(v.high, 1) {
			v.value = v.high
		}
	}
	p.invert()
}

// invert computes the inverse and the values afresh, repairing a basis that is singular.
func (p *Program) invert() {
	m := p.rows
	p.inverse, p.duals = zeros(p.inverse, m*m), zeros(p.duals, m)
	p.direction, p.scratch = zeros(p.direction, m), zeros(p.scratch, m)
	p.basis = p.basis[:0]
	for i := range m {
		p.basis = append(p.basis, i)
		p.inverse[i*m+i] = -1
	}
	for j := m; j < len(p.variables); j++ {
		if v := &p.variables[j]; v.basic {
			v.basic = p.install(j)
		}
		p.variables[j].value = 0
	}
	for _, j := range p.basis {
		p.variables[j].basic = true
	}
	p.updates = 0
	p.computeValues()
}

// install puts a column in the place of a row's value that is not meant to be basic.
func (p *Program) install(j int) bool {
	p.computeDirection(j)
	place, largest := -1, 1e-7
	for i, d := range p.direction {
		if p.basis[i] == i && !p.variables[i].basic && math.Abs(d) > largest {
			place, largest = i, math.Abs(d)
		}
	}
	if place >= 0 {
		p.exchange(place, j)
	}
	return place >= 0
}

func (p *Program) computeValues() {
	for i := range p.rows {
		p.scratch[i] = 0
		if v := &p.variables[i]; !v.basic {
			p.scratch[i] = v.value
		}
	}
	for i, j := range p.basis {
		sum := 0.0
		for k, x := range p.inverseRow(i) {
			sum += float64(x * p.scratch[k])
		}
		p.variables[j].value = sum
	}
}

// computeDirection finds how fast each basic variable falls as variable j rises.
func (p *Program) computeDirection(j int) {
	entries := p.variables[j].entries
	for i := range p.direction {
		p.direction[i] = dot(p.inverseRow(i), entries)
	}
}

// exchange updates the inverse for variable j, whose direction is current, taking a place.
func (p *Program) exchange(place, j int) {
	pivotRow := p.inverseRow(place)
	scale := 1 / p.direction[place]
	for k := range pivotRow {
		pivotRow[k] *= scale
	}
	for i, d := range p.direction {
		if i != place && math.Abs(d) > 1e-14 {
			addMultiple(p.inverseRow(i), -d, pivotRow)
		}
	}
	p.basis[place] = j
	p.updates++
}

func (p *Program) inverseRow(i int) []float64 { return p.inverse[i*p.rows : (i+1)*p.rows] }

func addMultiple(to []float64, factor float64, from []float64) {
	to = to[:len(from)]
	for k, x := range from {
		to[k] += float64(factor * x)
	}
}

func zeros(buffer []float64, n int) []float64 {
	buffer = slices.Grow(buffer[:0], n)[:n]
	clear(buffer)
	return buffer
}
