package packing

import (
	"math"
	"slices"
)

// Unbounded is the missing High of a row, and its negative the missing Low.
const Unbounded = math.MaxInt64

// A Row keeps the value of a form between two bounds.
type Row struct {
	Form      *Form
	Low, High int64
}

// A Form is a whole number that is summed over the machines of an answer.
type Form struct {
	// PerItem is added for each item held. It may be nil.
	PerItem []int64
	// PerKind is added for each machine that holds at least Floor. It may be nil.
	PerKind []int64
	Floor   []Part
	Extras  []Extra
}

// of is what one machine with the pattern adds to the form.
func (f *Form) of(p *Pattern) int64 {
	var sum int64
	if f.PerItem != nil {
		for _, part := range p.Parts {
			sum += f.PerItem[part.Item] * int64(part.Count)
		}
	}
	if f.PerKind != nil && f.PerKind[p.Kind] != 0 && p.covers(f.Floor) {
		sum += f.PerKind[p.Kind]
	}
	for _, e := range f.Extras {
		if c := e.PerKind[p.Kind]; c != 0 {
			sum += c * p.read(e.Measure)
		}
	}
	return sum
}

func (f *Form) total(uses []Use) int64 {
	var sum int64
	for _, use := range uses {
		sum += f.of(use.Pattern) * int64(use.Machines)
	}
	return sum
}

func (f *Form) value(shares []share) float64 {
	sum := 0.0
	for _, sh := range shares {
		sum += float64(float64(f.of(sh.pattern)) * sh.machines)
	}
	return sum
}

func (f *Form) equal(g *Form) bool {
	return f == g || f.Extras == nil && g.Extras == nil &&
		slices.Equal(f.Floor, g.Floor) && slices.Equal(f.PerKind, g.PerKind) && slices.Equal(f.PerItem, g.PerItem)
}

// restrict returns rows with more added. A form that is already there keeps its place.
func restrict(rows []Row, more ...Row) []Row {
	rows = append(make([]Row, 0, len(rows)+len(more)), rows...)
	for _, row := range more {
		i := slices.IndexFunc(rows, func(r Row) bool { return r.Form.equal(row.Form) })
		if i < 0 {
			rows = append(rows, row)
			continue
		}
		rows[i].Low, rows[i].High = max(rows[i].Low, row.Low), min(rows[i].High, row.High)
	}
	return rows
}

// unit returns n zeros but for a 1 at index i.
func unit(n, i int) []int64 {
	vector := make([]int64, n)
	vector[i] = 1
	return vector
}
