package assistant

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/firewall"
	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/topology"
)

func warnings(p *Plan) []string {
	warnings := bundleWarnings(p)
	warnings = append(warnings, backupWarnings(p)...)
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	if run := p.before.lastRun; run.State == report.RunRunning {
		warn("%s; this plan will be out of date when that ends", &Busy{run})
	}
	if last := p.before.revision; last.Number > 0 && last.Origin != p.origin && last.Design != designText(p.design) {
		warn("%s was last changed from %s, with a different design; this plan replaces that", p.design.Name, last.Origin)
	}
	for _, m := range p.before.inventory.MachineList() {
		switch p.seen.Machines[m.Name] {
		case observe.Lost:
			warn("machine %s is lost, and what ran on it is replaced", m.Name)
		case observe.Unavailable:
			warn("%s had no %s to spare for %s, so this plan does without that offer if it can", m.Target, m.Offer, m.Name)
		}
	}
	for _, t := range p.wanted {
		if slices.Contains(p.targets[t.ID()].AdminFrom, firewall.Everywhere) && p.hasMachinesOn(t.ID()) {
			warn("SSH on %s is open to the whole Internet, though only to the deployment's key; narrow it with \"admin_from\"", t.ID())
		}
	}
	if slices.ContainsFunc(p.layout.Bindings, p.layout.Crosses) {
		warn("bindings cross from one target to another in clear text, as the design allows")
	}
	if len(p.heldBack) > 0 {
		warn("the catalog's newer %s would replace instances, so what was deployed is kept until you ask to update components", strings.Join(p.heldBack, " and "))
	}
	for _, i := range p.layout.Displaced {
		warn("%s is replaced on another machine: the design cannot be met with it on %s", i.Name, i.Machine)
	}
	for _, s := range p.layout.Topology.Services {
		if n := len(p.layout.Replicas(s.Name)); s.Component.Replicas.Quorum && n%2 == 0 && n > 0 {
			warn("%s needs a majority, so %d replicas outlast no more failures than %d", s.Name, n, n-1)
		}
		if n := len(p.layout.Replicas(s.Name)); s.Component.Replicas.Quorum && n == 2 && slices.ContainsFunc(p.steps, func(step schedule.Step) bool {
			return step.Update && step.Service == s.Name
		}) {
			warn("%s may have no majority while one of its 2 replicas is updated", s.Name)
		}
		if replicas := p.layout.Replicas(s.Name); len(replicas) > 1 && len(s.PublicPorts()) > 0 {
			warn("each replica of %s has an address of its own, and the site's own URL is that of %s", s.Name, replicas[0].Name)
		}
		for _, l := range s.Links {
			for _, name := range redirections(p, l) {
				warn("%s changes, so %s may no longer find what it keeps in %s", name, s.Name, l.Provider.Name)
			}
		}
	}
	for _, v := range p.values.All() {
		if v.Secret && v.Origin == filler.FromDesign && v.From == "" {
			warn("the design holds the secret %s in clear text; give it as {env: NAME} or {file: PATH} before you share the file", v.Name)
		}
	}
	return warnings
}

// redirections names the changed values that a link sends to a provider with data, such as a
// database's name. A changed secret is only a rotation.
func redirections(p *Plan, l *topology.Link) []string {
	var names []string
	if l.Relay || l.Provider.Managed() || len(l.Provider.Component.Data) == 0 {
		return nil
	}
	for _, v := range filler.Accepted(l) {
		name := l.Requirer.Name + "." + l.Requirement.Name + "." + v.Name
		before, had := p.before.revision.Values.Get(name)
		if now, has := p.values.Get(name); had && has && !now.Secret && now.Text.Reveal() != before.Text.Reveal() {
			names = append(names, name)
		}
	}
	return names
}
