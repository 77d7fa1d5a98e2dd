package placement

import (
	"errors"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/solver"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// Cite gives words from a design with their place, if that is known.
func Cite(at diag.Position, words string) string {
	if at.Line == 0 {
		return words
	}
	return at.String() + ": " + words
}

// citeReplicas gives each least number of instances among an error's causes the line that asks for it.
func citeReplicas(t *topology.Topology, err error) {
	infeasible, ok := errors.AsType[*solver.Infeasible](err)
	if !ok {
		return
	}
	for i, cause := range infeasible.Causes {
		name, _, found := strings.Cut(cause, " needs at least ")
		switch s := t.Service(name); {
		case !found || s == nil:
		case s.Raised:
			infeasible.Causes[i] = citeSurvive(t.Design) + ", so " + cause
		case s.Listed != nil && s.Listed.Replicas > 0:
			infeasible.Causes[i] = Cite(s.Listed.ReplicasAt, cause)
		}
	}
}

func citeSurvive(d *design.Design) string { return Cite(d.Survive.At, "survive: "+d.Survive.Loss) }
