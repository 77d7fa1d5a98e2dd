package wording

import (
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

func changes(all []report.Change) []string {
	lines := make([]string, len(all))
	for i, c := range all {
		if lines[i] = c.Do + " " + c.Kind + " " + c.Name; c.Detail != "" {
			lines[i] += " (" + c.Detail + ")"
		}
	}
	return lines
}

// Offers says what would take a plan further. Each line ends in the words to say, and then name.
func Offers(plan *report.Plan, name string) []string {
	var p page
	if r := plan.Repack; r != nil {
		p.add("Re-packing would save %s a month, by replacing %s. To see that plan, say %q.",
			money(r.Saving), strings.Join(first(5, r.Moves), ", "), strings.TrimSpace("repack "+name))
	}
	if len(plan.HeldBack) > 0 {
		p.add("The catalog's newer %s would replace instances, and is left out. To see that plan, say %q.",
			strings.Join(first(5, plan.HeldBack), ", "), strings.TrimSpace("update "+name))
	}
	return p
}

// NothingToDo says why a plan is idle. The chore is "" for a design.
func NothingToDo(name, chore string) string {
	switch chore {
	case assistant.DoRepair:
		return name + " has nothing to repair."
	case assistant.DoUpdate:
		return name + " has the catalog's components already."
	case assistant.DoUpgrade:
		return "No machine of " + name + " has updates or needs a reboot."
	case assistant.DoRepack:
		return "No cheaper placement of " + name + " was found that keeps its data."
	}
	return fmt.Sprintf(`%s is like that already, so there is nothing to do. To change a value, say "variables %[1]s".`, name)
}

// Generated lists the secrets that can be rotated.
func Generated(name string, secrets []string) string {
	if len(secrets) == 0 {
		return name + " has no generated secret."
	}
	var p page
	p.list(fmt.Sprintf(`Say "rotate %s" and one or more of these:`, name), secrets)
	return p.String()
}

// Operations lists what a deployment's services can be asked to do.
func Operations(name string, all []report.Operation) string {
	if len(all) == 0 {
		return "There is no operation to run."
	}
	var p page
	for _, o := range all {
		p.add("%s", strings.TrimSuffix(fmt.Sprintf("run %s %s %s: %s", name, o.Service, o.Name, o.Summary), ": "))
	}
	return p.String()
}

// Backups lists the newest that can be restored.
func Backups(all []report.Backup) string {
	var lines []string
	for _, b := range all {
		if b.Contents != nil && b.Contents.Deployment != "" {
			lines = append(lines, labelled(b.Name, b.Contents.Simulated)+": "+units.FormatSize(b.Size))
		}
	}
	if len(lines) == 0 {
		return `There is no backup. To make one, say "backup NAME".`
	}
	var p page
	p.list("", first(maxListed, lines))
	p.add(`To use one, say "restore NAME from BACKUP". It may be of another deployment.`)
	return p.String()
}
