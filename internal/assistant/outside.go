package assistant

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/holding"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// outsideWarnings says whose data a plan does not look after.
func (p *Plan) outsideWarnings() []string {
	var warnings []string
	for _, s := range p.layout.Topology.Services {
		switch {
		case !s.Component.OutsideData():
		case s.Component.Provides[0].Via != "": // its adapter may save what it holds
			warnings = append(warnings, s.Name+" is an outside service: its data is not Lipari's to keep safe or remove")
		default:
			warnings = append(warnings, s.Name+" is an outside service: its data is not Lipari's to back up, restore or remove")
		}
	}
	if last := p.before.design(); last != nil {
		for _, entry := range last.Services {
			if now := p.layout.Topology.Service(entry.Name); entry.Outside != "" && (now == nil || !now.Outside()) {
				warnings = append(warnings, fmt.Sprintf("the outside service %s is left as it is, with any data in it", entry.Name))
			}
		}
	}
	return warnings
}

// outsideOmissions names what services keep outside, unless an adapter or they themselves save it.
func (p *Plan) outsideOmissions() []string {
	var warnings []string
	for _, s := range p.layout.Topology.Services {
		for _, l := range s.Links {
			if l.Provider.Component.OutsideData() && !l.Relay && !holding.Covers(p.layout, l) {
				warnings = append(warnings, fmt.Sprintf("what %s keeps in %s is left out: the data of an outside service is not Lipari's, so back it up where it runs", s.Name, l.Provider.Name))
			}
		}
	}
	return warnings
}

// keptOutside reports whether a service meets the named requirement with an outside service.
func keptOutside(s *topology.Service, requirement string) bool {
	l := s.Link(requirement)
	return l != nil && l.Provider.Outside() && l.Adapter == nil && !holding.SavesItself(l)
}

// onlyCopies reports whether a service says of every port it serves that it keeps nothing of its own there.
func onlyCopies(s *topology.Service) bool {
	serves := s.Goal().Serves
	return len(serves) > 0 && !slices.ContainsFunc(serves, func(port string) bool { return !s.Component.Port(port).KeepsNothing })
}
