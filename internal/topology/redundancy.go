package topology

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// Redundant reports whether a component's replicas can stand in for each other. Those that hold
// data do so only as a group.
func Redundant(c *knowledgebase.Component) bool {
	return (c.Replicas.Max == 0 || c.Replicas.Max >= outlastingOneLoss(c)) && (len(c.Data) == 0 || c.Peers != nil)
}

// outlastingOneLoss is the fewest replicas of which one can be lost.
func outlastingOneLoss(c *knowledgebase.Component) int {
	if c.Replicas.Quorum {
		return 3
	}
	return 2
}

// preferred returns the component to add for a requirement with a default: the default itself,
// unless the design must survive a loss and only another can.
func (r *resolver) preferred(need *knowledgebase.Requirement, candidates []*knowledgebase.Component) *knowledgebase.Component {
	chosen := r.catalog.Component(need.Default)
	if at := slices.IndexFunc(candidates, Redundant); r.Design.Survive.Loss != "" && !need.Local && !Redundant(chosen) && at >= 0 {
		return candidates[at]
	}
	return chosen
}
