package packing

import (
	"math"
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver/internal/simplex"
)

// A relaxation is the best answer of a node if machines could be split.
type relaxation struct {
	shares []share
	prices *prices
	// floor is the proved bound on the cost, in the fixed point of prices.
	floor int64
}

// A share is a fractional number of machines that hold a pattern.
type share struct {
	pattern  *Pattern
	machines float64
}

// A start is where a node's linear program begins: the columns and basis of its parent's.
type start struct {
	// columns has the basic ones first.
	columns []*Pattern
	basic   int
	sides   []simplex.Side
}

// relax solves the node's linear program, adding columns until none improves it, and raises the
// node's bound. It returns nil if that passes the cutoff, or else if the program is not solved.
func (s *search) relax(n *node) *relaxation {
	if slices.ContainsFunc(n.rows, func(r Row) bool { return r.Low > r.High }) {
		n.bound = Unbounded
		return nil
	}
	most := s.mostAt(n)
	s.load(n, most)
	for s.ctx.Err() == nil {
		status := s.program.Solve(s.ctx)
		if status == simplex.Stalled {
			break
		}
		feasible := status == simplex.Optimal
		p := s.currentPrices(n.rows, feasible)
		machines := s.machinesWithinCutoff()
		offers, lowest := s.improving(n, p, most, -p.one/(4096*machines))
		floor := p.floor(lowest, machines)
		if feasible {
			n.bound = max(n.bound, p.roundUp(floor))
		} else if floor > 0 {
			n.bound = Unbounded
		}
		if n.bound > s.cutoff {
			break
		}
		if s.addOffers(n.rows, offers, p) {
			continue
		}
		if !feasible {
			break
		}
		n.start = s.currentStart()
		return &relaxation{shares: s.currentShares(), prices: p, floor: floor}
	}
	return nil
}

func (s *search) load(n *node, most []int) {
	s.program.Reset()
	if s.program.Tolerance = 1e-11; n.delicate {
		s.program.Tolerance = 1e-15
	}
	for _, row := range n.rows {
		s.program.AddRow(toFloat(row.Low), toFloat(row.High))
	}
	s.columns = s.columns[:0]
	basic := 0
	for i, pattern := range n.start.columns {
		if pattern.within(most) {
			s.addColumn(n.rows, pattern)
			if i < n.start.basic {
				basic++
			}
		}
	}
	s.program.Start(basic, n.start.sides)
}

func toFloat(bound int64) float64 {
	if bound == Unbounded || bound == -Unbounded {
		return math.Inf(int(bound / Unbounded))
	}
	return float64(bound)
}

func (s *search) addColumn(rows []Row, pattern *Pattern) {
	s.entries = s.entries[:0]
	for i, row := range rows {
		if c := row.Form.of(pattern); c != 0 {
			s.entries = append(s.entries, simplex.Entry{Row: i, Value: float64(c)})
		}
	}
	s.program.AddColumn(float64(s.costs.PerKind[pattern.Kind])/float64(s.dearest), s.entries)
	s.columns = append(s.columns, pattern)
}

// worthwhile is the gain from which the linear program is sure to take up a column.
func (s *search) worthwhile(p *prices) int64 {
	return int64(4 * s.program.Tolerance * p.dualUnit * float64(p.one))
}

func (s *search) addOffers(rows []Row, offers []offer, p *prices) (added bool) {
	for _, o := range offers {
		known := func(c *Pattern) bool {
			return c.mask == o.pattern.mask && c.Kind == o.pattern.Kind && slices.Equal(c.Parts, o.pattern.Parts)
		}
		if o.reducedCost < -s.worthwhile(p) && !slices.ContainsFunc(s.columns, known) {
			s.addColumn(rows, o.pattern)
			added = true
		}
	}
	return added
}

func (s *search) currentPrices(rows []Row, feasible bool) *prices {
	dualUnit := 1.0
	if feasible {
		dualUnit = float64(s.dearest)
	}
	duals := make([]float64, len(rows))
	for i := range duals {
		duals[i] = s.program.Dual(i) * dualUnit
	}
	p := s.newPrices(rows, duals, feasible)
	p.dualUnit = dualUnit
	return p
}

func (s *search) currentShares() []share {
	var shares []share
	for j, pattern := range s.columns {
		if machines := s.program.Value(j); machines > 1e-9 {
			shares = append(shares, share{pattern, machines})
		}
	}
	return shares
}

// currentStart keeps the basis, and the columns that are nearest to entering it.
func (s *search) currentStart() start {
	var basic []*Pattern
	var others []offer
	for j, pattern := range s.columns {
		if s.program.Basic(j) {
			basic = append(basic, pattern)
		} else {
			others = append(others, offer{pattern, int64(min(s.program.ReducedCost(j), 1e6) * 1e9)})
		}
	}
	next := start{columns: basic, basic: len(basic), sides: s.program.Sides()}
	for _, o := range cheapest(others, 4*s.effort.columns) {
		next.columns = append(next.columns, o.pattern)
	}
	return next
}

// machinesWithinCutoff bounds the machines of any answer that is still of interest. It is positive.
func (s *search) machinesWithinCutoff() int64 {
	machines := int64(s.Machines)
	if least := s.costs.PerKind[s.byCost[0]]; least > 0 {
		machines = min(machines, s.cutoff/least)
	}
	return max(machines, 1)
}
