package solver

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A restriction is one statement of a problem that may take part in a collision.
type restriction struct {
	// lift takes it out of a clone of the problem, leaving everything else in its position.
	lift func(*Problem)
	// describe words it, given the problem from which all that plays no part is lifted.
	describe func(Problem) string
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

func saying(format string, words ...string) func(Problem) string {
	return func(Problem) string {
		arguments := make([]any, len(words))
		for i, word := range words {
			arguments[i] = word
		}
		return fmt.Sprintf(format, arguments...)
	}
}

func ruleRestrictions(p Problem) []restriction {
	var all []restriction
	for i, rule := range p.Rules {
		all = append(all, restriction{rule: i, lift: func(p *Problem) { p.Rules[i] = Rule{} }, describe: saying("%s", rule.Name)})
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
	return append(all, restriction{lift: liftLimits, describe: describeLimits})
}

func countRestrictions(s int, service Service) []restriction {
	var all []restriction
	add := func(bound int, format string, lift func(*Service)) {
		if bound > 0 {
			all = append(all, restriction{
				lift:     func(p *Problem) { lift(&p.Services[s]) },
				describe: saying(format, service.Name, counted(bound, "instance")),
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
	for i, conflict := range service.Conflicts {
		all = append(all, restriction{
			lift: func(p *Problem) {
				p.Services[s].Conflicts = slices.DeleteFunc(p.Services[s].Conflicts, func(c Conflict) bool { return c == conflict })
			},
			describe: func(p Problem) string { return describeConflict(p, service.Name, service.Conflicts[i]) },
		})
	}
	for _, port := range slices.Sorted(maps.Keys(service.Provides)) {
		if capacity := service.Provides[port]; capacity != Unlimited {
			all = append(all, restriction{
				lift:     func(p *Problem) { p.Services[s].Provides[port] = Unlimited },
				describe: saying("an instance of %s serves at most %s of %s", service.Name, counted(capacity, "binding"), port),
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
		return fmt.Sprintf("%s of %s must stay on %s", counted(total, "instance"), service, listed(names, "and"))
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

func describeLimits(p Problem) string {
	var names []string
	total := 0
	for _, class := range p.Classes {
		if class.running() {
			class.Limit = 1
		}
		if class.Limit > 0 {
			names, total = append(names, class.Name), total+orNoBound(class.Limit)
		}
	}
	return fmt.Sprintf("too few machines: only %d of %s", total, listed(names, "and"))
}

func providersOf(p Problem, port string) []string {
	var names []string
	for _, s := range p.Services {
		if _, provides := s.Provides[port]; provides {
			names = append(names, s.Name)
		}
	}
	return names
}

func describeRequirement(p Problem, service string, r Requirement) string {
	text := fmt.Sprintf("%s requires %s", service, r.Port)
	providers := providersOf(p, r.Port)
	switch {
	case len(providers) == 0:
		return text + ", which no service provides"
	case r.All && r.Count > 1:
		text += fmt.Sprintf(" from every instance, and at least %d, of %s", r.Count, listed(providers, "and"))
	case r.All:
		text += " from every instance of " + listed(providers, "and")
	case r.Count > 1:
		text += fmt.Sprintf(" from %d instances of %s", r.Count, listed(providers, "or"))
	default:
		text += " from " + listed(providers, "or")
	}
	if r.Local {
		text += " on the same machine"
	}
	return text
}

func describeConflict(p Problem, service string, conflict Conflict) string {
	rivals := providersOf(p, conflict.Port)
	if i := slices.Index(rivals, service); i >= 0 {
		rivals = append(slices.Delete(rivals, i, i+1), "another "+service)
	}
	scope := "deployment"
	if conflict.Local {
		scope = "machine"
	}
	return fmt.Sprintf("%s cannot share a %s with %s, because of %s", service, scope, listed(rivals, "or"), conflict.Port)
}

func describeNeed(p Problem, service string, labels []string) string {
	text := fmt.Sprintf("%s needs a machine with %s", service, listed(labels, "or"))
	needy := &Service{Needs: [][]string{labels}}
	if !slices.ContainsFunc(p.Classes, func(c Class) bool { return c.unmetNeed(needy) == nil }) {
		text += ", and there is none"
	}
	return text
}

func describeConsumption(p Problem, s *Service, resource string) string {
	var largest int64
	for _, class := range p.Classes {
		if class.unmetNeed(s) == nil {
			largest = max(largest, class.Resources[resource])
		}
	}
	text := fmt.Sprintf("%s needs %d of %s", s.Name, s.Consumes[resource], resource)
	switch {
	case largest >= s.Consumes[resource]:
		return text
	case len(s.Needs) > 0:
		return fmt.Sprintf("%s, and no such machine has more than %d", text, largest)
	}
	return fmt.Sprintf("%s, and no machine has more than %d", text, largest)
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// listed joins names as a sentence does, and cuts a long list short.
func listed(names []string, conjunction string) string {
	const shown = 5
	if len(names) > shown+1 {
		names = append(names[:shown:shown], counted(len(names)-shown, "other"))
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " " + conjunction + " " + names[len(names)-1]
}
