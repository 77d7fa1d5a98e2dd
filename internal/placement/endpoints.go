package placement

import (
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// addEndpoints makes the public ports of a service's replicas endpoints.
func (l *Layout) addEndpoints(s *topology.Service) {
	for _, port := range s.PublicPorts() {
		domains := s.Domains()
		for _, i := range l.replicas[s.Name] {
			l.Endpoints = append(l.Endpoints, &inventory.Endpoint{
				Instance: i.Name, Service: s.Name, Machine: i.Machine, Port: port.Listen, Scheme: port.Scheme, Domains: domains,
			})
			for _, number := range port.Also {
				l.Endpoints = append(l.Endpoints, &inventory.Endpoint{
					Instance: i.Name, Service: s.Name, Machine: i.Machine, Port: number, Scheme: "tcp", Unlisted: true,
				})
			}
		}
	}
}
