package aeolusexport

import "github.com/lipari-deploy/lipari/internal/topology"

// addEverywhere puts a service that runs everywhere beside each that needs a machine.
func (e *exporter) addEverywhere(c *clauses, s *topology.Service) {
	if anchors := e.Topology.Anchors(); s.Component.Everywhere && len(anchors) > 0 {
		c.everywhere("%s = 0 or %s >= 1", number(anchors...), number(s))
	}
}
