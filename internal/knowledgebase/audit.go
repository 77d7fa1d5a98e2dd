package knowledgebase

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// Audit is Load for an author. Its diag.List also holds what does no harm at once but cannot be
// meant: a variable that nothing uses, and a state that no instance can reach.
func Audit(dirs ...string) (*Catalog, error) {
	l := newLoader(dirs)
	catalog, _ := l.finish(true)
	var all []*Component
	for _, r := range l.readers {
		all = append(all, r.component)
	}
	// In a faulty component, the fault may be what hides a use or a provider.
	faulty, reached := len(l.problems) > 0, reachableStates(all)
	for _, r := range l.readers {
		if r.file != nil && !r.unparsed && len(r.folder.problems) == 0 {
			r.checkUse(&l.problems)
		}
		if !faulty {
			r.checkReach(reached, &l.problems)
		}
	}
	if err := l.problems.Err(); err != nil {
		return nil, err
	}
	return catalog, nil
}

func (r *reader) checkUse(problems *diag.List) {
	used := map[string]bool{}
	for _, t := range r.templates {
		for _, chain := range t.Fields() {
			if len(chain) == 1 && chain[0] == "Var" {
				return // all of them are passed on
			}
			if len(chain) > 1 && chain[0] == "Var" {
				used[chain[1]] = true
			}
		}
	}
	for _, v := range r.component.Variables {
		if !used[v.Name] && !v.Login {
			problems.Add(v.At, fmt.Sprintf("nothing uses the variable %q", v.Name), "write {{ .Var."+v.Name+" }} where it is meant, or remove it")
		}
	}
}

// reach holds the states that an instance can get to, and the ports that those serve.
type reach struct {
	states map[*State]bool
	ports  map[string]bool
}

func reachableStates(components []*Component) reach {
	known := reach{map[*State]bool{}, map[string]bool{}}
	for grown := true; grown; {
		grown = false
		for _, c := range components {
			for i := range c.States {
				s := &c.States[i]
				if known.states[s] || !known.follows(c, s) || known.lacks(c, s) != "" {
					continue
				}
				known.states[s], grown = true, true
				for _, port := range s.Serves {
					known.ports[port] = true
				}
			}
		}
	}
	return known
}

func (known reach) follows(c *Component, s *State) bool {
	return s.From == Absent || known.states[c.State(s.From)]
}

// lacks returns a port that a state needs and that nothing serves yet, or "".
func (known reach) lacks(c *Component, s *State) string {
	at := slices.IndexFunc(s.Needs, func(name string) bool {
		q := c.Requirement(name)
		return q != nil && !q.WhenReplicated && len(q.Outside) == 0 && !known.ports[q.Port]
	})
	if at < 0 {
		return ""
	}
	return c.Requirement(s.Needs[at]).Port
}

func (r *reader) checkReach(known reach, problems *diag.List) {
	c := r.component
	for i := range c.States {
		if s := &c.States[i]; !known.states[s] && known.follows(c, s) {
			problems.Add(s.At, fmt.Sprintf("no instance can reach the state %q: every state that serves the port %q waits for it in turn", s.Name, known.lacks(c, s)),
				"serve the port from an earlier state, or need it in a later one")
		}
	}
}
