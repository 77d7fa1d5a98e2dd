package placement

import (
	"cmp"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
)

// spreadOverZones gives each machine without a zone the one where its services have the fewest
// replicas so far. Ties go to the first zone, which keeps unreplicated services close together.
func (l *Layout) spreadOverZones() {
	type presence struct{ service, target, zone string }
	services, replicas := map[string][]string{}, map[presence]int{}
	for _, i := range l.Instances {
		services[i.Machine] = append(services[i.Machine], i.Service)
	}
	// Machines with less choice go first, and then those with more to spread.
	machines := slices.Clone(l.Machines)
	freedom := func(m *inventory.Machine) int {
		if m.Zone != "" {
			return 0
		}
		return len(m.Zones)
	}
	slices.SortStableFunc(machines, func(a, b *inventory.Machine) int {
		return cmp.Or(cmp.Compare(freedom(a), freedom(b)), cmp.Compare(len(services[b.Name]), len(services[a.Name])))
	})
	for _, m := range machines {
		crowding := func(zone string) (n int) {
			for _, s := range services[m.Name] {
				n += replicas[presence{s, m.Target, zone}]
			}
			return n
		}
		if freedom(m) > 0 {
			m.Zone = slices.MinFunc(m.Zones, func(a, b string) int { return cmp.Compare(crowding(a), crowding(b)) })
		}
		for _, s := range services[m.Name] {
			replicas[presence{s, m.Target, m.Zone}]++
		}
	}
}
