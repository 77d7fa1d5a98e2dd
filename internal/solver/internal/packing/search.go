package packing

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver/internal/simplex"
)

// ErrInfeasible is the proved absence of an answer.
var ErrInfeasible = errors.New("no answer exists")

var errUndecided = errors.New("the search neither found an answer nor ruled one out; try coarser units")

// effort trades one kind of work against another. It has no bearing on what is optimal.
type effort struct {
	// firstListing and laterListing bound the steps spent on listing patterns: all of them at the
	// outset, and those within the gap once there is an answer.
	firstListing, laterListing int
	// polish bounds the steps spent on bettering a pattern that is already worth adding.
	polish int
	// columns is the number of patterns that join the linear program at a time.
	columns int
	// diveEvery is the number of nodes between dives.
	diveEvery int
}

var usualEffort = effort{firstListing: 5_000, laterListing: 200_000, polish: 100, columns: 16, diveEvery: 64}

// A search holds the state of one solve.
type search struct {
	*Model
	ctx    context.Context
	effort effort
	// maxNodes bounds each exploration.
	maxNodes int
	// anyAnswer stops the search at the first.
	anyAnswer bool

	// costs are in units of costUnit, and dearest is the largest, or 1.
	costs, machines, weight *Form
	// counted leaves the virtual machines out of machines.
	counted           *Form
	costUnit, dearest int64
	// most bounds each item on a machine of any kind.
	most []int
	// byCost lists the kinds, and bySize the items, in rising order.
	byCost, bySize []int
	rivals         [][]int

	// An answer is of interest if it keeps goal and costs no more than cutoff.
	goal   []Row
	cutoff int64
	best   []Use
	solved bool
	serial int

	filler  *filler
	program simplex.Program
	columns []*Pattern // of program
	entries []simplex.Entry
	kept    []*Pattern
}

// Solve returns the best answer. If ctx ends first, it returns the best that it has found, or
// else the context's error.
func Solve(ctx context.Context, m *Model) (*Solution, error) {
	return newSearch(ctx, m, usualEffort).run()
}

// SolveWithin is Solve, giving up on a goal or a trial limit after so many nodes.
func SolveWithin(ctx context.Context, m *Model, maxNodes int) (*Solution, error) {
	s := newSearch(ctx, m, usualEffort)
	s.maxNodes = maxNodes
	return s.run()
}

// Satisfiable returns nil if the model has an answer, and gives up after so many nodes. It is
// quickest when no kind has a cost.
func Satisfiable(ctx context.Context, m *Model, maxNodes int) error {
	s := newSearch(ctx, m, usualEffort)
	s.maxNodes, s.anyAnswer = maxNodes, true
	_, err := s.run()
	return err
}

func newSearch(ctx context.Context, m *Model, e effort) *search {
	s := &search{
		Model: m, ctx: ctx, effort: e, maxNodes: math.MaxInt, cutoff: anyCost,
		machines: &Form{PerKind: slices.Repeat([]int64{1}, len(m.Kinds))}, weight: &Form{},
		most: make([]int, len(m.Items)), filler: newFiller(ctx, m),
	}
	for i, item := range m.Items {
		s.weight.PerItem = append(s.weight.PerItem, int64(item.Weight))
		for _, kind := range m.Kinds {
			s.most[i] = max(s.most[i], kind.Most[i])
		}
	}
	s.counted = &Form{PerKind: slices.Clone(s.machines.PerKind)}
	for k, kind := range m.Kinds {
		if kind.Virtual {
			s.counted.PerKind[k] = 0
		}
	}
	s.scaleCosts()
	s.sortItems()
	s.findRivals()
	s.goal = s.rootRows()
	return s
}

// scaleCosts divides the costs by their common factor. If all are 0, each machine counts for 1
// of a unit worth 0, which steers the search to the same answer.
func (s *search) scaleCosts() {
	for _, kind := range s.Kinds {
		s.costUnit = GCD(s.costUnit, kind.Cost)
	}
	s.costs, s.dearest = &Form{}, 1
	for k, kind := range s.Kinds {
		cost := s.counted.PerKind[k]
		if s.costUnit > 0 {
			cost = kind.Cost / s.costUnit
		}
		s.costs.PerKind, s.dearest = append(s.costs.PerKind, cost), max(s.dearest, cost)
		s.byCost = append(s.byCost, k)
	}
	slices.SortStableFunc(s.byCost, func(a, b int) int { return cmp.Compare(s.Kinds[a].Cost, s.Kinds[b].Cost) })
}

// sortItems measures each item by its shares of the demand for each resource.
func (s *search) sortItems() {
	size := make([]float64, len(s.Items))
	for r := range s.filler.byYield {
		demand := 1.0
		for _, item := range s.Items {
			demand += float64(item.Uses[r] * int64(max(item.Min, 1)))
		}
		for i, item := range s.Items {
			size[i] += float64(item.Uses[r]) / demand
		}
	}
	for i := range s.Items {
		s.bySize = append(s.bySize, i)
	}
	slices.SortStableFunc(s.bySize, func(a, b int) int { return cmp.Compare(size[a], size[b]) })
}

func (s *search) rootRows() []Row {
	var rows []Row
	var heaviest int64
	for i, item := range s.Items {
		rows = append(rows, Row{&Form{PerItem: unit(len(s.Items), i)}, int64(item.Min), int64(item.Max)})
		heaviest += int64(item.Max) * int64(item.Weight)
	}
	for k, kind := range s.Kinds {
		if kind.Min > 0 || kind.Max < s.Machines {
			rows = append(rows, Row{&Form{PerKind: unit(len(s.Kinds), k)}, int64(kind.Min), int64(kind.Max)})
		}
	}
	rows = restrict(rows, Row{s.machines, 0, int64(s.Machines)})
	if heaviest > MaxWeight {
		rows = restrict(rows, Row{s.weight, -Unbounded, MaxWeight})
	}
	return restrict(rows, s.Rows...)
}
