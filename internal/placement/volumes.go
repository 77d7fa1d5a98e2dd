package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/solver"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// VolumeTerms holds, by service and then by target, what one of the service's volumes would be. A
// target without volumes has no entry.
type VolumeTerms map[string]map[string]launcher.VolumeQuote

// storage is what a problem knows of volumes.
type storage struct {
	*Input
	// held gives the volume of each instance that stays. spare lists, by service, those that wait for
	// a new instance, the likeliest to be wanted first.
	held  map[string]*inventory.Volume
	spare map[string][]*inventory.Volume
}

func (pl *placer) storage(kept []*inventory.Instance) *storage {
	st := &storage{Input: pl.Input, held: map[string]*inventory.Volume{}, spare: map[string][]*inventory.Volume{}}
	for _, v := range pl.Running.VolumeList() {
		s := pl.Topology.Service(v.Service)
		if _, sold := pl.Volumes[v.Service][v.Target]; !sold || s.Component.Name != v.Component || pl.LostVolumes[v.Name] {
			continue
		}
		// After a move that was cut short, two instances may count on it.
		var holder *inventory.Instance
		for _, i := range kept {
			if i.Volume == v.Name && (holder == nil || i.Machine == v.Machine) {
				holder = i
			}
		}
		if holder != nil {
			st.held[holder.Name] = v
		} else if v.Made && cmp.Or(pl.pins[s.Name], v.Target) == v.Target {
			st.spare[s.Name] = append(st.spare[s.Name], v)
		}
	}
	for _, spare := range st.spare {
		slices.SortStableFunc(spare, func(a, b *inventory.Volume) int { return emptiness(a) - emptiness(b) })
	}
	return st
}

func emptiness(v *inventory.Volume) int {
	if v.Filled {
		return 0
	}
	return 1
}

// addVolumes keeps services on the targets that have volumes for them, and puts a new instance
// where each spare volume is, for as long as the design wants more instances.
func (p *problem) addVolumes(st *storage, kept []*inventory.Instance) {
	p.storage = st
	for at, s := range st.Topology.Services {
		if s.VolumeGiB() == 0 {
			continue
		}
		var labels []string
		for _, target := range slices.Sorted(maps.Keys(st.Volumes[s.Name])) {
			labels = append(labels, targetLabel(target))
		}
		p.Services[at].Needs, p.Services[at].PerMachine = append(p.Services[at].Needs, labels), 1
		for _, v := range st.awaited(s, kept) {
			p.addClassesIn(v)
		}
	}
	for _, s := range st.Topology.Services {
		awaited := st.awaited(s, kept)
		for n, v := range awaited {
			p.addVolumeRule(awaited[:n+1], kept, v)
		}
	}
}

// awaited lists the spare volumes that make up the replicas which a service lacks.
func (st *storage) awaited(s *topology.Service, kept []*inventory.Instance) []*inventory.Volume {
	spare, lacking := st.spare[s.Name], max(s.Replicas, 1)
	if len(spare) == 0 {
		return nil
	}
	for _, i := range kept {
		if i.Service == s.Name {
			lacking--
		}
	}
	return spare[:max(0, min(lacking, len(spare)))]
}

func reaches(m *inventory.Machine, v *inventory.Volume) bool {
	return m.Target == v.Target && (v.Zone == "" || m.Zone == v.Zone)
}

// addClassesIn offers in a volume's zone the new machines whose zone is otherwise chosen later.
func (p *problem) addClassesIn(v *inventory.Volume) {
	for i, m := range p.machines {
		if m.Name != "" || m.Zone != "" || m.Target != v.Target || !slices.Contains(m.Zones, v.Zone) {
			continue
		}
		name := p.Classes[i].Name + " in zone " + v.Zone
		if !slices.ContainsFunc(p.Classes, func(c solver.Class) bool { return c.Name == name }) {
			there := *m
			there.Zone = v.Zone
			p.addClass(name, &there, nil)
		}
	}
}

// addVolumeRule asks, where a volume is, for an instance for it and for each awaited one beside it.
func (p *problem) addVolumeRule(awaited []*inventory.Volume, kept []*inventory.Instance, v *inventory.Volume) {
	var least int64
	for _, other := range awaited {
		if other.Target == v.Target && other.Zone == v.Zone {
			least++
		}
	}
	for _, i := range kept {
		if i.Service == v.Service && reaches(p.storage.Running.Machines[i.Machine], v) {
			least++
		}
	}
	classes := []string{}
	for i, m := range p.machines {
		if reaches(m, v) {
			classes = append(classes, p.Classes[i].Name)
		}
	}
	if len(classes) == len(p.Classes) {
		return
	}
	where := "on " + v.Target
	if v.Zone != "" {
		where = "in " + zoneLabel(v.Target, v.Zone)
	}
	p.Rules = append(p.Rules, solver.Rule{
		Name:    fmt.Sprintf("volume %s, with data of %s, can only be attached %s", v.Name, v.Service, where),
		Formula: solver.Compare{Sum: solver.Sum{{Weight: 1, Of: solver.Instances{Service: v.Service, On: classes}}}, Relation: solver.AtLeast, Value: least},
	})
}

// assignVolumes gives each instance the volume that it has, a spare one, or a new one. It comes
// before zones are chosen.
func (l *Layout) assignVolumes(st *storage) {
	last := 0
	for _, v := range st.Running.Volumes {
		last = max(last, v.Number)
	}
	tied := map[string]bool{}
	for _, i := range l.Instances {
		s, m := l.Service(i), l.machines[i.Machine]
		if s.VolumeGiB() == 0 {
			continue
		}
		var v inventory.Volume
		if known := st.volumeFor(i, m); known != nil {
			v, tied[m.Name] = *known, true
		} else {
			last++
			v = inventory.Volume{Name: fmt.Sprintf("v%d", last), Number: last, Service: s.Name, Component: s.Component.Name, Target: m.Target}
		}
		quote := st.Volumes[s.Name][v.Target]
		if !v.Made || v.GiB != s.VolumeGiB() {
			v.GiB, v.Cents, v.Estimated = s.VolumeGiB(), quote.Cents, quote.Estimated
		}
		if !v.Made {
			v.Encrypted = quote.Encrypted
		}
		i.Volume, v.Folders = v.Name, s.VolumeFolders()
		l.Volumes, l.Cents, l.Bound = append(l.Volumes, &v), l.Cents+v.Cents, l.Bound+v.Cents
	}
	for _, m := range l.Machines {
		switch {
		case st.Running.Machines[m.Name] != nil || m.Zone == "":
		case tied[m.Name]:
			m.Zones = []string{m.Zone}
		case l.Topology.Design.Survive.Loss != zoneLoss:
			m.Zone = "" // nothing holds it in the zone of someone else's volume
		}
	}
}

// volumeFor returns the recorded volume that an instance of the layout is to have, or nil.
func (st *storage) volumeFor(i *inventory.Instance, m *inventory.Machine) *inventory.Volume {
	if running := st.Running.Instances[i.Name]; running != nil {
		i.Heir = running.Heir && st.held[i.Name] != nil
		return st.held[i.Name]
	}
	spare := st.spare[i.Service]
	at := slices.IndexFunc(spare, func(v *inventory.Volume) bool { return reaches(m, v) })
	if at < 0 {
		return nil
	}
	v := spare[at]
	st.spare[i.Service], i.Heir = slices.Delete(spare, at, at+1), v.Filled
	return v
}

// Volume returns the named volume, or nil.
func (l *Layout) Volume(name string) *inventory.Volume {
	if at := slices.IndexFunc(l.Volumes, func(v *inventory.Volume) bool { return v.Name == name }); at >= 0 {
		return l.Volumes[at]
	}
	return nil
}

// stranded reports whether an instance has lost the volume that it runs on, and so must be replaced.
func (in *Input) stranded(i *inventory.Instance) bool {
	return i.Mount != nil && in.LostVolumes[i.Volume]
}
