package render

import (
	"time"

	"github.com/lipari-deploy/lipari/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/knowledgebase"
)

// DataTimeout bounds a task whose length depends on how much data there is.
const DataTimeout = 24 * time.Hour

// Part renders the task that saves a part of a backup, as its stream out, or loads it from its
// stream in. The binding is nil for an instance's own part, and else names the client.
func (r *Renderer) Part(instance *inventory.Instance, b *inventory.Binding, part *knowledgebase.Part, stream agent.Stream) (*Work, error) {
	j, err := r.jobAtGoal(instance)
	if err == nil && b != nil {
		j.scope.Client, err = j.client(b)
	}
	if err != nil {
		return nil, err
	}
	action := part.Save
	if stream == agent.StreamIn {
		action = part.Load
	}
	j.fill([]knowledgebase.Action{action}, nil, nil, DataTimeout)
	j.Task.Actions[0].Run.Stream = stream
	return j.finishNow("the script " + action.Script.Name + " of " + instance.Name)
}

// SiteURL is where users reach an instance's service, or "" if nowhere yet.
func (r *Renderer) SiteURL(instance *inventory.Instance) string {
	if site := r.shared(r.Layout.Service(instance)).site; site != nil {
		if known := r.Inventory.Endpoints[site.Key()]; known != nil && known.Host != "" {
			return r.shared(r.Layout.Service(instance)).siteURL(known)
		}
	}
	return ""
}
