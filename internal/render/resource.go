package render

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// resource renders a cloud action, and notes the action that takes it back.
func (j *job) resource(r *knowledgebase.Resource) *agent.Resource {
	made := agent.Resource{Kind: r.Kind, Owner: j.scope.Self.Name, Label: j.scope.Deployment + "-" + j.scope.Self.Service, With: map[string]string{}}
	if j.binding != nil {
		made.Owner, made.Label = j.binding.Key(), j.scope.Deployment+"-"+j.binding.Requirer
	}
	gone := made
	gone.With, gone.Absent = map[string]string{}, true
	for _, setting := range r.With {
		made.With[setting.Name] = j.text(setting.Value)
		if slices.Contains(r.Identity, setting.Name) {
			gone.With[setting.Name] = made.With[setting.Name]
		}
	}
	made.Archive = j.Values.Archives()[made.With["files"]]
	j.removals = append(j.removals, agent.Action{Cloud: &gone})
	return &made
}

// completeResources makes each resource of the task its own check, and has the undoing remove it.
func (j *job) completeResources() {
	count := 0
	for _, a := range j.Task.Actions {
		if a.Cloud != nil {
			j.Task.Checks, count = append(j.Task.Checks, agent.Check{Cloud: a.Cloud}), count+1
		}
	}
	for _, removal := range slices.Backward(j.removals[:count]) {
		j.Undo.Actions = append(j.Undo.Actions, removal)
	}
}
