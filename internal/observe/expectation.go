package observe

import (
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
)

// An expectation is what the inventory says of one machine.
type expectation struct {
	survey agent.Survey
	// checked holds the record behind each of the survey's checks.
	checked []*inventory.Applied
	// taken holds what each of the survey's readings is of.
	taken []Reading
	// writers holds, by path, the records of the tasks that wrote or removed the file.
	writers map[string][]*inventory.Applied
}

func expectations(inv *inventory.Inventory) map[string]*expectation {
	byMachine := map[string]*expectation{}
	for name := range inv.Machines {
		byMachine[name] = &expectation{writers: map[string][]*inventory.Applied{}}
	}
	for _, i := range inv.InstanceList() {
		for _, stage := range i.Entered() {
			// The check of an earlier state need not hold once a later one is entered.
			byMachine[i.Machine].add(&stage.Applied, stage.Name == i.State || inv.Managed(i.Name))
		}
	}
	for _, b := range inv.BindingList() {
		if provider := inv.Instances[b.Provider]; provider != nil {
			byMachine[provider.Machine].add(&b.Applied, true)
		}
	}
	for _, d := range inv.DutyList() {
		byMachine[d.Machine].add(&d.Applied, true)
	}
	return byMachine
}

func (e *expectation) add(applied *inventory.Applied, check bool) {
	if applied.Digest == "" {
		return
	}
	for _, path := range slices.Sorted(maps.Keys(applied.Files)) {
		if e.writers[path] == nil {
			e.survey.Files = append(e.survey.Files, path)
		}
		e.writers[path] = append(e.writers[path], applied)
	}
	if !check {
		return
	}
	for _, c := range applied.Checks {
		e.survey.Checks = append(e.survey.Checks, c)
		e.checked = append(e.checked, applied)
	}
	for _, secret := range applied.Undo.Secrets {
		if len(applied.Checks) > 0 && !slices.Contains(e.survey.Secrets, secret) {
			e.survey.Secrets = append(e.survey.Secrets, secret)
		}
	}
}

// judge adds to an observation what is wrong in the findings.
func (e *expectation) judge(findings agent.Findings, o *Observation) {
	faults := o.Faults
	blame := func(applied *inventory.Applied, fault string) {
		if faults[applied] == "" {
			faults[applied] = fault
		}
	}
	for i, hash := range findings.Hashes[:min(len(findings.Hashes), len(e.survey.Files))] {
		path := e.survey.Files[i]
		writers := e.writers[path]
		last := writers[len(writers)-1]
		switch {
		case slices.ContainsFunc(writers, func(w *inventory.Applied) bool { return w.Files[path] == hash }):
		case hash == "":
			blame(last, path+" was removed")
		default:
			blame(last, path+" was edited")
		}
	}
	e.noteReadings(findings.Measures, o)
	for i, fault := range findings.Faults[:min(len(findings.Faults), len(e.checked))] {
		if fault != "" {
			blame(e.checked[i], fault)
			o.Failing[e.checked[i]] = true
		}
	}
}
