package solver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver/internal/packing"
)

// These limits keep every sum and product within an int64.
const (
	maxInstances = packing.MaxWeight
	maxCost      = 1_000_000_000_000
	maxConsumed  = 1_000_000_000_000
	maxServices  = 1000
)

func validate(p Problem) error {
	if len(p.Services) > maxServices {
		return fmt.Errorf("there are %d services, and the limit is %d", len(p.Services), maxServices)
	}
	known := map[string]bool{}
	for i, s := range p.Services {
		if s.Name == "" {
			return fmt.Errorf("service %d has no name", i+1)
		}
		if known[s.Name] {
			return fmt.Errorf("two services are named %s", s.Name)
		}
		known[s.Name] = true
		if err := validateService(s); err != nil {
			return fmt.Errorf("service %s: %w", s.Name, err)
		}
	}
	for _, c := range p.Classes {
		if err := validateClass(c, known); err != nil {
			return fmt.Errorf("class %s: %w", c.Name, err)
		}
	}
	for _, r := range p.Rules {
		if err := validateRule(r, known); err != nil {
			return fmt.Errorf("rule %q: %w", r.Name, err)
		}
	}
	return nil
}

func inRange[N int | int64](what string, n N, limit int64) error {
	switch {
	case n < 0:
		return fmt.Errorf("%s is %d, and cannot be negative", what, n)
	case int64(n) > limit:
		return fmt.Errorf("%s is %d, and the limit is %d", what, n, limit)
	}
	return nil
}

// firstError checks a map's entries, and returns the error of the first key that has one.
func firstError[V int | int64](entries map[string]V, check func(string, V) error) error {
	var first error
	var firstKey string
	if len(entries) == 0 {
		return nil
	}
	for key, value := range entries {
		if err := check(key, value); err != nil && (first == nil || key < firstKey) {
			first, firstKey = err, key
		}
	}
	return first
}

func validateService(s Service) error {
	if s.Max > 0 && s.Min > s.Max {
		return fmt.Errorf("its minimum of %d is above its maximum of %d", s.Min, s.Max)
	}
	if slices.ContainsFunc(s.Needs, func(labels []string) bool { return len(labels) == 0 }) {
		return errors.New("it needs one of an empty list of labels")
	}
	return cmp.Or(
		inRange("its minimum", s.Min, maxInstances),
		inRange("its maximum", s.Max, packing.Unbounded),
		inRange("its number per machine", s.PerMachine, packing.Unbounded),
		firstError(s.Consumes, func(resource string, amount int64) error {
			return inRange("its use of "+resource, amount, maxConsumed)
		}),
		firstError(s.Provides, func(port string, capacity int) error {
			if capacity == Unlimited {
				return nil
			}
			return inRange("its capacity for "+port, capacity, packing.Unbounded)
		}),
		validateRequirements(s.Requires),
	)
}

func validateRequirements(requirements []Requirement) error {
	named := map[string]bool{}
	for _, r := range requirements {
		if named[r.Name] {
			return fmt.Errorf("two of its requirements are named %q", r.Name)
		}
		named[r.Name] = true
		if err := inRange("the count of its requirement for "+r.Port, r.Count, maxInstances); err != nil {
			return err
		}
	}
	return nil
}

func validateClass(c Class, known map[string]bool) error {
	return cmp.Or(
		inRange("its cost", c.Cost, maxCost),
		inRange("its limit", c.Limit, packing.Unbounded),
		firstError(c.Resources, func(resource string, amount int64) error {
			if amount >= 0 {
				return nil
			}
			return inRange("its "+resource, amount, packing.Unbounded)
		}),
		firstError(c.Holds, func(service string, count int) error {
			if !known[service] {
				return fmt.Errorf("it holds %s, which is not a service", service)
			}
			return inRange("its count of "+service, count, maxInstances)
		}),
	)
}

func validateRule(r Rule, known map[string]bool) error {
	if lists := min(len(r.Apart), 1) + min(len(r.Together), 1); lists > 1 || (lists == 1) == (r.Formula != nil) {
		return errors.New("it must list services either to keep apart or to keep together, or else have a formula")
	}
	names := slices.Concat(r.Apart, r.Together)
	for i, name := range names {
		if !known[name] {
			return fmt.Errorf("%s is not a service", name)
		}
		if slices.Contains(r.Apart[:min(i, len(r.Apart))], name) {
			return fmt.Errorf("it keeps %s apart from itself; bound its number per machine instead", name)
		}
	}
	return nil
}

// validateSizes refuses what shows only once ports and holdings are gathered.
func (x *index) validateSizes() error {
	for _, local := range x.ports {
		mixed := local.local && slices.ContainsFunc(x.ports, func(p *port) bool { return p.name == local.name && !p.local })
		if mixed && local.limited() {
			return fmt.Errorf("port %s has a limited capacity and is required both locally and not; use two ports", local.name)
		}
	}
	least := 0
	for s := range x.Services {
		least += max(x.limits[s].least, x.held[s])
	}
	return inRange("the least number of instances", least, maxInstances)
}
