package render

import (
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// DataTimeout bounds a task whose length depends on how much data there is.
const DataTimeout = 24 * time.Hour

// Part renders the task that saves a part of a backup, as its stream out, or loads it from its
// stream in. The binding is nil for an instance's own part, and else names the client.
func (r *Renderer) Part(instance *inventory.Instance, b *inventory.Binding, part *knowledgebase.Part, stream agent.Stream) (*Work, error) {
	action := part.Save
	if stream == agent.StreamIn {
		action = part.Load
	}
	j, err := r.partJob(instance, b, action)
	if err != nil {
		return nil, err
	}
	j.Task.Actions[0].Run.Stream = stream
	return j.finishNow("the script " + action.Script.Name + " of " + instance.Name)
}

// Saving renders the task that saves a part for a machine to keep, with the address of its owner's
// site. Unlike Part, it may await values.
func (r *Renderer) Saving(instance *inventory.Instance, b *inventory.Binding, part *knowledgebase.Part, owner *topology.Service) (_ *Work, url string, err error) {
	j, err := r.partJob(instance, b, part.Save)
	if err != nil {
		return nil, "", err
	}
	url = j.site(owner.Name, r.shared(owner)).URL
	j.Awaits = append(j.Awaits, r.placeholders.in(url)...)
	work, err := j.finish("the script " + part.Save.Script.Name + " of " + instance.Name)
	return work, url, err
}

func (r *Renderer) partJob(instance *inventory.Instance, b *inventory.Binding, action knowledgebase.Action) (*job, error) {
	j, err := r.jobAtGoal(instance)
	if err == nil && b != nil {
		j.scope.Client, err = j.client(b)
	}
	if err == nil {
		j.fill([]knowledgebase.Action{action}, nil, nil, DataTimeout)
	}
	return j, err
}

// SiteURL is where users reach a service, or "" if nowhere yet.
func (r *Renderer) SiteURL(s *topology.Service) string {
	if site := r.shared(s).site; site != nil {
		if known := r.Inventory.Endpoints[site.Key()]; known != nil && known.Host != "" {
			return r.shared(s).siteURL(known)
		}
	}
	return ""
}
