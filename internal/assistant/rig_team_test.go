package assistant

import (
	"context"
	"database/sql"
	"sync"
	"testing"

	"github.com/lipari-deploy/lipari/internal/runner"
	"github.com/lipari-deploy/lipari/internal/teamtest"
)

// openForTest opens an assistant. Under "make test-team" it is on PostgreSQL, and restless.
func openForTest(t *testing.T, options Options) (*Assistant, error) {
	if !teamtest.Running() {
		return Open(t.Context(), options)
	}
	found, known := teams.Load(options.Home)
	if !known {
		found = &restlessTeam{database: teamtest.Database(t)}
		teams.Store(options.Home, found)
	}
	shared := found.(*restlessTeam)
	server := teamtest.Connect(t, shared.database)
	options.Team = &Team{Database: server, Scheduler: &restless{restlessTeam: shared, db: server.DB}}
	a, err := Open(t.Context(), options)
	if err == nil {
		err = a.JoinTeam(t.Context())
	}
	return a, err
}

// onlyAlone skips, in a team, a test of what a single controller does.
func onlyAlone(t *testing.T) {
	if teamtest.Running() {
		t.Skip("is about a home's own database and locks")
	}
}

// executions is how often each step is executed. Its calls to providers and agents may all be repeated.
func executions() int {
	if teamtest.Running() {
		return 2
	}
	return 1
}

// teams holds a *restlessTeam for each home.
var teams sync.Map

type restlessTeam struct {
	database string
	held     sync.Map
}

// A restless scheduler is the worst that can happen to a run: its controller dies after each round
// of steps, and does so before it could record that they were done. So every step is taken from the
// store and executed twice, and the tests that count effects see whether any happens twice.
type restless struct {
	*restlessTeam
	db      *sql.DB
	host    *teamwork
	running sync.WaitGroup
}

func (s *restless) Join(_ string, host runner.Host)        { s.host = host.(*teamwork) }
func (s *restless) Serve(context.Context, ...string) error { return nil }
func (s *restless) Close()                                 { s.running.Wait() }

func (s *restless) Held(_ context.Context, deployment string) (bool, error) {
	_, held := s.held.Load(deployment)
	return held, nil
}

func (s *restless) Alone(ctx context.Context, _ string, work func(context.Context)) error {
	work(ctx)
	return nil
}

func (s *restless) Launch(ctx context.Context, l runner.Launch) error {
	if _, held := s.held.LoadOrStore(l.Deployment, true); held {
		return runner.ErrHeld
	}
	if err := l.Begin(ctx); err != nil {
		s.held.Delete(l.Deployment)
		return err
	}
	s.running.Go(func() {
		defer s.held.Delete(l.Deployment)
		s.drive(context.WithoutCancel(ctx), l)
	})
	return nil
}

func (s *restless) drive(ctx context.Context, l runner.Launch) {
	repeated := map[[2]int64]bool{}
	for stay := l.Stay; ; stay = false {
		turn, ready, err := s.host.Take(ctx, l.Ticket)
		for tries := 1; err != nil && tries < maxTurns; tries++ {
			turn, ready, err = s.host.Take(ctx, l.Ticket)
		}
		if err != nil || turn.Run == 0 {
			return
		}
		s.execute(ctx, turn, ready, stay)
		if len(ready) == 0 || stay {
			if _, err := s.host.End(ctx, turn); err != nil {
				return
			}
			continue
		}
		if u := s.host.turnAt(turn.Run); u != nil {
			s.host.drop(u)
		}
		for _, step := range ready {
			if id := [2]int64{turn.Run, int64(step)}; !repeated[id] {
				repeated[id] = true
				_, _ = s.db.Exec(`DELETE FROM events WHERE run = $1 AND body::json->>'kind' = 'step-done' AND (body::json->>'step')::int = $2`, turn.Run, step+1)
			}
		}
		_, _ = s.db.Exec(`UPDATE runs SET turn = 1 WHERE id = $1`, turn.Run) // or it would be given up
	}
}

// execute runs some steps at once, and with all set, those that follow them too.
func (s *restless) execute(ctx context.Context, turn runner.Turn, steps []int, all bool) {
	var round sync.WaitGroup
	for _, step := range steps {
		round.Go(func() {
			if next, _ := s.host.Step(ctx, turn, step); all {
				s.execute(ctx, turn, next, all)
			}
		})
	}
	round.Wait()
}
