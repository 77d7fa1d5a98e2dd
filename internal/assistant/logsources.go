package assistant

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/target"
)

func (d *deployment) replicasWithLogs(name string, targets target.Set) ([]*inventory.Instance, error) {
	var known []string
	var found []*inventory.Instance
	for _, i := range d.inventory.InstanceList() {
		if known = append(known, i.Service); i.Service == name || i.Name == name {
			found = append(found, i)
		}
	}
	switch {
	case len(found) == 0:
		return nil, refuse(diag.Suggest(name, slices.Compact(known)), "%s has no service or instance %q", d.stored.Name, name)
	case targets.Any().Simulated:
		return nil, refuse("", "%s is simulated, so its services write no logs", d.stored.Name)
	case d.inventory.Managed(found[0].Name):
		return nil, refuse("", "%s is on no machine, so its logs are not Lipari's to show", name)
	}
	if found = slices.DeleteFunc(found, func(i *inventory.Instance) bool { return !d.inventory.Machines[i.Machine].Booted() }); len(found) == 0 {
		return nil, refuse(`run "lipari up"`, "no machine of %s has booted yet", name)
	}
	return found, nil
}

// logSurvey asks for the logs of an instance, and of what runs beside it on its behalf, such as its web server.
func logSurvey(d *deployment, catalog *knowledgebase.Catalog, i *inventory.Instance, lines int) agent.Survey {
	writers := []*inventory.Instance{i}
	if c := catalog.Component(i.Component); c != nil {
		for _, b := range d.inventory.BindingList() {
			if q := c.Requirement(b.Requirement); b.Requirer == i.Name && q != nil && q.Local && d.inventory.Instances[b.Provider] != nil {
				writers = append(writers, d.inventory.Instances[b.Provider])
			}
		}
	}
	survey := agent.Survey{Logs: &agent.LogQuery{Lines: lines}}
	for _, w := range writers {
		var logs knowledgebase.Logs
		if c := catalog.Component(w.Component); c != nil {
			logs = c.Logs
		}
		if len(logs.Units) == 0 {
			logs.Units = unitsOf(w)
		}
		survey.Logs.Units, survey.Logs.Files = append(survey.Logs.Units, logs.Units...), append(survey.Logs.Files, logs.Files...)
		for _, stage := range w.Stages {
			survey.Secrets = append(survey.Secrets, stage.Undo.Secrets...)
		}
	}
	for _, b := range d.inventory.Bindings {
		if b.Provider == i.Name {
			survey.Secrets = append(survey.Secrets, b.Undo.Secrets...)
		}
	}
	return survey
}

// unitsOf lists those that an instance checks, or stops when it leaves.
func unitsOf(i *inventory.Instance) []string {
	var units []string
	for _, stage := range i.Stages {
		for _, check := range stage.Checks {
			units = append(units, check.Unit)
		}
		for _, action := range stage.Undo.Actions {
			if action.Service != nil {
				units = append(units, action.Service.Unit)
			}
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(units))), func(unit string) bool { return unit == "" })
}
