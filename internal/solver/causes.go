package solver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/units"
)

// describeAll words restrictions. Where many counts and sizes add up to too much, no one of them
// is worth a phrase.
func describeAll(p Problem, restrictions []restriction) []string {
	const readable = 10
	var causes, bulky []string
	for _, r := range restrictions {
		switch {
		case r.describe == nil:
		case r.bulkOf != "" && len(restrictions) > readable:
			bulky = appendNew(bulky, r.bulkOf)
		default:
			causes = appendNew(causes, r.describe(p))
		}
	}
	if len(bulky) > 0 {
		causes = append(causes, "the numbers and sizes of the instances of "+listed(bulky, "and"))
	}
	if len(p.Classes) == 0 {
		causes = append(causes, "there are no machines to choose from")
	}
	return causes
}

func appendNew(list []string, text string) []string {
	if slices.Contains(list, text) {
		return list
	}
	return append(list, text)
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

// listed joins names as a sentence does, and cuts a long list short.
func listed(names []string, conjunction string) string {
	const shown = 5
	if len(names) > shown+1 {
		names = append(names[:shown:shown], units.Count(len(names)-shown, "other"))
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " " + conjunction + " " + names[len(names)-1]
}
