package render

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// unused gives .Self.Unused for a step into a state: the group has requirers, and none of them has
// begun a state that needs it.
func (r *Renderer) unused(s *topology.Service, state *knowledgebase.State) bool {
	if peers := s.Component.Peers; peers == nil || peers.State != state.Name || len(s.Clients) == 0 || !filesMention(s, ".Unused") {
		return false
	}
	for _, b := range r.Inventory.Bindings {
		provider, requirer := r.Inventory.Instances[b.Provider], r.Inventory.Instances[b.Requirer]
		if provider != nil && requirer != nil && provider.Service == s.Name &&
			slices.ContainsFunc(requirer.Stages, func(stage *inventory.Stage) bool { return slices.Contains(stage.Needs, b.Requirement) }) {
			return false
		}
	}
	return true
}
