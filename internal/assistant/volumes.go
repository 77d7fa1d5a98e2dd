package assistant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/topology"
	"github.com/lipari-deploy/lipari/internal/units"
)

// volumeTerms asks each target what the design's volumes would be there. It refuses a volume that no
// target has, that would shrink, or whose data would be left unmounted.
func (p *Plan) volumeTerms(ctx context.Context, t *topology.Topology) (placement.VolumeTerms, error) {
	terms := placement.VolumeTerms{}
	var problems diag.List
	for _, s := range t.Services {
		if s.VolumeGiB() == 0 {
			continue
		}
		quotes, lack, err := p.quotes(ctx, s)
		if err != nil {
			return nil, err
		}
		terms[s.Name] = quotes
		if len(quotes) == 0 {
			problems.Add(s.Listed.Volume.At, fmt.Sprintf("%s cannot have a volume: %s", s.Name, lack),
				fmt.Sprintf(`remove "volume", and the data stays on the machine's own disks, under %s`, strings.Join(s.VolumeFolders(), " and ")))
		}
		if v, folder := p.droppedFolder(s); v != nil {
			problems.Add(s.Listed.Volume.At, fmt.Sprintf("volume %s holds %s, which is no longer a data folder of %s", v.Name, folder, s.Component.Name),
				`deploy once without "volume", which moves the data to the machine's disk, and then with it again`)
		}
		if v := p.largestVolume(s); v != nil && v.GiB > s.VolumeGiB() {
			problems.Add(s.Listed.Volume.At, fmt.Sprintf("volume %s of %s has %d GiB, and a volume cannot shrink", v.Name, s.Name, v.GiB),
				fmt.Sprintf(`write %dGiB or more; or deploy once without "volume", which moves the data to the machine's disk, and then with the smaller size`, v.GiB))
		}
	}
	return terms, problems.Err()
}

// quotes also says why a target that the service could run on has none.
func (p *Plan) quotes(ctx context.Context, s *topology.Service) (quotes map[string]launcher.VolumeQuote, lack string, err error) {
	quotes = map[string]launcher.VolumeQuote{}
	for _, t := range p.wanted {
		volumes := p.targets[t.ID()].Volumes
		if s.Listed.Target != "" && s.Listed.Target != t.ID() {
			continue
		}
		if volumes == nil {
			lack = "Lipari cannot make disks for your own hosts, or move one between them"
			if design.IsCustomKind(t.Kind) {
				lack = "the provider of " + t.ID() + " makes none"
			}
			continue
		}
		switch quote, err := volumes.QuoteVolume(ctx, s.VolumeGiB()); {
		case errors.Is(err, launcher.ErrNoVolumes):
			lack = fmt.Sprintf("on %s, %v", t.ID(), err)
		case err != nil:
			return nil, "", unclear(t, err)
		default:
			quotes[t.ID()] = quote
		}
	}
	return quotes, lack, nil
}

// droppedFolder finds data on a volume that a newer component would no longer mount.
func (p *Plan) droppedFolder(s *topology.Service) (*inventory.Volume, string) {
	for _, v := range p.before.inventory.VolumeList() {
		if v.Service != s.Name || v.Component != s.Component.Name || !v.Filled || p.seen.LostVolumes[v.Name] {
			continue
		}
		for _, folder := range v.Folders {
			if !slices.Contains(s.VolumeFolders(), folder) {
				return v, folder
			}
		}
	}
	return nil, ""
}

func (p *Plan) largestVolume(s *topology.Service) (largest *inventory.Volume) {
	for _, v := range p.before.inventory.VolumeList() {
		if v.Service == s.Name && v.Component == s.Component.Name && v.Made && !p.seen.LostVolumes[v.Name] && (largest == nil || v.GiB > largest.GiB) {
			largest = v
		}
	}
	return largest
}

// describeStorage adds its volumes to a plan's report.
func describeStorage(p *Plan, r *report.Plan) {
	for _, i := range p.layout.Instances {
		if v := p.layout.Volume(i.Volume); v != nil {
			out := describeVolume(v)
			out.Instance, out.Machine, out.Zone, out.New = i.Name, i.Machine, p.layout.Machine(i.Machine).Zone, !v.Made
			r.Volumes, r.Estimated = append(r.Volumes, out), r.Estimated || v.Estimated
		}
	}
	if !r.Removal {
		r.Warnings = append(r.Warnings, sharedFileWarnings(p)...)
	}
	if r.Removal || p.before.stored == nil {
		return
	}
	r.Changes = slices.Concat(r.Changes, volumeChanges(p), resourceChanges(p.before.design(), p.design))
	r.Warnings = append(r.Warnings, volumeWarnings(p)...)
}

func describeVolume(v *inventory.Volume) report.Volume {
	return report.Volume{Name: v.Name, Service: v.Service, Zone: v.Zone, Folders: v.Folders, GiB: v.GiB, Cost: report.Money(v.Cents), Encrypted: v.Encrypted}
}

// addVolumeStatus adds its volumes to a deployment's status.
func addVolumeStatus(s *report.Status, inv *inventory.Inventory, seen *observe.Observation) {
	for _, v := range inv.VolumeList() {
		out := describeVolume(v)
		out.Machine = seen.Holder(v)
		for _, i := range inv.InstanceList() {
			if i.Volume == v.Name && (out.Instance == "" || i.Machine == out.Machine) {
				out.Instance = i.Name
			}
		}
		s.Volumes, s.Estimated = append(s.Volumes, out), s.Estimated || v.Estimated
		switch {
		case seen.LostVolumes[v.Name]:
			s.Problems = append(s.Problems, fmt.Sprintf("volume %s of %s is lost", v.Name, v.Service))
		case v.Made && out.Machine == "":
			s.Problems = append(s.Problems, fmt.Sprintf("volume %s, with the data of %s, is attached to none of the machines", v.Name, v.Service))
		}
	}
}

func volumeChanges(p *Plan) (list []report.Change) {
	note := func(do string, v *inventory.Volume, detail string) {
		list = append(list, report.Change{Do: do, Kind: "volume", Name: v.Name, Detail: detail})
	}
	priced := func(v *inventory.Volume) string {
		return fmt.Sprintf("%d GiB for %s, %s a month", v.GiB, v.Service, units.FormatCents(v.Cents))
	}
	for _, i := range p.layout.Instances {
		v, known := p.layout.Volume(i.Volume), p.before.inventory.Volumes[i.Volume]
		if v == nil {
			continue
		}
		if !v.Made {
			note(report.Added, v, priced(v))
			continue
		}
		if known.GiB != v.GiB {
			note(report.Changed, v, fmt.Sprintf("from %d GiB to %s", known.GiB, priced(v)))
		}
		if known.Machine != i.Machine {
			note(report.Changed, v, fmt.Sprintf("goes to %s on %s, with its data", i.Name, i.Machine))
		}
	}
	for _, v := range p.before.inventory.VolumeList() {
		if p.layout.Volume(v.Name) == nil {
			note(report.Removed, v, priced(v))
		}
	}
	return list
}

func volumeWarnings(p *Plan) (warnings []string) {
	for _, step := range p.steps {
		switch {
		case step.Do == schedule.HandOver:
			warnings = append(warnings, fmt.Sprintf("%s is down from when it gives up volume %s until its successor has started", step.Instance, step.Key))
		case step.Do == schedule.Mount && step.Update && p.layout.Volume(step.Key).Filled:
			warnings = append(warnings, step.Instance+" runs in a container, and may have to stop while its filesystem grows")
		case step.Do == schedule.Vacate || step.Do == schedule.Mount && step.Update:
			warnings = append(warnings, step.Instance+" is stopped while its data is copied")
		}
	}
	for _, i := range p.layout.Displaced {
		if len(i.Data) > 0 && !p.before.inventory.OnVolume(i) && p.targets[p.before.inventory.Machines[i.Machine].Target].Volumes != nil &&
			!copySurvives(p, p.layout.Service(i)) {
			warnings = append(warnings, fmt.Sprintf(`to take the data of %s along, first deploy it as it is with "volume" added`, i.Name))
		}
	}
	return warnings
}
