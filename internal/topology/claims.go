package topology

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// Claims names what an instance takes for itself on its machine: listening ports, files, and the
// component itself. Two services with a claim in common cannot share a machine.
func (s *Service) Claims() []string {
	var claims []string
	for _, port := range s.Component.Listens {
		// An application answers on the port of the web server beside it.
		borrowed := slices.ContainsFunc(s.Links, func(l *Link) bool {
			return l.Requirement.Local && slices.Contains(l.Provider.Component.Listens, port)
		})
		if !borrowed {
			claims = append(claims, fmt.Sprintf("TCP port %d", port))
		}
	}
	if s.Component.Replicas.PerMachine == 1 {
		claims = append(claims, "component "+s.Component.Name)
	}
	for _, action := range s.enterActions(knowledgebase.WriteFile) {
		if path, constant := action.Target.Constant(); constant {
			claims = append(claims, "file "+path)
		}
	}
	claims = append(claims, s.volumeClaims()...)
	slices.Sort(claims)
	return slices.Compact(claims)
}

// Packages lists the packages that an instance installs on its way to the goal.
func (s *Service) Packages() []string {
	var packages []string
	for _, action := range s.enterActions(knowledgebase.InstallPackages) {
		packages = append(packages, action.Packages...)
	}
	return packages
}

func (s *Service) enterActions(kind knowledgebase.ActionKind) []*knowledgebase.Action {
	var actions []*knowledgebase.Action
	for _, state := range s.Path {
		for i := range state.Enter {
			if state.Enter[i].Kind == kind {
				actions = append(actions, &state.Enter[i])
			}
		}
	}
	return actions
}

// Collides reports whether two services can never share a machine, whatever the design says.
func Collides(a, b *Service) bool {
	ours, theirs := a.WithLocalProviders(), b.WithLocalProviders()
	for _, x := range ours {
		for _, y := range theirs {
			if x != y && (overlap(x.Claims(), y.Claims()) || x.repels(y) || y.repels(x)) {
				return true
			}
		}
	}
	return false
}

func (s *Service) repels(other *Service) bool {
	conflicts := s.Component.Conflicts
	return overlap(conflicts.Packages, other.Packages()) || overlap(conflicts.Ports, other.Goal().Serves)
}

// WithLocalProviders returns the service and all that must be on its machine.
func (s *Service) WithLocalProviders() []*Service {
	group := []*Service{s}
	for i := 0; i < len(group); i++ {
		for _, w := range group[i].Wires() {
			if w.Local && !slices.Contains(group, w.To) {
				group = append(group, w.To)
			}
		}
	}
	return group
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(item string) bool { return slices.Contains(b, item) })
}
