package assistant

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// scriptFormat grows with any change to a script or to what its steps mean. A run is taken up only
// by a controller that has the same.
const scriptFormat = 1

// A script is what a controller needs, besides the store's records, to take up a run that another planned.
type script struct {
	Format  int
	Nonce   string
	Options RunOptions
	Steps   []schedule.Step
	// Bound holds the ids of the steps that only the planning process can execute.
	Bound      []int
	Layout     placement.Lists
	Replicated []string
	// Dropped holds the targets that the deployment leaves.
	Dropped []string
	// Conditions is what planning saw of the machines, and Moved has the new public address of some.
	Conditions map[string]observe.Condition
	Moved      map[string]string
}

// errBound is the failure of a step whose process is gone.
var errBound = errors.New("only the process that planned this step could do it, and that has stopped; run the command again")

// bound reports whether a step needs what only its planner has, such as an open file.
func bound(step schedule.Step) bool {
	return step.Errand != nil && step.Do != schedule.Await || step.Work != nil && slices.ContainsFunc(step.Work.Task.Actions, func(a agent.Action) bool {
		return a.File != nil && a.File.Upload != nil || a.Cloud != nil && a.Cloud.Archive != nil
	})
}

func (j *job) writeScript() ([]byte, error) {
	p := j.plan
	s := script{
		Format: scriptFormat, Nonce: j.nonce, Options: j.options, Steps: p.steps, Layout: p.layout.Lists(), Replicated: p.replicated,
		Dropped: p.dropped(), Conditions: p.seen.Machines, Moved: map[string]string{},
	}
	for _, step := range p.steps {
		if bound(step) {
			s.Bound = append(s.Bound, step.ID)
		}
	}
	for name := range p.seen.Moved {
		s.Moved[name] = p.before.inventory.Machines[name].PublicAddress
	}
	return json.Marshal(s)
}

// readScript gives a job the plan of its turn. begun says whether any step was.
func (j *job) readScript(ctx context.Context, turn *store.Turn, shown *report.Plan, begun bool) error {
	var s script
	if err := json.Unmarshal(turn.Script, &s); err != nil || s.Format != scriptFormat {
		return errors.New("another version of Lipari planned it")
	}
	d, targets, err := j.find(ctx, turn.Run.Deployment)
	if err != nil {
		return err
	}
	p := &Plan{
		Report: shown, before: d, targets: targets, settings: d.targets(), steps: s.Steps, replicated: s.Replicated,
		seen: &observe.Observation{Machines: s.Conditions, Moved: map[string]bool{}}, layout: placement.Empty(), values: d.revision.Values,
	}
	if err := checkScopes(ctx, targets, p.settings); err != nil {
		return err
	}
	if !shown.Removal {
		if err := j.readLayout(ctx, p, s.Layout); err != nil {
			return err
		}
	}
	for _, t := range p.settings {
		if !slices.Contains(s.Dropped, t.ID()) {
			p.wanted = append(p.wanted, t.Target)
		}
	}
	if !begun {
		noteMoves(d.inventory, s.Moved, p.seen)
	}
	for i := range p.steps {
		switch step := &p.steps[i]; {
		case slices.Contains(s.Bound, step.ID):
			step.Errand = func(context.Context, schedule.Runner) error { return errBound }
		case step.Do == schedule.Await:
			step.Errand = p.awaitingHealth(step.Machine)
		}
	}
	j.plan, j.nonce, j.options = p, s.Nonce, s.Options
	return nil
}

// readLayout takes the design, the components and the values from the run's revision.
func (j *job) readLayout(ctx context.Context, p *Plan, lists placement.Lists) (err error) {
	d := p.before
	if d.revision, err = j.store.NumberedRevision(ctx, d.stored.ID, j.revision); err != nil {
		return err
	}
	p.values = d.revision.Values
	for path, hash := range d.revision.Files {
		if digest, isArchive := strings.CutPrefix(path, archivesFolder); isArchive {
			content, err := j.store.Blob(ctx, d.stored.ID, hash)
			if err != nil {
				return err
			}
			p.values.AddArchive(digest, content)
		}
	}
	catalog, err := j.storedCatalog(ctx, d, nil)
	if err != nil {
		return err
	}
	stored := d.design()
	if stored == nil {
		return fmt.Errorf("revision %d has no design", j.revision)
	}
	t, err := topology.Resolve(catalog, stored, p.replicated...)
	if err != nil {
		return err
	}
	if p.Report.Errand == "" {
		p.design = stored
	}
	p.layout, err = lists.Layout(t)
	return err
}

func noteMoves(inv *inventory.Inventory, addresses map[string]string, seen *observe.Observation) {
	for name, address := range addresses {
		inv.Machines[name].PublicAddress, seen.Moved[name] = address, true
	}
}
