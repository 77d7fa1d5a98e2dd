package spec

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver"
)

// maxCases bounds the ways in which variables decide whether unused machines count, in one comparison.
const maxCases = 64

// Compile returns the formula that says the same. Its error is an *Error.
func (s *Spec) Compile(names Names) (solver.Formula, error) {
	c := &compiler{scanner: scanner{text: s.text}, names: names}
	formula := c.statement(s.root)
	if c.err != nil {
		return nil, c.err
	}
	return formula, nil
}

// Survey asks names about just the packages and the filters of a whole specification, for a caller
// that must know those before it can answer for Compile. Its error is an *Error.
func (s *Spec) Survey(names Names) error {
	for _, a := range s.particulars {
		var err error
		if a.thing != nil {
			_, err = names.Count(*a.thing)
		} else {
			_, err = names.Machines(a.machines.machines)
		}
		if err != nil {
			return errorAt(s.text, a.at, "%v", err)
		}
	}
	return nil
}

type compiler struct {
	scanner
	names Names
}

func (c *compiler) check(offset int, err error) {
	if err != nil {
		c.fail(offset, "%v", err)
	}
}

func (c *compiler) statement(s statement) solver.Formula {
	switch s := s.(type) {
	case *negation:
		return solver.Not{Formula: c.statement(s.of)}
	case *chain:
		formula := c.statement(s.first)
		for _, l := range s.links {
			formula = connect(formula, l.connective, c.statement(l.next))
		}
		return formula
	case *comparison:
		return c.comparison(s)
	case *each:
		exceptions := &each{s.span, s.machines, &negation{of: s.local}}
		return c.comparison(&comparison{s.span, []addend{{at: s.from, weight: 1, machines: exceptions}}, nil, solver.Equal})
	}
	return solver.All{}
}

func connect(left solver.Formula, connective string, right solver.Formula) solver.Formula {
	switch connective {
	case "and":
		if all, ok := left.(solver.All); ok {
			return append(all, right)
		}
		return solver.All{left, right}
	case "or":
		if alternatives, ok := left.(solver.Any); ok {
			return append(alternatives, right)
		}
		return solver.Any{left, right}
	}
	return solver.Any{solver.Not{Formula: left}, right}
}

// A reading is what a sum comes to, provided that some conditions on variables hold.
type reading struct {
	provided solver.All
	sum      solver.Sum
	constant int64
	// size adds up the sizes of the weights.
	size float64
}

func (c *compiler) comparison(s *comparison) solver.Formula {
	readings := []reading{{}}
	for _, a := range s.left {
		readings = c.add(readings, a)
	}
	for _, a := range s.right {
		a.weight = -a.weight
		readings = c.add(readings, a)
	}
	var cases solver.Any
	for _, r := range readings {
		compare := solver.Compare{Sum: r.sum, Relation: s.relation, Value: -r.constant}
		if len(readings) == 1 {
			return compare
		}
		cases = append(cases, append(r.provided, compare))
	}
	return cases
}

// add returns each of the readings with each reading of an addend.
func (c *compiler) add(readings []reading, a addend) []reading {
	parts := c.read(a)
	if len(readings)*len(parts) > maxCases {
		c.fail(a.at, "too many counts of machines in this comparison depend on variables")
		return nil
	}
	sums := readings[:0]
	if len(parts) > 1 {
		sums = nil
	}
	for _, before := range readings {
		for _, part := range parts {
			r := before
			if len(parts) > 1 {
				r.provided, r.sum = slices.Concat(r.provided, part.provided), slices.Clone(r.sum)
			}
			for _, t := range part.sum {
				r.sum = append(r.sum, solver.Term{Weight: t.Weight * a.weight, Of: t.Of})
				r.size += float64(max(t.Weight, -t.Weight)) * float64(max(a.weight, -a.weight))
			}
			constant := float64(r.constant) + float64(part.constant)*float64(a.weight)
			if r.constant += part.constant * a.weight; r.size > solver.MaxWeights || max(constant, -constant) > 1e18 {
				c.fail(a.at, "the numbers in this comparison are too large")
			}
			sums = append(sums, r)
		}
	}
	return sums
}

func (c *compiler) read(a addend) []reading {
	switch {
	case a.thing != nil:
		sum, err := c.names.Count(*a.thing)
		c.check(a.at, err)
		return []reading{{sum: sum}}
	case a.variable != "":
		c.check(a.at, c.names.Variable(a.variable))
		return []reading{{sum: solver.Sum{{Weight: 1, Of: solver.Variable(a.variable)}}}}
	case a.machines != nil:
		pool, err := c.names.Machines(a.machines.machines)
		c.check(a.at, err)
		return pool.count(c.statement(a.machines.local))
	}
	return []reading{{constant: 1}}
}

// count reads the number of the pool's machines of which a formula holds.
func (p Pool) count(local solver.Formula) []reading {
	used := reading{sum: solver.Sum{{Weight: 1, Of: solver.Machines{On: p.Classes, Where: local}}}}
	empty, known, holds := whenEmpty(local)
	if p.Size == 0 || known && !holds {
		return []reading{used}
	}
	all := reading{constant: p.Size, sum: solver.Sum{{Weight: -1, Of: solver.Machines{On: p.Classes, Where: solver.Not{Formula: local}}}}}
	if p.Drawn != nil {
		all.sum = solver.Sum{used.sum[0], {Weight: -1, Of: solver.Machines{On: p.Drawn}}}
	}
	all.provided, used.provided = solver.All{empty}, solver.All{solver.Not{Formula: empty}}
	if known {
		return []reading{all}
	}
	return []reading{all, used}
}

// whenEmpty returns what a formula says of an empty machine, and its truth if no variable has a say.
func whenEmpty(f solver.Formula) (rest solver.Formula, known, holds bool) {
	switch f := f.(type) {
	case solver.Not:
		rest, known, holds = whenEmpty(f.Formula)
		return solver.Not{Formula: rest}, known, !holds
	case solver.All:
		parts, known, held := allWhenEmpty(f)
		return solver.All(parts), known, held == len(f)
	case solver.Any:
		parts, known, held := allWhenEmpty(f)
		return solver.Any(parts), known, held > 0
	case solver.Compare:
		var variables solver.Sum
		for _, t := range f.Sum {
			if _, ok := t.Of.(solver.Variable); ok {
				variables = append(variables, t)
			}
		}
		f.Sum = variables
		return f, variables == nil, related(0, f.Relation, f.Value)
	}
	return f, true, false
}

func allWhenEmpty(formulas []solver.Formula) (parts []solver.Formula, allKnown bool, held int) {
	allKnown = true
	for _, f := range formulas {
		rest, known, holds := whenEmpty(f)
		if parts, allKnown = append(parts, rest), allKnown && known; holds {
			held++
		}
	}
	return parts, allKnown, held
}
