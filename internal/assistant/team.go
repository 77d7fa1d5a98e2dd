package assistant

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lipari-deploy/lipari/internal/jsonfile"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/runner"
	"github.com/lipari-deploy/lipari/internal/store"
)

// A Team is what several controllers share: the state, and the work.
type Team struct {
	Database  store.Server
	Scheduler runner.Scheduler
}

const (
	// everyone is the pool of all controllers. Those that share a home have one besides.
	everyone = "controllers"
	// closing is how long a start waits for the workflow of a run that has ended, or has not yet begun.
	closing = 15 * time.Second
	// keptPlan is how long a plan waits here for its first turn.
	keptPlan = 5 * time.Minute
)

// A teamwork is this process's part in a team. It implements runner.Host.
type teamwork struct {
	*Assistant
	store     *store.Store
	scheduler runner.Scheduler
	// home is the name that the team knows this home by.
	home string
	// serving is set if this process is a controller.
	serving atomic.Bool

	hosting sync.Mutex
	// planned holds, by ticket, the jobs that have begun and whose first turn is to be here.
	planned map[string]*job
	turns   map[int64]*turn
	closed  bool
}

func (a *Assistant) openTeam(ctx context.Context) (*store.Store, *teamwork, error) {
	scheduler := a.options.Team.Scheduler
	s, err := store.OpenShared(ctx, a.options.Home, a.options.Team.Database, scheduler.Held)
	if err != nil {
		return nil, nil, err
	}
	t := &teamwork{Assistant: a, store: s, scheduler: scheduler, planned: map[string]*job{}, turns: map[int64]*turn{}}
	name, err := s.Team(ctx)
	if err == nil {
		t.home, err = a.homeName()
	}
	if err != nil {
		return nil, nil, err
	}
	scheduler.Join(name, t)
	return s, t, nil
}

// homeName is kept in the home, so that it goes wherever that does.
func (a *Assistant) homeName() (string, error) {
	file := jsonfile.At[string](filepath.Join(a.options.Home, "name.json"))
	name, err := file.Read()
	if name != "" || err != nil {
		return name, err
	}
	err = file.Update(func(stored *string) {
		if *stored == "" {
			host, _ := os.Hostname() // it only helps people to find it
			*stored = host + "-" + strings.ToLower(rand.Text()[:6])
		}
		name = *stored
	})
	return name, err
}

// trackedInHome reports whether a home keeps track of a target's machines, or of its agents' accounts.
func trackedInHome(t store.Target) bool {
	return t.Kind == localKind || t.Kind == simulatedKind || t.Transport != ""
}

// bindToHome marks the targets that only this home can reach.
func bindToHome(targets []store.Target, home string) {
	for i, t := range targets {
		if trackedInHome(t) {
			targets[i].Home = home
		}
	}
}

// JoinTeam makes this process a controller, which takes up the team's runs until Close. It does
// nothing if there is no team.
func (a *Assistant) JoinTeam(ctx context.Context) error {
	if a.options.Team == nil {
		return nil
	}
	if _, err := a.store(ctx); err != nil {
		return err
	}
	a.team.serving.Store(true)
	return a.team.scheduler.Serve(ctx, everyone, homePool(a.team.home))
}

func homePool(home string) string { return "home/" + home }

// start hands a job to the team. One with a step that only this process can do has its first turn
// here, as has any that is started outside a controller, where there may be none.
func (t *teamwork) start(ctx context.Context, j *job) (*Run, error) {
	p := j.plan
	j.ticket = rand.Text()
	launch := runner.Launch{Deployment: p.Report.Name, Ticket: j.ticket, Pool: everyone, Stay: !t.serving.Load() || slices.ContainsFunc(p.steps, bound)}
	if slices.ContainsFunc(p.settings, trackedInHome) {
		launch.Pool = homePool(t.home)
	}
	launch.Begin = func(ctx context.Context) error {
		err := p.checkCurrent(ctx, t.store)
		if err == nil {
			err = j.begin(ctx)
		}
		if err == nil && launch.Stay {
			t.keep(j)
		}
		return err
	}
	if err := t.launch(ctx, launch); err != nil {
		return nil, err
	}
	id, later := j.journal.Run(), context.WithoutCancel(ctx)
	return &Run{
		ID:     id,
		cancel: func() { _ = t.store.RequestStop(later, id) }, // if the store is away, so is the run's next step
		wait:   func() error { return t.await(later, id) },
	}, nil
}

func (t *teamwork) launch(ctx context.Context, l runner.Launch) error {
	for deadline := time.Now().Add(closing); ; {
		err := t.scheduler.Launch(ctx, l)
		if !errors.Is(err, runner.ErrHeld) {
			return err
		}
		if holder := busy(ctx, t.store, l.Deployment); holder.Run.ID != 0 || time.Now().After(deadline) {
			return holder
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

func (t *teamwork) keep(j *job) {
	t.hosting.Lock()
	defer t.hosting.Unlock()
	ticket := j.ticket
	t.planned[ticket] = j
	time.AfterFunc(keptPlan, func() { t.kept(ticket) })
}

// kept returns a job once, or nil.
func (t *teamwork) kept(ticket string) *job {
	t.hosting.Lock()
	defer t.hosting.Unlock()
	defer delete(t.planned, ticket)
	return t.planned[ticket]
}

// await is Run.Wait, from the store.
func (t *teamwork) await(ctx context.Context, id int64) error {
	end, err := t.store.LastEvent(ctx, id)
	if err == nil && end.Kind != report.RunEnded {
		err = follow(ctx, t.store, id, end.Seq, func(e report.Event, _ error) bool {
			end = e
			return true
		})
	}
	if err != nil {
		return &RunFailed{report.RunFailed, fmt.Sprintf("cannot follow run %d, which may go on: %v", id, err)}
	}
	return Outcome(end, func(rollback int64) error { return t.await(ctx, rollback) })
}
