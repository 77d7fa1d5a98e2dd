package solver

import (
	"fmt"
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/units"
)

// A restriction is one statement of a problem that may take part in a collision.
type restriction struct {
	// lift takes it out of a clone of the problem, leaving everything else in its position.
	lift func(*Problem)
	// describe words it, given the problem from which all that plays no part is lifted.
	// It is nil if the wording of another restriction covers it.
	describe func(Problem) string
	// bulkOf names the service, if this is one of its counts or sizes.
	bulkOf string
	// rule is its index in Problem.Rules, if it is a rule.
	rule int
}

// clone copies all that lifting changes in place.
func clone(p Problem) Problem {
	p.Rules, p.Services, p.Classes = slices.Clone(p.Rules), slices.Clone(p.Services), slices.Clone(p.Classes)
	for i := range p.Services {
		s := &p.Services[i]
		s.Consumes, s.Provides = maps.Clone(s.Consumes), maps.Clone(s.Provides)
		s.Requires, s.Conflicts = slices.Clone(s.Requires), slices.Clone(s.Conflicts)
	}
	for i := range p.Classes {
		p.Classes[i].Holds = maps.Clone(p.Classes[i].Holds)
	}
	return p
}

func saying(text string) func(Problem) string {
	return func(Problem) string { return text }
}

func ruleRestrictions(p Problem) []restriction {
	var all []restriction
	for i, rule := range p.Rules {
		all = append(all, restriction{rule: i, lift: func(p *Problem) { p.Rules[i] = Rule{} }, describe: saying(rule.Name)})
	}
	return all
}

// otherRestrictions lists all but the rules. Of two that would each explain the collision, the
// earlier is kept.
func otherRestrictions(p Problem) []restriction {
	var all []restriction
	for _, of := range []func(int, Service) []restriction{countRestrictions, portRestrictions, machineRestrictions} {
		for s, service := range p.Services {
			all = append(all, of(s, service)...)
		}
	}
	for _, service := range p.Services {
		if slices.ContainsFunc(p.Classes, func(c Class) bool { return c.Holds[service.Name] > 0 }) {
			all = append(all, holdRestriction(service.Name))
		}
	}
	return append(append(all, restriction{lift: liftLimits, describe: describeLimits}), claimRestrictions(p)...)
}

// claimRestrictions lists the provided ports that nothing requires. Lifting them leaves a
// conflict to name only the rivals that matter.
func claimRestrictions(p Problem) []restriction {
	required := map[string]bool{}
	for _, service := range p.Services {
		for _, r := range service.Requires {
			required[r.Port] = true
		}
	}
	var all []restriction
	for s, service := range p.Services {
		for _, port := range slices.Sorted(maps.Keys(service.Provides)) {
			if !required[port] {
				all = append(all, restriction{lift: func(p *Problem) { delete(p.Services[s].Provides, port) }})
			}
		}
	}
	return all
}

func countRestrictions(s int, service Service) []restriction {
	var all []restriction
	add := func(bound int, format string, lift func(*Service)) {
		if bound > 0 {
			all = append(all, restriction{
				lift:     func(p *Problem) { lift(&p.Services[s]) },
				describe: saying(fmt.Sprintf(format, service.Name, units.Count(bound, "instance"))),
				bulkOf:   service.Name,
			})
		}
	}
	add(service.Min, "%s needs at least %s", func(s *Service) { s.Min = 0 })
	add(service.Max, "%s may have at most %s", func(s *Service) { s.Max = 0 })
	add(service.PerMachine, "%s may have at most %s on a machine", func(s *Service) { s.PerMachine = 0 })
	return all
}

func portRestrictions(s int, service Service) []restriction {
	var all []restriction
	for i, r := range service.Requires {
		all = append(all, restriction{
			lift:     func(p *Problem) { p.Services[s].Requires[i] = Requirement{} },
			describe: func(p Problem) string { return describeRequirement(p, service.Name, r) },
		})
	}
	for _, conflict := range service.Conflicts {
		all = append(all, restriction{
			lift: func(p *Problem) {
				p.Services[s].Conflicts = slices.DeleteFunc(p.Services[s].Conflicts, func(c Conflict) bool { return c == conflict })
			},
			describe: func(p Problem) string { return describeConflict(p, service.Name, conflict) },
		})
	}
	for _, port := range slices.Sorted(maps.Keys(service.Provides)) {
		if capacity := service.Provides[port]; capacity != Unlimited {
			all = append(all, restriction{
				lift: func(p *Problem) {
					if _, provides := p.Services[s].Provides[port]; provides {
						p.Services[s].Provides[port] = Unlimited
					}
				},
				describe: saying(fmt.Sprintf("an instance of %s serves at most %s of %s", service.Name, units.Count(capacity, "binding"), port)),
			})
		}
	}
	return all
}

func machineRestrictions(s int, service Service) []restriction {
	var all []restriction
	for _, labels := range service.Needs {
		all = append(all, restriction{
			lift: func(p *Problem) {
				needs := slices.Clone(p.Services[s].Needs)
				p.Services[s].Needs = slices.DeleteFunc(needs, func(other []string) bool { return slices.Equal(other, labels) })
			},
			describe: func(p Problem) string { return describeNeed(p, service.Name, labels) },
		})
	}
	for _, resource := range slices.Sorted(maps.Keys(service.Consumes)) {
		all = append(all, restriction{
			lift:     func(p *Problem) { delete(p.Services[s].Consumes, resource) },
			describe: func(p Problem) string { return describeConsumption(p, &p.Services[s], resource) },
			bulkOf:   service.Name,
		})
	}
	return all
}

func holdRestriction(service string) restriction {
	lift := func(p *Problem) {
		for i := range p.Classes {
			if class := &p.Classes[i]; class.Holds[service] > 0 {
				class.Limit = 1
				delete(class.Holds, service)
			}
		}
	}
	describe := func(p Problem) string {
		var names []string
		total := 0
		for _, class := range p.Classes {
			if class.Holds[service] > 0 {
				names, total = append(names, class.Name), total+class.Holds[service]
			}
		}
		return fmt.Sprintf("%s of %s must stay on %s", units.Count(total, "instance"), service, listed(names, "and"))
	}
	return restriction{lift: lift, describe: describe}
}

// liftLimits offers any number of empty machines of every class, the running ones too.
func liftLimits(p *Problem) {
	for _, class := range p.Classes {
		if class.Limit > 0 || class.running() {
			class.Limit, class.Holds = 0, nil
			p.Classes = append(p.Classes, class)
		}
	}
}
