package render

import (
	"fmt"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// Drain renders the task that has a binding's requirer stop using its provider.
func (r *Renderer) Drain(b *inventory.Binding) (*Work, error) {
	return r.aboutProvider(b, r.Layout.Wire(b).Link.Requirement.Drain, "draining")
}

// Resume renders the task that undoes Drain.
func (r *Renderer) Resume(b *inventory.Binding) (*Work, error) {
	return r.aboutProvider(b, r.Layout.Wire(b).Link.Requirement.Resume, "resuming")
}

func (r *Renderer) aboutProvider(b *inventory.Binding, actions []knowledgebase.Action, verb string) (*Work, error) {
	requirer := r.Layout.Instance(b.Requirer)
	j, err := r.newJob(requirer, len(r.Layout.Service(requirer).Path), nil)
	if err != nil {
		return nil, err
	}
	// Listing every provider for the turn of each would take quadratic time.
	j.completeScope = func() error { return j.useAll(requirer, r.requirements(requirer)) }
	returned, err := j.returns(b)
	if err != nil {
		return nil, err
	}
	j.scope.Provider = j.party(b.Provider, returned)
	j.fill(actions, nil, nil, 0)
	return j.finish(fmt.Sprintf("the %s of %s by %s", verb, b.Provider, b.Requirer))
}

// Settle renders the task that waits for an instance's work in progress to end.
func (r *Renderer) Settle(instance *inventory.Instance) (*Work, error) {
	j, err := r.jobAtGoal(instance)
	if err != nil {
		return nil, err
	}
	s := r.Layout.Service(instance)
	j.fill(s.Component.Drain, nil, nil, s.Goal().Timeout)
	return j.finish("the draining of " + instance.Name)
}

// Health renders the task that waits for the checks of an instance's goal to pass.
func (r *Renderer) Health(instance *inventory.Instance) (*Work, error) {
	j, err := r.jobAtGoal(instance)
	if err != nil {
		return nil, err
	}
	j.fill(nil, r.Layout.Service(instance).Goal().Check, nil, 0)
	return j.finish("the checks of " + instance.Name)
}
