package topology

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// Outside reports whether the service stands for one that Lipari does not run. Its instances are
// checks, one on each machine that uses it.
func (s *Service) Outside() bool { return s.Component.OutsideKind() != "" }

func (r *resolver) listOutside(entry *design.Service) {
	var others []*knowledgebase.Component
	for _, other := range r.Design.Services {
		if c := r.catalog.Component(other.Component); c != nil && other.Outside == "" && !slices.Contains(others, c) {
			others = append(others, c)
		}
	}
	component, err := r.catalog.StandIn(entry.Name, entry.Outside, others)
	if err == nil {
		r.add(entry.Name, component, entry)
		return
	}
	problems := diag.List{{Message: err.Error()}}
	errors.As(err, &problems)
	r.problems.Add(entry.ComponentAt, problems[0].Message, problems[0].Suggestion)
}

// meetFromOutside puts the stand-in on the requirer's machine. One is enough, whatever the
// requirement asks: the outside service sees to its own redundancy.
func meetFromOutside(l *Link) {
	if l.Provider == nil || !l.Provider.Outside() {
		return
	}
	need := *l.Requirement
	need.Local, need.All, need.Count = !l.Provider.Managed(), false, 1
	l.Requirement = &need
}

func (r *resolver) checkOutside(s *Service) {
	if !s.Outside() {
		return
	}
	// A fault in what would use it has its own message.
	if len(s.Clients) == 0 && len(r.problems) == 0 {
		r.problems.Add(r.position(s), "no service here uses the outside service "+s.Name,
			fmt.Sprintf(`name it under the "use" of one that requires %s, or remove it`, s.Component.Provides[0].Name))
	}
	for _, l := range s.Clients {
		if l.Requirement.Event {
			r.problems.Add(r.position(l.Requirer), fmt.Sprintf("%s is outside, so Lipari cannot wire its events to %s", s.Name, l.Requirer.Name), "name a managed service")
		}
	}
}
