package assistant

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// dataLoss says which data the plan destroys, or takes a service away from.
func dataLoss(p *Plan) []string {
	var losses []string
	instances := p.before.inventory.InstanceList()
	for len(instances) > 0 {
		n := slices.IndexFunc(instances, func(i *inventory.Instance) bool { return i.Service != instances[0].Service })
		if n < 0 {
			n = len(instances)
		}
		if loss := serviceLoss(p, instances[:n]); loss != "" {
			losses = append(losses, loss)
		} else {
			losses = append(losses, systemRisks(p, instances[:n])...)
		}
		instances = instances[n:]
	}
	return slices.Concat(losses, volumeLoss(p), abandonedData(p))
}

func serviceLoss(p *Plan, replicas []*inventory.Instance) string {
	var going, folders []string
	lost := true
	for _, i := range replicas {
		if len(i.Data) > 0 && len(i.Entered()) > 0 && p.layout.Instance(i.Name) == nil && !p.before.inventory.OnVolume(i) {
			going, folders = append(going, i.Name), i.Data
			lost = lost && p.seen.Machines[i.Machine] == observe.Lost
		}
	}
	if len(going) == 0 || copySurvives(p, p.layout.Service(replicas[0])) {
		return ""
	}
	loss := fmt.Sprintf("%s of %s", strings.Join(folders, " and "), strings.Join(going, ", "))
	if lost {
		loss += " (gone with its machine)"
	}
	return loss
}

// copySurvives reports whether a replica, or its volume, stays that has all of a service's data. In a
// group with a quorum every member has. In any other the oldest has, since it may once have been alone.
func copySurvives(p *Plan, s *topology.Service) bool {
	if s == nil || s.Component.Peers == nil {
		return false
	}
	members := schedule.Members(s, p.before.inventory, nil)
	if !s.Component.Replicas.Quorum {
		members = members[:min(1, len(members))]
	}
	return slices.ContainsFunc(members, func(i *inventory.Instance) bool { return p.layout.Instance(i.Name) != nil || inherited(p, i) })
}

// abandonedData names each service that is moved off a provider which stays, and which has its data.
func abandonedData(p *Plan) []string {
	var losses []string
	inv := p.before.inventory
	for _, b := range inv.BindingList() {
		requirer, provider := inv.Instances[b.Requirer], inv.Instances[b.Provider]
		if requirer == nil || provider == nil || len(provider.Data) == 0 || p.layout.Instance(provider.Name) == nil {
			continue
		}
		s := p.layout.Service(requirer)
		if s == nil {
			continue
		}
		// What it only passes requests to, it keeps nothing with.
		link := s.Link(b.Requirement)
		if link == nil || link.Relay || link.Requirement.All || link.Requirement.Event || link.Port().KeepsNothing || link.Provider.Name == provider.Service {
			continue
		}
		loss := fmt.Sprintf("what %s keeps in %s stays there, and is not copied to %s", s.Name, provider.Service, link.Provider.Name)
		if !slices.Contains(losses, loss) {
			losses = append(losses, loss)
		}
	}
	return losses
}

// systemRisks names the data that a volume takes to another system. The software there may convert
// it for good, or be unable to read it.
func systemRisks(p *Plan, replicas []*inventory.Instance) []string {
	for _, i := range replicas {
		successors := p.layout.Replicas(i.Service)
		if len(i.Data) == 0 || len(i.Entered()) == 0 || len(successors) == 0 || p.layout.Instance(i.Name) != nil {
			continue
		}
		from, to := p.before.inventory.Machines[i.Machine].System, p.layout.Machine(successors[0].Machine).System
		if from != to && p.before.inventory.Instances[successors[0].Name] == nil {
			return []string{fmt.Sprintf("perhaps %s of %s: it moves from %s to %s, whose software may convert it for good or be unable to read it",
				strings.Join(i.Data, " and "), i.Service, from, to)}
		}
	}
	return nil
}

// inherited reports whether an instance's data is on a volume that the plan keeps.
func inherited(p *Plan, i *inventory.Instance) bool {
	return p.before.inventory.OnVolume(i) && p.layout.Volume(i.Volume) != nil
}

// volumeLoss says which volumes go, or have gone, with data that is neither moved nor held by a peer.
func volumeLoss(p *Plan) (losses []string) {
	for _, v := range p.before.inventory.VolumeList() {
		vacated := slices.ContainsFunc(p.layout.Replicas(v.Service), func(i *inventory.Instance) bool {
			running := p.before.inventory.Instances[i.Name]
			return running != nil && running.Volume == v.Name && running.Mount != nil
		})
		if !v.Filled || p.layout.Volume(v.Name) != nil || vacated {
			continue
		}
		if s := p.layout.Topology.Service(v.Service); s != nil && s.Component.Name == v.Component && copySurvives(p, s) {
			continue
		}
		loss := fmt.Sprintf("%s of %s, on volume %s", strings.Join(v.Folders, " and "), v.Service, v.Name)
		if p.seen.LostVolumes[v.Name] {
			loss += " (which is gone)"
		}
		losses = append(losses, loss)
	}
	return losses
}
