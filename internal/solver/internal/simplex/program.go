// Package simplex solves small linear programs whose columns arrive over time.
//
// It computes in floating point and promises nothing exact: callers check what it returns.
// Products are wrapped in float64() where they are added up, which forbids fused multiply-add,
// so that every processor takes the same pivots.
package simplex

import "math"

// An Entry is a column's coefficient in one row.
type Entry struct {
	Row   int
	Value float64
}

// A Side says where a row's value stands in a basis.
type Side uint8

// A row is Free when its value follows from the columns, and otherwise held at one of its bounds.
const (
	Free Side = iota
	AtLow
	AtHigh
)

// A variable is a column, or the value of a row, which is a column of one -1.
type variable struct {
	entries         []Entry
	cost, low, high float64
	value           float64
	norm            float64
	basic           bool
}

// A Program minimises the cost of non-negative columns, keeping each row between its bounds.
// Costs should be scaled to at most 1.
type Program struct {
	// Tolerance is how far below zero a reduced cost may be in an optimal solution.
	Tolerance float64

	rows      int
	variables []variable // the rows' values, then the columns
	entries   []Entry
	basis     []int
	inverse   []float64 // of the basis, by rows
	duals     []float64
	direction []float64
	scratch   []float64
	updates   int // pivots since the inverse was last computed afresh
}

// Reset empties the program, keeping its memory.
func (p *Program) Reset() {
	p.rows, p.variables, p.entries = 0, p.variables[:0], p.entries[:0]
}

// AddRow adds a row, of which at least one bound is finite. All rows come before any column.
func (p *Program) AddRow(low, high float64) {
	p.add(variable{low: low, high: high}, []Entry{{p.rows, -1}})
	p.rows++
}

// AddColumn adds a column at zero. It may be called between solves.
func (p *Program) AddColumn(cost float64, entries []Entry) {
	p.add(variable{cost: cost, high: math.Inf(1)}, entries)
}

func (p *Program) add(v variable, entries []Entry) {
	start := len(p.entries)
	p.entries = append(p.entries, entries...)
	v.entries = p.entries[start:]
	squares := 1.0
	for _, e := range entries {
		squares += float64(e.Value * e.Value)
	}
	v.norm = math.Sqrt(squares)
	p.variables = append(p.variables, v)
}

// Value is the amount of a column in the last solution.
func (p *Program) Value(column int) float64 { return p.variables[p.rows+column].value }

// Basic reports whether a column is in the basis.
func (p *Program) Basic(column int) bool { return p.variables[p.rows+column].basic }

// ReducedCost is a column's cost less its worth at the duals of an optimal solution.
func (p *Program) ReducedCost(column int) float64 {
	v := &p.variables[p.rows+column]
	return v.cost - dot(p.duals, v.entries)
}

// Dual is the price of a row. After Infeasible, the prices are those of the rows' total violation.
func (p *Program) Dual(row int) float64 { return p.duals[row] }

// Sides returns where each row stands, for a later Start.
func (p *Program) Sides() []Side {
	sides := make([]Side, p.rows)
	for i := range sides {
		switch v := &p.variables[i]; {
		case v.basic:
		case v.value == v.low:
			sides[i] = AtLow
		default:
			sides[i] = AtHigh
		}
	}
	return sides
}

func dot(dense []float64, entries []Entry) float64 {
	sum := 0.0
	for _, e := range entries {
		sum += float64(dense[e.Row] * e.Value)
	}
	return sum
}
