package render

import (
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/topology"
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

// joinFamily also lists a link's providers under the requirement that it is one of many uses of.
func (j *job) joinFamily(link *topology.Link) {
	need := link.Requirement
	if need.Family == "" {
		return
	}
	for _, party := range j.scope.Providers[need.Name] {
		if !need.ByName {
			party.As, party.Values = strings.TrimPrefix(need.Name, knowledgebase.EventPrefix), j.scope.Use[need.Name]
		}
		j.scope.Providers[need.Family] = append(j.scope.Providers[need.Family], party)
		// The record of the state must list what it needs now, though no template may mention it.
		if need.Event {
			j.Providers[need.Name] = append(j.Providers[need.Name], party.Name)
		}
	}
}
