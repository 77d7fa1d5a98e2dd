package topology

import "slices"

// Anchors lists the services for whose sake the deployment has machines.
func (t *Topology) Anchors() []*Service {
	return slices.DeleteFunc(slices.Clone(t.Services), func(s *Service) bool { return s.Follows() || s.Managed() })
}

// settleEverywhere refuses wishes that a service on every machine cannot meet. With nothing else to
// run beside, such a service gets one machine.
func (r *resolver) settleEverywhere() {
	for _, s := range r.Services {
		if !s.Component.Everywhere {
			continue
		}
		if s.Replicas = 0; len(r.Anchors()) == 0 {
			s.Replicas = 1
		}
		if s.Listed != nil && s.Listed.Replicas > 0 {
			r.problems.Add(s.Listed.ReplicasAt, s.Name+" has one replica on every machine", `remove "replicas"`)
		}
		if s.Listed != nil && s.Listed.Target != "" {
			r.problems.Add(s.Listed.TargetAt, s.Name+" runs on every machine of every target", `remove "target"`)
		}
	}
}
