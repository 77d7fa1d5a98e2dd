// Package planner orders the steps that turn one configuration into another.
//
// It does no I/O, and gives the same plan for the same input. It works in four passes: list the
// steps (steps.go); find one valid order of them (sequence.go); keep only the edges of that order
// which make every order valid (loosen.go); and add the preferred edges that make no cycle (preferences.go).
//
// Reach and ReachState go further than Plan: they choose bindings and add temporary instances
// (scaffold.go, search.go), or prove that nothing would help (support.go, refute.go).
package planner

// A Type is a lifecycle. An instance is created in the first state and deleted from it.
type Type struct {
	Name   string
	States []State
}

// A State is one stage of a lifecycle, with all that an instance provides and requires while in it.
type State struct {
	Name string
	// Next lists the states that one step can reach.
	Next []string
	// Provides gives, by port, how many bindings an instance serves, whether or not their
	// requirers need them at the time.
	Provides map[string]int
	// Requires gives, by port, the least number of distinct providers.
	Requires map[string]int
	// Conflicts lists ports that no other instance may provide meanwhile.
	Conflicts []string
	// Serial makes the instances of the type enter, refresh and leave this state one at a time.
	// They enter and refresh in the order of the wanted configuration, and leave after that unless
	// a capacity or conflict forbids it. To leave is to go back towards the first state.
	Serial bool
}

// Unlimited is the capacity of a port that serves any number of bindings.
const Unlimited = -1

// A Configuration is a system as it is, or as it should be.
type Configuration struct {
	Machines  []string
	Instances []Instance
	Bindings  []Binding
}

// An Instance is in one state of its type. The same name in two configurations is the same
// instance, of the same type and on the same machine.
type Instance struct {
	Name, Type, State string
	// Machine is empty for an instance that needs none.
	Machine string
	// Stale lists, in the current configuration, states already passed whose actions must run
	// again, in the order in which they were entered.
	Stale []string
}

// A Binding joins a port of two instances.
type Binding struct {
	Port, Requirer, Provider string
	// Stale marks, in the current configuration, a binding whose actions must run again.
	Stale bool
}

// A Verb is what a step does.
type Verb string

// The verbs, with the fields of Step that each one sets. Every step on an instance also sets
// Machine; for a binding that is the provider's.
const (
	Boot    Verb = "boot"    // Machine
	Create  Verb = "create"  // Instance, Type
	Change  Verb = "change"  // Instance, From, To
	Refresh Verb = "refresh" // Instance, To: the stale state
	Bind    Verb = "bind"    // Port, Requirer, Provider; also renews a stale binding
	Unbind  Verb = "unbind"  // Port, Requirer, Provider
	Delete  Verb = "delete"  // Instance
	Destroy Verb = "destroy" // Machine
)

// A Step is one node of a plan. It may start once every step in After is done.
type Step struct {
	// ID is the step's index in the plan. Every step comes after those that it waits for.
	ID    int
	After []int
	Do    Verb

	Machine        string
	Instance, Type string
	From, To       string

	Port, Requirer, Provider string
}
