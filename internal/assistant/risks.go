package assistant

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/filler"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/report"
)

// dataLoss names each service whose data has no home after the plan. Replicas of a group hold the
// same data, so one that survives is enough.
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
		}
		instances = instances[n:]
	}
	return losses
}

func serviceLoss(p *Plan, replicas []*inventory.Instance) string {
	var going, folders []string
	copied, lost := false, true
	for _, i := range replicas {
		switch {
		case len(i.Data) == 0 || len(i.Entered()) == 0:
		case p.layout.Instance(i.Name) != nil:
			copied = copied || p.layout.Service(i).Component.Peers != nil
		default:
			going, folders = append(going, i.Name), i.Data
			lost = lost && p.seen.Machines[i.Machine] == observe.Lost
		}
	}
	if copied || len(going) == 0 {
		return ""
	}
	loss := fmt.Sprintf("%s of %s", strings.Join(folders, " and "), strings.Join(going, ", "))
	if lost {
		loss += " (gone with its machine; a replacement starts empty)"
	}
	return loss
}

func warnings(p *Plan) []string {
	var warnings []string
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	if run := p.before.lastRun; run.State == report.RunRunning {
		warn("%s; this plan will be out of date when that ends", &Busy{run})
	}
	if last := p.before.revision; last.Number > 0 && last.Origin != p.origin && last.Design != designText(p.design) {
		warn("%s was last changed from %s, with a different design; this plan replaces that", p.design.Name, last.Origin)
	}
	for _, m := range p.before.inventory.MachineList() {
		if p.seen.Machines[m.Name] == observe.Lost {
			warn("machine %s is lost, and what ran on it is replaced", m.Name)
		}
	}
	for _, i := range p.layout.Displaced {
		warn("%s is replaced on another machine: the design cannot be met with it on %s", i.Name, i.Machine)
	}
	for _, s := range p.layout.Topology.Services {
		if n := len(p.layout.Replicas(s.Name)); s.Component.Replicas.Quorum && n%2 == 0 && n > 0 {
			warn("%s needs a majority, so %d replicas outlast no more failures than %d", s.Name, n, n-1)
		}
	}
	for _, v := range p.values.All() {
		if v.Secret && v.Origin == filler.FromDesign && v.From == "" {
			warn("the design holds the secret %s in clear text; give it as {env: NAME} or {file: PATH} before you share the file", v.Name)
		}
	}
	return warnings
}

// origin names where a design came from: its file, or the front end.
func (a *Assistant) origin(r Request) string {
	if r.Local && r.Design.File != "" {
		if path, err := filepath.Abs(r.Design.File); err == nil {
			return path
		}
	}
	return "the " + a.options.FrontEnd
}
