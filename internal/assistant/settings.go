package assistant

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

// Idle reports whether running the plan would change nothing, not even the state of a deployment
// whose last run was cut short after its last step.
func (p *Plan) Idle() bool {
	return !p.Report.Removal && len(p.steps)+len(p.Report.Changes) == 0 && p.before.decisive.State == report.RunDone
}

// settingChanges lists those of a design that may take no step now, and yet hold from then on.
func settingChanges(before, now *design.Design) (list []report.Change) {
	if before == nil {
		return nil
	}
	note := func(name, detail string) {
		list = append(list, report.Change{Do: report.Changed, Kind: "setting", Name: name, Detail: detail})
	}
	if !writtenAlike(placementOf(before), placementOf(now)) {
		note("placement", "other rules")
	}
	if !writtenAlike(design.Design{Alerts: before.Alerts}, design.Design{Alerts: now.Alerts}) {
		note("alerts", "other places to send them")
	}
	list = append(list, domainChanges(before, now)...)
	list = append(list, colleagueChanges(before.Colleagues, now.Colleagues)...)
	list = append(list, backupChanges(before.Backups, now.Backups)...)
	if !writtenAlike(design.Design{Policy: before.Policy}, design.Design{Policy: now.Policy}) {
		note("policy", "another script, or other properties")
	}
	from, to := settingsOf(before), settingsOf(now)
	for _, name := range []string{"survive", "budget", "protect", "repair"} {
		if from[name] != to[name] {
			note(name, fmt.Sprintf("from %s to %s", from[name], to[name]))
		}
	}
	return list
}

func colleagueChanges(before, now []design.Colleague) (list []report.Change) {
	keys := map[string][]string{}
	for _, person := range before {
		keys[person.Name] = person.Keys
	}
	for _, person := range now {
		if had, known := keys[person.Name]; !known {
			list = append(list, report.Change{Do: report.Added, Kind: "colleague", Name: person.Name, Detail: "with sudo on every machine"})
		} else if !slices.Equal(had, person.Keys) {
			list = append(list, report.Change{Do: report.Changed, Kind: "colleague", Name: person.Name, Detail: "other keys"})
		}
		delete(keys, person.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		list = append(list, report.Change{Do: report.Removed, Kind: "colleague", Name: name, Detail: "from every machine"})
	}
	return list
}

// writtenAlike compares parts of designs, whatever their positions.
func writtenAlike(a, b design.Design) bool { return bytes.Equal(a.Marshal(), b.Marshal()) }

func placementOf(d *design.Design) design.Design {
	return design.Design{Apart: d.Apart, Together: d.Together, Rules: d.Rules}
}

func settingsOf(d *design.Design) map[string]string {
	settings := map[string]string{"survive": cmp.Or(d.Survive.Loss, "none"), "budget": "none", "repair": "manual"}
	settings["protect"] = fmt.Sprint(d.Protect)
	if d.Budget.Cents > 0 {
		settings["budget"] = units.FormatCents(d.Budget.Cents)
	}
	if d.AutomaticRepair {
		settings["repair"] = "automatic"
	}
	return settings
}
