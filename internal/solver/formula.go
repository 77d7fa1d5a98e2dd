package solver

// A Formula is a statement about an answer: a Compare, All, Any or Not.
type Formula interface{ formula() }

// All holds if each of its parts does. An empty one is true.
type All []Formula

// Any holds if one of its parts does. An empty one is false.
type Any []Formula

// Not holds if its formula does not.
type Not struct{ Formula Formula }

// Compare holds if the sum stands in the relation to the value.
type Compare struct {
	Sum      Sum
	Relation Relation
	Value    int64
}

// A Relation is one of the six comparisons.
type Relation string

// The relations.
const (
	Less    Relation = "<"
	AtMost  Relation = "<="
	Equal   Relation = "="
	AtLeast Relation = ">="
	More    Relation = ">"
	Unequal Relation = "!="
)

// A Sum adds up terms. The sizes of its weights add up to at most MaxWeights.
type Sum []Term

// MaxWeights keeps every sum within an int64.
const MaxWeights = 2_000_000_000_000

// A Term is a multiple of a quantity.
type Term struct {
	Weight int64
	Of     Quantity
}

// A Quantity is a number that an answer has: Instances, Machines, a Variable or a Computed.
//
// Those with a field On look only at machines of the classes that it names, or at all if it is nil.
type Quantity interface{ quantity() }

// Instances counts the instances of a service.
type Instances struct {
	Service string
	On      []string
}

// Machines counts the machines in use of which Where holds; all of them if it is nil.
// Where speaks of that one machine, so it has no On and counts no Machines.
type Machines struct {
	On    []string
	Where Formula
}

// A Variable is a whole number from 0 to MaxVariable that the solver picks.
type Variable string

// MaxVariable is the largest value of a Variable.
const MaxVariable = 100_000

// Computed adds up a function of each machine in use, for what no formula says well.
type Computed struct {
	On       []string
	Services []string
	// Value is given the machine's count of each of Services, which it must not keep. It returns
	// the same number, from Low to High, for the same counts. It is called often.
	Value     func(counts []int) int64
	Low, High int64
	// Lowering lists those of Services of which one more instance may lower the value.
	Lowering []string
}

// Everywhere holds if the formula, which speaks of one machine, holds of each machine in use of
// the named classes, or of any class if none is named.
func Everywhere(local Formula, classes ...string) Formula {
	return Compare{Sum{{1, Machines{On: classes, Where: Not{local}}}}, AtMost, 0}
}

// A Goal is a number to make as small as it can be: the cost of the machines, or else the Sum.
type Goal struct {
	Cost bool
	Sum  Sum
}

func (All) formula()     {}
func (Any) formula()     {}
func (Not) formula()     {}
func (Compare) formula() {}

func (Instances) quantity() {}
func (Machines) quantity()  {}
func (Variable) quantity()  {}
func (Computed) quantity()  {}
