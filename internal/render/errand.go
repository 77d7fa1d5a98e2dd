package render

import (
	"fmt"
	"time"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// Actions renders a task for an instance that is at its goal, where it sees all its requirements
// and the outputs of all its states. Subject names the task in errors.
func (r *Renderer) Actions(instance *inventory.Instance, subject string, actions []knowledgebase.Action, checks []knowledgebase.Check, timeout time.Duration) (*Work, error) {
	j, err := r.jobAtGoal(instance)
	if err != nil {
		return nil, err
	}
	j.fill(actions, checks, nil, timeout)
	return j.finishNow(subject)
}

func (r *Renderer) jobAtGoal(instance *inventory.Instance) (*job, error) {
	return r.newJob(instance, len(r.Layout.Service(instance).Path), r.requirements(instance))
}

func (r *Renderer) requirements(instance *inventory.Instance) (names []string) {
	for _, requirement := range r.Layout.Service(instance).Component.Requires {
		names = append(names, requirement.Name)
	}
	return names
}

// finishNow is finish for work that no step will yield a value for.
func (j *job) finishNow(subject string) (*Work, error) {
	work, err := j.finish(subject)
	if err == nil && len(work.Awaits) > 0 {
		return nil, fmt.Errorf("cannot render %s: it needs a value from the step %q, which has not run; run \"lipari up\" first", subject, work.Awaits[0])
	}
	return work, err
}
