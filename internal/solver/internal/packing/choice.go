package packing

// A Choice is a restriction that can be met in several ways. For a point that breaks it, it returns
// alternatives: sets of rows that each exclude the point, and of which every valid answer keeps one.
type Choice func(Point) (alternatives [][]Row, kept bool)

// A Point is an answer, or the relaxation of one.
type Point struct {
	uses   []Use
	shares []share
}

// Value is the form's value at the point.
func (p Point) Value(f *Form) float64 { return float64(f.total(p.uses)) + f.value(p.shares) }

// Keeps is exact for an answer, and forgives the rounding in a relaxation.
func (p Point) Keeps(r Row) bool {
	if p.shares == nil {
		value := r.Form.total(p.uses)
		return r.Low <= value && value <= r.High
	}
	const slack = 0.25
	value := r.Form.value(p.shares)
	return toFloat(r.Low)-slack <= value && value <= toFloat(r.High)+slack
}

// brokenChoice returns the alternatives of the first choice that the point breaks, or nil.
func (s *search) brokenChoice(p Point) [][]Row {
	for _, choice := range s.Choices {
		switch alternatives, kept := choice(p); {
		case kept:
		case len(alternatives) == 0:
			return [][]Row{{{s.machines, 1, 0}}} // a row that nothing keeps
		default:
			return alternatives
		}
	}
	return nil
}
