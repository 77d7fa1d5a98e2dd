package builder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// A pair is two services that may or may not share a machine.
type pair struct{ first, second *topology.Service }

func (p pair) value() string { return p.first.Name + "+" + p.second.Name }

func (p pair) group() design.Group {
	return design.Group{Services: []design.Reference{{Name: p.first.Name}, {Name: p.second.Name}}}
}

func (p pair) in(g design.Group) bool {
	has := func(s *topology.Service) bool {
		return slices.ContainsFunc(g.Services, func(r design.Reference) bool { return r.Name == s.Name })
	}
	return has(p.first) && has(p.second)
}

// askPlacement asks what stays apart and what stays together. Two single services are left to the
// solver, which keeps the simplest dialogue short.
func (d *dialogue) askPlacement() {
	hasRules := len(d.Design.Apart)+len(d.Design.Together) > 0
	services := slices.DeleteFunc(slices.Clone(d.resolve().OnMachines().Services), (*topology.Service).Follows)
	replicated := slices.ContainsFunc(services, func(s *topology.Service) bool { return s.Replicas > 1 })
	if hasRules && !d.Revisit || !hasRules && len(services) <= 2 && !replicated {
		return
	}
	var pairs []pair
	for i, a := range services {
		for _, b := range services[i+1:] {
			if !topology.Collides(a, b) {
				pairs = append(pairs, pair{a, b})
			}
		}
	}
	d.Design.Apart = d.askRules(design.Question{
		ID: "apart", Text: "Which services must never share a machine?",
		Help: "Services kept apart do not compete for a machine or fail with it together, but may cost more. Choose none for the cheapest.",
	}, d.Design.Apart, pairs, func(p pair) (string, string) {
		return fmt.Sprintf("%s apart from %s", p.first.Title(), p.second.Title()), "No machine runs both."
	})

	pairs = slices.DeleteFunc(pairs, func(p pair) bool { return slices.ContainsFunc(d.Design.Apart, p.in) })
	for i, p := range pairs {
		// The service with fewer replicas leads, so that the rule adds no instance.
		if p.first.Replicas > p.second.Replicas {
			pairs[i] = pair{p.second, p.first}
		}
	}
	d.Design.Together = d.askRules(design.Question{
		ID: "together", Text: "Which services must always share a machine?",
		Help: "Services kept together talk without the network. Choose none to let Lipari decide by cost.",
	}, d.Design.Together, pairs, func(p pair) (string, string) {
		return fmt.Sprintf("%s with %s", p.first.Title(), p.second.Title()),
			fmt.Sprintf("Wherever %s runs, so does %s.", p.first.Title(), p.second.Title())
	})
}

// askRules offers each pair as a rule. Rules that are not about one of the pairs stay as they are.
func (d *dialogue) askRules(q design.Question, rules []design.Group, pairs []pair, describe func(pair) (label, help string)) []design.Group {
	var defaults []string
	offered := map[string]design.Group{}
	for _, p := range pairs {
		group := p.group()
		if i := slices.IndexFunc(rules, p.in); i >= 0 {
			if len(rules[i].Services) > 2 {
				continue
			}
			group = rules[i]
			if group.Services[0].Name != p.first.Name {
				p = pair{p.second, p.first}
			}
			rules = slices.Delete(rules, i, i+1)
			defaults = append(defaults, p.value())
		}
		label, help := describe(p)
		q.Choices = append(q.Choices, design.Choice{Value: p.value(), Label: label, Help: help})
		offered[p.value()] = group
	}
	if len(q.Choices) == 0 {
		return rules
	}
	q.Kind, q.Default = design.AskMany, strings.Join(defaults, ",")
	for _, value := range strings.FieldsFunc(d.ask(q), func(r rune) bool { return r == ',' }) {
		rules = append(rules, offered[value])
	}
	return rules
}
