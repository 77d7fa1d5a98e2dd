package assistant

import (
	"context"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// clouds lists the design's targets that can host managed components.
func (p *Plan) clouds() []placement.Cloud {
	var clouds []placement.Cloud
	for _, t := range p.wanted {
		if opened := p.targets[t.ID()]; opened.Simulated {
			clouds = append(clouds, placement.Cloud{Target: t.ID()})
		} else if opened.Resources != nil {
			clouds = append(clouds, placement.Cloud{Target: t.ID(), Kind: t.Kind})
		}
	}
	return clouds
}

// hostsOnly reports whether a target has managed services and can get no machine, so that it need
// not be asked for prices.
func (p *Plan) hostsOnly(t *topology.Topology, id string) bool {
	rest := t.OnMachines()
	return rest != t && !slices.ContainsFunc(rest.Services, func(s *topology.Service) bool {
		if s.Listed != nil && s.Listed.Target != "" {
			return s.Listed.Target == id
		}
		return !s.Follows()
	})
}

// hasMachinesOn reports whether the layout has a real machine on a target.
func (p *Plan) hasMachinesOn(id string) bool {
	return slices.ContainsFunc(p.layout.Machines, func(m *inventory.Machine) bool { return m.Target == id && !m.Managed })
}

// storedArchive reads the archives of a deployment's revisions, so that it can be repaired
// without the files that it was made from.
func (a *Assistant) storedArchive(d *deployment) func(hash string) ([]byte, error) {
	if d.stored == nil {
		return nil
	}
	return func(hash string) ([]byte, error) {
		ctx := context.Background()
		return read(ctx, a, func(s *store.Store) ([]byte, error) { return s.Blob(ctx, d.stored.ID, hash) })
	}
}

// managedEndpoints lists the output "url" of each managed instance that has one.
func managedEndpoints(inv *inventory.Inventory) []report.Endpoint {
	var endpoints []report.Endpoint
	for _, i := range inv.InstanceList() {
		for _, stage := range i.Entered() {
			if url := stage.Outputs["url"]; url != "" && inv.Managed(i.Name) {
				endpoints = append(endpoints, report.Endpoint{Service: i.Service, URL: url})
			}
		}
	}
	return endpoints
}

// managedPorts lists the managed services that will have such an output.
func managedPorts(l *placement.Layout) []report.PublicPort {
	var ports []report.PublicPort
	for _, i := range l.Instances {
		s := l.Service(i)
		for _, name := range s.Goal().Serves {
			if port := s.Component.Port(name); s.Managed() && port.Scheme != "" {
				ports = append(ports, report.PublicPort{Service: s.Name, Machine: i.Machine, Port: port.Listen, Scheme: port.Scheme})
			}
		}
	}
	return ports
}
