package assistant

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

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

// domainChanges compares the names of the design, and of each service that stays.
func domainChanges(before, now *design.Design) (list []report.Change) {
	compare := func(name string, before, now []design.Reference) {
		if from, to := domainsText(before), domainsText(now); from != to {
			list = append(list, report.Change{Do: report.Changed, Kind: "setting", Name: name, Detail: fmt.Sprintf("from %s to %s", from, to)})
		}
	}
	compare("domain", before.Domains, now.Domains)
	had := map[string][]design.Reference{}
	for _, s := range before.Services {
		had[s.Name] = s.Domains
	}
	for _, s := range now.Services {
		if domains, stays := had[s.Name]; stays {
			compare("domain of "+s.Name, domains, s.Domains)
		}
	}
	return list
}

func domainsText(domains []design.Reference) string {
	names := make([]string, len(domains))
	for i, domain := range domains {
		names[i] = domain.Name
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

func backupChanges(before, now *design.Backups) []report.Change {
	change := report.Change{Do: report.Changed, Kind: "setting", Name: design.BackupsName}
	switch {
	case writtenAlike(design.Design{Backups: before}, design.Design{Backups: now}):
		return nil
	case now == nil:
		change.Detail = "no more are taken, and those at " + before.To + " stay"
	default:
		change.Detail = "every " + units.FormatPeriod(now.Every) + ", to " + now.To
	}
	return []report.Change{change}
}

// resourceChanges lists them even where the machines have room, so that no step is needed.
func resourceChanges(before, now *design.Design) (list []report.Change) {
	if before == nil {
		return nil
	}
	asked := func(s *design.Service) string {
		if s == nil || len(s.Resources) == 0 {
			return "the component's own"
		}
		var parts []string
		for _, r := range s.Resources {
			parts = append(parts, r.Name+" "+units.FormatResource(r.Name, r.Amount))
		}
		return strings.Join(parts, ", ")
	}
	for i, s := range now.Services {
		if from, to := asked(before.Service(s.Name)), asked(&now.Services[i]); from != to {
			list = append(list, report.Change{Do: report.Changed, Kind: "setting", Name: s.Name + ".resources", Detail: "from " + from + " to " + to})
		}
	}
	return list
}
