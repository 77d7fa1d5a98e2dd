package topology

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// requirements lists a service's requirements. One that may be met many times gives way to a copy
// for each use of it, under the design's name, which every state that needs it then needs too.
func requirements(s *Service) []*knowledgebase.Requirement {
	var all []*knowledgebase.Requirement
	for i := range s.Component.Requires {
		if need := &s.Component.Requires[i]; !need.Many && (!need.Optional || use(s, need) != nil) {
			all = append(all, need)
		}
	}
	if s.Listed == nil {
		return all
	}
	members := map[string][]string{}
	for _, u := range s.Listed.Use {
		if family := s.Component.Family(u.Requirement); family != nil && usable(s, u) {
			member := *family
			member.Name, member.Family = u.Requirement, family.Name
			all, members[family.Name] = append(all, &member), append(members[family.Name], member.Name)
		}
	}
	if len(members) == 0 {
		return all
	}
	for i, shared := range s.Path {
		state := *shared
		for _, name := range shared.Needs {
			state.Needs = slices.Concat(state.Needs, members[name])
		}
		s.Path[i] = &state
	}
	return all
}

func usable(s *Service, u design.Use) bool {
	return s.Component.Requirement(u.Requirement) == nil && design.CheckName(strings.TrimPrefix(u.Requirement, knowledgebase.EventPrefix)) == nil
}

// checkFamilyUse reports a fault in a use under a name of the design's own. It returns false if the
// use is not one of those.
func (r *resolver) checkFamilyUse(s *Service, u design.Use) bool {
	name, event := strings.CutPrefix(u.Requirement, knowledgebase.EventPrefix)
	switch {
	case s.Component.Requirement(u.Requirement) != nil && s.Component.Family(u.Requirement) == nil:
		return false
	case s.Component.Family(u.Requirement) == nil && event:
		takers := slices.DeleteFunc(r.catalog.Components(), func(c *knowledgebase.Component) bool { return c.Family(u.Requirement) == nil })
		r.problems.Add(u.At, fmt.Sprintf("no event can call %s", s.Title()), "list it under what it calls: "+strings.Join(componentNames(takers), ", "))
	case s.Component.Family(u.Requirement) == nil:
		return false
	case design.CheckName(name) != nil:
		r.problems.Add(u.At, fmt.Sprintf("cannot use %s: %v", diag.Quote(name), design.CheckName(name)), "choose another")
	case !usable(s, u):
		r.problems.Add(u.At, fmt.Sprintf("%s keeps the name %q for itself", s.Component.Name, name), "choose another")
	}
	return true
}

// unfit says why a provider cannot meet a requirement.
func unfit(s *Service, need *knowledgebase.Requirement, provider string) string {
	switch {
	case need.Event:
		return fmt.Sprintf("%s has no events that could call %s", provider, s.Name)
	case need.Many:
		return fmt.Sprintf("%s cannot use %s", s.Name, provider)
	}
	return fmt.Sprintf("%s does not provide %s, which %s needs as its %s", provider, need.Port, s.Name, need.Name)
}
