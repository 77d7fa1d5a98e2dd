// Package solver finds the cheapest set of machines that holds a set of services, and proves it.
//
// It does no I/O, and gives the same answer for the same problem.
package solver

import "strings"

// A Problem is what to place, what to place it on, and the rules to keep.
type Problem struct {
	Services []Service
	Classes  []Class
	Rules    []Rule
	// Goals are minimised in turn. If there are none, they are the cost, then the number of
	// machines, then the number of instances.
	Goals []Goal
}

// A Service is a kind of instance. The solver chooses how many there are and where each goes.
type Service struct {
	Name string
	// Min and Max bound the number of instances. A Max of 0 sets no bound.
	Min, Max int
	// PerMachine bounds the instances on one machine; 1 puts replicas on different machines.
	// 0 sets no bound.
	PerMachine int
	// Consumes is what one instance takes of each named resource.
	Consumes map[string]int64
	// Needs lists what the machine must be: for each inner list, its class has one of those labels.
	Needs [][]string
	// Provides gives, by port, how many bindings one instance serves.
	Provides map[string]int
	Requires []Requirement
	// Conflicts names the ports that no other instance may provide.
	Conflicts []Conflict
}

// Unlimited is the capacity of a port that serves any number of bindings.
const Unlimited = -1

// A Requirement asks that every instance of a service be bound to providers of a port.
type Requirement struct {
	// Name tells apart the requirements of one service, which may ask for the same port.
	Name string
	Port string
	// Count is the least number of distinct providers.
	Count int
	// All binds to every provider of the port, and takes one unit of the capacity of each.
	All bool
	// Local takes providers from the requirer's own machine only.
	Local bool
}

// A Conflict excludes every other instance that provides Port: on the same machine if Local,
// otherwise anywhere.
type Conflict struct {
	Port  string
	Local bool
}

// A Class is a set of interchangeable machines: an offer of a cloud, one host, or one machine
// that is already running.
type Class struct {
	Name string
	// Cost is the price of one machine, in any whole unit.
	Cost int64
	// Limit bounds the number of machines. 0 sets no bound.
	Limit     int
	Resources map[string]int64
	// Labels say what the machines are, such as their system and architecture.
	Labels []string
	// Holds counts, by service, instances that must stay. A class that holds any is exactly one
	// machine, and is always part of the answer.
	Holds map[string]int
}

// A Rule restricts the answer. It sets one of Apart, Together and Formula.
type Rule struct {
	// Name is the rule in its author's words, for Infeasible.
	Name string
	// Apart lists services of which no two share a machine.
	Apart []string
	// Together lists services: wherever the first runs, so does each of the others.
	Together []string
	// Formula must hold.
	Formula Formula
}

// A Configuration is an answer: machines, the instances on them, and the bindings between those.
type Configuration struct {
	Machines  []Machine
	Instances []Instance
	Bindings  []Binding
	Cost      int64
	// Variables has the value of each Variable of the formulas.
	Variables map[string]int
	// Score has the value of each of Problem.Goals.
	Score []int64
	// Bound is a proved lower bound on the first goal, which is the cost unless Problem.Goals says
	// otherwise. It is reached if Optimal, which means best by every goal in turn.
	Bound   int64
	Optimal bool
}

// A Machine is one member of a class, given by its index in Problem.Classes.
type Machine struct {
	Class int
}

// An Instance gives indices in Problem.Services and Configuration.Machines.
type Instance struct {
	Service, Machine int
}

// A Binding meets the named requirement. Its ends are indices in Configuration.Instances.
type Binding struct {
	Requirement        string
	Requirer, Provider int
}

// Infeasible is the error for a problem that has no answer.
type Infeasible struct {
	// Rules are indices in Problem.Rules of rules that collide: without any one of them, the rest
	// can be kept. It is empty when the problem has no answer even without rules, or when time ran out
	// before they were found, as Causes then says.
	Rules []int
	// Causes says what collides, one phrase for each rule or other cause.
	Causes []string
}

func (e *Infeasible) Error() string {
	return "no placement exists: " + strings.Join(e.Causes, "; ")
}
