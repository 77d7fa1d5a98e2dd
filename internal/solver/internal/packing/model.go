// Package packing chooses how many machines of each kind hold each pattern of items, at the
// least cost, by branch and price.
//
// A linear program guides the search, but decides nothing: every answer is checked, and every
// bound is derived from its duals, in whole numbers.
package packing

// A Model is a placement problem in numbers.
type Model struct {
	Items []Item
	Kinds []Kind
	// Machines is a number, at most MaxWeight, that some best answer does not exceed.
	Machines int
	// Checks restrict what one machine holds.
	Checks []Check
	// Rows and Conditions restrict the whole answer.
	Rows       []Row
	Conditions []Condition
	Choices    []Choice
	// Order is nil for least cost, then fewest machines, then least weight.
	Order *Order
}

// MaxWeight bounds the total weight of an answer, and so its number of machines.
const MaxWeight = 1_000_000

// An Item is something that machines hold a number of.
type Item struct {
	// Min and Max bound the total over all machines.
	Min, Max int
	// Weight is what one counts for in the last tie-break. It is 0 only for the items of virtual kinds.
	Weight int
	// Uses is what one takes of each resource. There is at least one resource.
	Uses []int64
	// Excludes lists the items that never share its machine. They list it in turn.
	Excludes []int
}

// A Kind is a set of interchangeable machines.
type Kind struct {
	Cost int64
	// Min and Max bound the number of machines.
	Min, Max int
	// Least and Most bound each item on one machine. No machine is empty.
	Least, Most []int
	// Room is what is left of each resource on a machine that holds Least.
	Room []int64
	// Group is the same for kinds that no check, row or goal tells apart.
	Group int
	// Virtual machines only carry numbers, and do not count as machines.
	Virtual bool
}

// A Check accepts or refuses the counts on one machine. It reads only those of its Items, and
// is also given the Least of the machine's kind.
type Check struct {
	Items []int
	// PerKind is 0 for the kinds that are exempt. It may be nil.
	PerKind []int64
	Allows  func(counts, least []int) bool
}

// A Condition is a restriction on the items' totals that is not linear. For totals that break
// it, it returns alternatives: sets of rows that each exclude those totals, and of which every
// valid answer keeps at least one. For other totals it returns nil.
type Condition func(totals []int) [][]Row

// A Solution is an answer, with what is proved of it.
type Solution struct {
	Uses []Use
	Cost int64
	// Gap is the most by which another answer could better the first goal.
	Gap int64
	// Optimal means best by every goal in turn.
	Optimal bool
}

// A Use is a number of machines that hold the same pattern.
type Use struct {
	Pattern  *Pattern
	Machines int
}

// Total is the value of a form in the answer.
func (s *Solution) Total(f *Form) int64 { return f.total(s.Uses) }
