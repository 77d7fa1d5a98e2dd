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
}

// MaxWeight bounds the total weight of an answer, and so its number of machines.
const MaxWeight = 1_000_000

// An Item is something that machines hold a number of.
type Item struct {
	// Min and Max bound the total over all machines.
	Min, Max int
	// Weight, at least 1, is what one counts for in the last tie-break.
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
}

// A Check accepts or refuses the counts on one machine. It reads only those of its Items, and
// is also given the Least of the machine's kind.
type Check struct {
	Items  []int
	Allows func(counts, least []int) bool
}

// A Condition is a restriction on the items' totals that is not linear. For totals that break
// it, it returns alternatives: sets of rows that each exclude those totals, and of which every
// valid answer keeps at least one. For other totals it returns nil.
type Condition func(totals []int) [][]Row

// A Solution is an answer, with what is proved of it.
type Solution struct {
	Uses []Use
	Cost int64
	// Bound is a lower bound on the cost of any answer.
	Bound int64
	// Optimal means least cost, then fewest machines, then least weight.
	Optimal bool
}

// A Use is a number of machines that hold the same pattern.
type Use struct {
	Pattern  *Pattern
	Machines int
}
