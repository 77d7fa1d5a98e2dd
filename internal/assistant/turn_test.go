package assistant

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/runner"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/teamtest"
)

// A moodyCloud refuses to name its account, as many times as it is told, once a run has begun.
type moodyCloud struct {
	*rig
	refusals atomic.Int32
}

func (c *moodyCloud) Scope(ctx context.Context) (string, error) {
	if s, err := c.store(ctx); err == nil {
		if _, err := s.LastRun(ctx, "site"); err == nil && c.refusals.Add(-1) >= 0 {
			return "", errors.New("the cloud is busy")
		}
	}
	return "", nil
}

func TestARunThatCannotBeTakenUpIsPassedOnWhileItHasTurns(t *testing.T) {
	teamtest.Temporal(t)
	for refusals, failure := range map[int32]string{2: "", maxTurns: "cannot take the run up: the cloud is busy"} {
		cloud := &moodyCloud{rig: newRig(t)}
		cloud.options.Targets[0].Provider = cloud
		cloud.refusals.Store(refusals)
		err := cloud.try(cloud.plan(smallSite))
		if (err == nil) != (failure == "") || err != nil && !strings.Contains(err.Error(), failure) || cloud.refusals.Load() > 0 {
			t.Errorf("with %d refusals, of which %d are left: %v", refusals, cloud.refusals.Load(), err)
		}
	}
}

func TestARunIsLetGoWhenItsWorkflowIsGone(t *testing.T) {
	teamtest.Temporal(t)
	r, causes := newRig(t), make(chan error, 1)
	var first sync.Once
	r.before = func(ctx context.Context, _ string) error {
		first.Do(func() {
			r.team.scheduler.(*restless).held.Delete("site")
			<-ctx.Done()
			causes <- context.Cause(ctx)
		})
		return nil
	}
	if _, err := r.Start(t.Context(), r.plan(smallSite), RunOptions{}); err != nil {
		t.Fatal(err)
	}
	if cause := <-causes; !errors.Is(cause, runner.ErrHandedOver) {
		t.Errorf("its step ended with %v", cause)
	}
}

func TestACancelBetweenTwoTurnsStopsTheScriptsThatWereLeftRunning(t *testing.T) {
	teamtest.Temporal(t)
	const unfinished = "it is still running"
	cancelMidway := func(r *rig, p *Plan) {
		var first sync.Once
		r.before = func(ctx context.Context, _ string) (err error) {
			first.Do(func() {
				latest := slices.MaxFunc(r.team.allTurns(), func(a, b *turn) int { return cmp.Compare(a.journal.Run(), b.journal.Run()) })
				go r.team.drop(latest)
				<-ctx.Done()
				err = cmp.Or(r.Cancel(t.Context(), latest.journal.Run()), errors.New(unfinished))
			})
			return err
		}
		r.cancelled = nil
		if failure, ok := errors.AsType[*RunFailed](r.try(p)); !ok || failure.State != report.RunCancelled {
			t.Fatalf("the run ended with %v", failure)
		}
		if !slices.ContainsFunc(r.cancelled, func(key string) bool { return r.results[key].Error == unfinished }) {
			t.Errorf("the script was left running; %q were cancelled", r.cancelled)
		}
	}
	r := newRig(t)
	cancelMidway(r, r.plan(smallSite))
	r.up(smallSite)

	errand, err := r.standing(t.Context(), "site")
	if err != nil {
		t.Fatal(err)
	}
	work := &render.Work{Task: agent.Task{Actions: []agent.Action{{Run: &agent.Script{Text: "sleep 1d"}}}}}
	errand.then(schedule.Step{Step: stepOn(errand.layout.Instances[0], "run", "run a script"), Work: work})
	errand.describeErrand(report.Operating, "Running a script", func(*report.Plan) {})
	cancelMidway(r, errand)
}
