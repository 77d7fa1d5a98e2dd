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
