package solver

import (
	"fmt"
	"slices"
)

// A role is a service's place as the provider of a port.
type role struct {
	*port
	provider
}

// ranges bounds the instances of each service in a best answer. Such an answer has no instance
// that it could do without, which bounds even a service that sets no Max.
type ranges struct {
	*index
	roles [][]role
	wants []wants
	// contenders lists the classes that a best answer may use.
	contenders []int
	// least and most bound the total, and perMachine the number on one machine.
	least, most, perMachine []int
	// mostHeld is the most that one machine must keep.
	mostHeld []int
	// machines bounds their number.
	machines int
}

// rounds bounds the passes over services that depend on each other in a circle. Stopping early
// only leaves the ranges wider.
const rounds = 64

func newRanges(x *index) *ranges {
	n := len(x.Services)
	r := &ranges{
		index: x, contenders: x.findContenders(), roles: make([][]role, n),
		least: make([]int, n), most: make([]int, n), perMachine: make([]int, n), mostHeld: make([]int, n),
	}
	for _, p := range x.ports {
		for _, q := range p.providers {
			r.roles[q.service] = append(r.roles[q.service], role{p, q})
		}
	}
	r.gatherWants()
	for s := range x.Services {
		r.begin(s)
	}
	r.growFromNothing()
	for range rounds {
		before := slices.Concat(r.least, r.most, r.perMachine)
		r.countMachines()
		for s := range x.Services {
			r.lowerMost(s)
			r.raiseLeast(s)
		}
		if slices.Equal(before, slices.Concat(r.least, r.most, r.perMachine)) {
			break
		}
	}
	return r
}

// orNoBound reads a bound for which 0 means none.
func orNoBound(bound int) int {
	if bound == 0 {
		return maxInstances
	}
	return min(bound, maxInstances)
}

func (r *ranges) begin(s int) {
	service := &r.Services[s]
	r.least[s], r.most[s] = max(r.limits[s].least, r.held[s]), r.limits[s].most
	for _, c := range r.contenders {
		r.perMachine[s] = max(r.perMachine[s], r.fits(c, s))
		r.mostHeld[s] = max(r.mostHeld[s], r.Classes[c].Holds[service.Name])
	}
	r.perMachine[s] = min(r.perMachine[s], r.limits[s].perMachine)
	for _, conflict := range service.Conflicts {
		if _, provides := service.Provides[conflict.Port]; provides {
			r.perMachine[s] = min(r.perMachine[s], 1)
			if !conflict.Local {
				r.most[s] = min(r.most[s], 1)
			}
		}
	}
	if r.perMachine[s] == 0 {
		r.most[s] = 0
	}
}

func (r *ranges) mostOf(s int) int       { return r.most[s] }
func (r *ranges) perMachineOf(s int) int { return r.perMachine[s] }

// wantedAnywhere bounds the instances that are of use wherever they run.
func (r *ranges) wantedAnywhere(s int) int {
	wanted := max(r.limits[s].least, r.askedAnywhere(s))
	for _, role := range r.roles[s] {
		if !role.local {
			wanted = max(wanted, role.enough(role.provider, r.mostOf))
		}
	}
	return wanted + r.askedSited(s)
}

// wantedBeside bounds the instances that a machine with so many others has a use for.
func (r *ranges) wantedBeside(s int, count tally) int {
	wanted := r.askedBeside(s, count)
	for _, leader := range r.leaders[s] {
		wanted = max(wanted, min(count(leader), 1))
	}
	for _, role := range r.roles[s] {
		if role.local {
			wanted = max(wanted, role.enough(role.provider, count))
		}
	}
	return wanted
}

// tiedDown bounds the instances that are of use only on the machine where they run.
func (r *ranges) tiedDown(s int) int {
	tied := r.held[s]
	for _, leader := range r.leaders[s] {
		tied += r.most[leader]
	}
	for _, role := range r.roles[s] {
		for _, d := range role.demands {
			if role.local {
				tied += d.Count * r.most[d.service]
			}
		}
	}
	if len(r.wants[s].beside) > 0 {
		tied = maxInstances
	}
	return r.askedSited(s) + min(tied, r.held[s]+r.machines*r.wantedBeside(s, r.perMachineOf))
}

// countMachines bounds the machines: each is running already, or has an instance that is of use
// wherever it runs.
func (r *ranges) countMachines() {
	machines := r.running
	for s := range r.Services {
		machines += min(r.wantedAnywhere(s), r.most[s])
	}
	r.machines = min(machines, maxInstances)
}

// wantedOnOne bounds the instances that are of use on one machine.
func (r *ranges) wantedOnOne(s int) int {
	return max(r.wantedAnywhere(s), r.wantedBeside(s, r.perMachineOf), r.mostHeld[s])
}

// growFromNothing follows how a best answer could be picked out of any other: keep what must be
// there, then whatever that needs, until nothing more is needed. This bounds circles of
// requirements, which would justify any number of instances if they were cut down from above.
func (r *ranges) growFromNothing() {
	most, perMachine := r.most, r.perMachine
	r.most, r.perMachine = make([]int, len(most)), make([]int, len(most))
	for round, growing := 0, true; growing; round++ {
		// What still grows after every chain has been followed is on a circle: skip ahead.
		hasty := round > rounds+len(most)
		grow := func(bound *int, wanted, limit int) {
			if wanted = min(wanted, limit); wanted > *bound {
				if *bound, growing = wanted, true; hasty {
					*bound = min(2*wanted, limit)
				}
			}
		}
		before := r.machines
		r.countMachines()
		growing = r.machines > before
		for s := range most {
			grow(&r.most[s], r.wantedAnywhere(s)+r.tiedDown(s), most[s])
			grow(&r.perMachine[s], r.wantedOnOne(s), perMachine[s])
		}
	}
}

func (r *ranges) lowerMost(s int) {
	r.most[s] = min(r.most[s], max(r.wantedAnywhere(s), r.tiedDown(s)))
	r.perMachine[s] = min(r.perMachine[s], r.most[s], r.wantedOnOne(s))
}

// checkBounded refuses a service of which one machine might need a number out of all proportion
// to the problem, since the search would have to try each.
func (r *ranges) checkBounded() error {
	plausible := 1000
	for _, least := range r.least {
		plausible += 10 * least
	}
	for s, service := range r.Services {
		if r.perMachine[s] > plausible {
			return fmt.Errorf("nothing bounds the instances of %s that a circle of requirements or rules may ask for; give it a maximum, or a resource to consume", service.Name)
		}
	}
	return nil
}

// leastMachines is the fewest machines that run a service.
func (r *ranges) leastMachines(s int) int { return divideUp(r.least[s], max(r.perMachine[s], 1)) }

func (r *ranges) raiseLeast(s int) {
	least := r.least[s]
	for _, leader := range r.leaders[s] {
		least = max(least, r.leastMachines(leader))
	}
	for _, role := range r.roles[s] {
		if len(role.providers) > 1 {
			continue
		}
		_, bindings := role.greediest(1, func(other int) int { return r.least[other] })
		least = max(least, divideUp(bindings, max(role.capacity, 1)))
		for _, d := range role.demands {
			if role.local {
				least = max(least, d.Count*r.leastMachines(d.service))
			} else if r.least[d.service] > 0 {
				least = max(least, d.Count)
			}
		}
	}
	r.least[s] = min(least, maxInstances+1)
}
