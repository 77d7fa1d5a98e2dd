package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
)

const selectRuns = `SELECT runs.id, name, removal, errand, state, actor, started, ended
	FROM runs JOIN deployments ON deployments.id = runs.deployment `

// Runs lists the runs of the deployment of that name, even if it was removed, oldest first.
func (s *Store) Runs(ctx context.Context, name string) ([]report.Run, error) {
	return s.runs(ctx, selectRuns+`WHERE name = $1 ORDER BY runs.id`, name)
}

// LastRun returns the newest run of the deployment of that name.
func (s *Store) LastRun(ctx context.Context, name string) (report.Run, error) {
	return first(s.runs(ctx, selectRuns+`WHERE name = $1 ORDER BY runs.id DESC LIMIT 1`, name))
}

// LastRunFor returns a deployment's newest run before another that has an errand, or none if that is empty.
func (s *Store) LastRunFor(ctx context.Context, name string, errand report.Errand, before int64) (report.Run, error) {
	return first(s.runs(ctx, selectRuns+`WHERE name = $1 AND errand = $2 AND runs.id < $3 ORDER BY runs.id DESC LIMIT 1`, name, errand, before))
}

// Run returns one run.
func (s *Store) Run(ctx context.Context, id int64) (report.Run, error) {
	return first(s.runs(ctx, selectRuns+`WHERE runs.id = $1`, id))
}

// runs reports as interrupted a run that is recorded as running and that nobody holds.
func (s *Store) runs(ctx context.Context, query string, args ...any) ([]report.Run, error) {
	runs, err := collect(ctx, s, scanRun, query, args...)
	if err != nil || len(runs) == 0 || runs[len(runs)-1].State != report.RunRunning {
		return runs, err
	}
	last := &runs[len(runs)-1]
	if held, err := s.engine.held(ctx, last.Deployment); err != nil || held {
		return runs, err
	}
	// It may have ended between the query and the look at its lock.
	if *last, err = first(collect(ctx, s, scanRun, selectRuns+`WHERE runs.id = $1`, last.ID)); last.State == report.RunRunning {
		last.State = report.RunInterrupted
	}
	return runs, err
}

func scanRun(rows *sql.Rows) (report.Run, error) {
	var r report.Run
	var actor string
	var started, ended int64
	err := rows.Scan(&r.ID, &r.Deployment, &r.Removal, &r.Errand, &r.State, &actor, &started, &ended)
	r.Actor, r.Started = report.ParseActor(actor), time.UnixMilli(started)
	if ended != 0 {
		r.Ended = time.UnixMilli(ended)
	}
	return r, err
}

// A Beginning is what is recorded of a new run.
type Beginning struct {
	Deployment *Deployment
	Revision   int
	Plan       *report.Plan
	Actor      string
	// In a team, Ticket is what the run's workflow calls it, and Script all that a controller needs
	// to take it up. A rollback has the ticket of the run that it undoes.
	Ticket string
	Script []byte
}

// BeginRun records a run and returns its journal. The caller holds the deployment's lock, so any
// earlier run that never ended was interrupted.
func (s *Store) BeginRun(ctx context.Context, b Beginning) (*Journal, error) {
	j := s.firstJournal(b)
	return j, s.write(ctx, func(tx *sql.Tx) error { return j.begin(ctx, tx, b) })
}

// BeginRollback ends a failed run and begins the one that undoes it, as one change.
func (s *Store) BeginRollback(ctx context.Context, failed *Journal, end report.Event, b Beginning) (*Journal, error) {
	if err := failed.Flush(); err != nil {
		return nil, err
	}
	defer s.wake(failed.Run())
	j := s.firstJournal(b)
	return j, s.write(ctx, func(tx *sql.Tx) error {
		if err := failed.checkTurn(ctx, tx); err != nil {
			return err
		}
		if err := j.begin(ctx, tx, b); err != nil {
			return err
		}
		end.Rollback = j.Run()
		return s.writeEvents(ctx, tx, []report.Event{failed.stamp(end)})
	})
}

func (s *Store) firstJournal(b Beginning) *Journal {
	j := s.newJournal(b.Ticket != "")
	j.deployment, j.base = b.Deployment.ID, report.Event{Deployment: b.Deployment.Name, Simulated: b.Plan.Simulated}
	return j
}

func (j *Journal) begin(ctx context.Context, tx *sql.Tx, b Beginning) (err error) {
	var script []byte
	if b.Script != nil {
		if script, err = j.store.key.Seal(b.Script); err != nil {
			return err
		}
	}
	interrupt := j.store.engine.repeated(ctx, tx, `UPDATE runs SET state = $1, sealed = NULL WHERE deployment = $2 AND state = $3`)
	if err := interrupt(report.RunInterrupted, j.deployment, report.RunRunning); err != nil {
		return err
	}
	if err := tx.QueryRowContext(ctx, `INSERT INTO runs (deployment, revision, removal, state, actor, started, errand, ticket, sealed)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING id`,
		j.deployment, b.Revision, b.Plan.Removal, report.RunRunning, b.Actor, time.Now().UnixMilli(), b.Plan.Errand, b.Ticket, script).Scan(&j.base.Run); err != nil {
		return err
	}
	return j.store.writeEvents(ctx, tx, []report.Event{j.stamp(report.Event{Kind: report.RunStarted, Plan: b.Plan})})
}

// RequestStop asks whichever process has a run to cancel it, and any rollback that a team has begun of it.
func (s *Store) RequestStop(ctx context.Context, run int64) error {
	return s.exec(ctx, `UPDATE runs SET stop = TRUE WHERE id = $1 OR ticket = (SELECT ticket FROM runs WHERE id = $1 AND ticket <> '')`, run)
}

// StopRequested reports whether RequestStop was called for a run.
func (s *Store) StopRequested(ctx context.Context, run int64) (bool, error) {
	return first(collect(ctx, s, scanOne[bool], `SELECT stop FROM runs WHERE id = $1`, run))
}
