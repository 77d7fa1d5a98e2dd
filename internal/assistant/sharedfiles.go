package assistant

import (
	"fmt"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/schedule"
)

// checkMoves refuses to move data to or from a volume while a file server's folder is mounted among it.
func (p *Plan) checkMoves() error {
	var problems diag.List
	for _, step := range p.steps {
		if step.Do != schedule.Mount && step.Do != schedule.Vacate || !step.Update {
			continue
		}
		running := p.before.inventory.Instances[step.Instance]
		s, leaving := p.layout.Service(running), step.Do == schedule.Vacate
		if s.Listed == nil || p.before.inventory.OnVolume(running) != leaving {
			continue
		}
		for _, b := range p.layout.Bindings {
			if b.Requirer != running.Name || !b.Via || p.before.inventory.Bindings[b.Key()] == nil {
				continue
			}
			switch server := p.layout.Wire(b).Link.Provider; {
			case !server.ServesFiles():
			case leaving:
				problems.Add(s.Listed.At, fmt.Sprintf("the data of %s cannot leave its volume while files from %s are mounted in it", s.Name, server.Name), `keep "volume"`)
			default:
				problems.Add(s.Listed.Volume.At, fmt.Sprintf("the data of %s cannot move to a volume while files from %s are mounted in it", s.Name, server.Name),
					fmt.Sprintf(`give "volume" to %s, which holds those files`, server.Name))
			}
		}
	}
	return problems.Err()
}

// sharedFileWarnings names each service whose volume does not hold its files, since a file server has them.
func sharedFileWarnings(p *Plan) (warnings []string) {
	for _, s := range p.layout.Topology.Services {
		if server := s.FileServer(); s.VolumeGiB() > 0 && server != nil && server.VolumeGiB() == 0 && len(server.Component.Data) > 0 && server.Component.OutsideKind() == "" {
			warnings = append(warnings, fmt.Sprintf(`the shared files of %s are not on its volume but on %s, which has none; give that service a "volume"`, s.Name, server.Name))
		}
	}
	return warnings
}
