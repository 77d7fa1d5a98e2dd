package solver_test

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver"
)

// check verifies an answer from the contract alone, sharing no code with the solver.
func check(p solver.Problem, c *solver.Configuration) error {
	counts := make([][]int, len(c.Machines))
	for m := range counts {
		counts[m] = make([]int, len(p.Services))
	}
	totals := make([]int, len(p.Services))
	for _, instance := range c.Instances {
		counts[instance.Machine][instance.Service]++
		totals[instance.Service]++
	}
	for m, machine := range c.Machines {
		if err := checkMachine(p, p.Classes[machine.Class], counts[m]); err != nil {
			return fmt.Errorf("machine %d: %w", m, err)
		}
	}
	return errors.Join(checkFleet(p, c), checkTotals(p, totals), checkBindings(p, c))
}

func isRunning(class solver.Class) bool {
	total := 0
	for _, count := range class.Holds {
		total += count
	}
	return total > 0
}

func checkFleet(p solver.Problem, c *solver.Configuration) error {
	var cost int64
	var order []int
	used := make([]int, len(p.Classes))
	for _, machine := range c.Machines {
		cost += p.Classes[machine.Class].Cost
		used[machine.Class]++
		if isRunning(p.Classes[machine.Class]) {
			order = append(order, machine.Class)
		} else {
			order = append(order, len(p.Classes)+machine.Class)
		}
	}
	for i, class := range p.Classes {
		if isRunning(class) && used[i] != 1 || class.Limit > 0 && used[i] > class.Limit {
			return fmt.Errorf("class %s has %d machines", class.Name, used[i])
		}
	}
	if !slices.IsSorted(order) {
		return errors.New("machines are out of order")
	}
	if cost != c.Cost || c.Bound > cost || c.Optimal && c.Bound != cost {
		return fmt.Errorf("machines cost %d, but the answer says %d with bound %d", cost, c.Cost, c.Bound)
	}
	return nil
}

var (
	errCount    = errors.New("a count is out of bounds")
	errLabel    = errors.New("a label is missing")
	errResource = errors.New("a resource is exceeded")
	errConflict = errors.New("instances conflict")
	errRule     = errors.New("a rule is broken")
)

func checkMachine(p solver.Problem, class solver.Class, counts []int) error {
	used, present := map[string]int64{}, map[string]bool{}
	for s, service := range p.Services {
		if counts[s] < class.Holds[service.Name] || service.PerMachine > 0 && counts[s] > service.PerMachine {
			return errCount
		}
		if counts[s] == 0 {
			continue
		}
		present[service.Name] = true
		for _, labels := range service.Needs {
			if !slices.ContainsFunc(class.Labels, func(label string) bool { return slices.Contains(labels, label) }) {
				return errLabel
			}
		}
		for resource, amount := range service.Consumes {
			if used[resource] += amount * int64(counts[s]); used[resource] > class.Resources[resource] {
				return errResource
			}
		}
	}
	return errors.Join(checkRules(p, present), checkConflicts(p, counts, true))
}

func checkRules(p solver.Problem, present map[string]bool) error {
	for _, rule := range p.Rules {
		for i, name := range rule.Apart {
			if present[name] && slices.ContainsFunc(rule.Apart[:i], func(other string) bool { return present[other] }) {
				return errRule
			}
		}
		for _, name := range rule.Together {
			if present[rule.Together[0]] && !present[name] {
				return errRule
			}
		}
	}
	return nil
}

func checkConflicts(p solver.Problem, counts []int, local bool) error {
	for s, service := range p.Services {
		for _, conflict := range service.Conflicts {
			for t, other := range p.Services {
				_, provides := other.Provides[conflict.Port]
				if provides && conflict.Local == local && counts[s] > 0 && (t != s && counts[t] > 0 || counts[t] > 1) {
					return errConflict
				}
			}
		}
	}
	return nil
}

func checkTotals(p solver.Problem, totals []int) error {
	for s, service := range p.Services {
		if totals[s] < service.Min || service.Max > 0 && totals[s] > service.Max {
			return errCount
		}
	}
	return checkConflicts(p, totals, false)
}

func checkBindings(p solver.Problem, c *solver.Configuration) error {
	type end struct {
		instance int
		name     string
	}
	bound, load := map[end][]int{}, map[end]int{}
	for _, b := range c.Bindings {
		key := end{b.Requirer, b.Requirement}
		if slices.Contains(bound[key], b.Provider) {
			return fmt.Errorf("%v is there twice", b)
		}
		bound[key] = append(bound[key], b.Provider)
	}
	for i, instance := range c.Instances {
		for _, r := range p.Services[instance.Service].Requires {
			providers := bound[end{i, r.Name}]
			delete(bound, end{i, r.Name})
			want := r.Count
			if r.All {
				want = max(want, countProviders(p, c, r, instance.Machine))
			}
			if len(providers) != want {
				return fmt.Errorf("instance %d has %d providers for %s, want %d", i, len(providers), r.Name, want)
			}
			for _, j := range providers {
				capacity, provides := p.Services[c.Instances[j].Service].Provides[r.Port]
				load[end{j, r.Port}]++
				if !provides || capacity != solver.Unlimited && load[end{j, r.Port}] > capacity || r.Local && c.Instances[j].Machine != instance.Machine {
					return fmt.Errorf("instance %d cannot serve %s of instance %d", j, r.Name, i)
				}
			}
		}
	}
	if len(bound) > 0 {
		return fmt.Errorf("bindings meet no requirement: %v", bound)
	}
	return nil
}

func countProviders(p solver.Problem, c *solver.Configuration, r solver.Requirement, machine int) int {
	count := 0
	for _, instance := range c.Instances {
		if _, provides := p.Services[instance.Service].Provides[r.Port]; provides && (!r.Local || instance.Machine == machine) {
			count++
		}
	}
	return count
}
