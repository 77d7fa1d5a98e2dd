package store

import (
	"context"
	"database/sql"
	"encoding/json"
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

// Run returns one run.
func (s *Store) Run(ctx context.Context, id int64) (report.Run, error) {
	return first(s.runs(ctx, selectRuns+`WHERE runs.id = $1`, id))
}

// runs reports as interrupted a run that is recorded as running and that no process holds.
func (s *Store) runs(ctx context.Context, query string, args ...any) ([]report.Run, error) {
	runs, err := collect(ctx, s, scanRun, query, args...)
	if err != nil || len(runs) == 0 || runs[len(runs)-1].State != report.RunRunning {
		return runs, err
	}
	last := &runs[len(runs)-1]
	if held, err := s.locked(last.Deployment); err != nil || held {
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
	var started, ended int64
	err := rows.Scan(&r.ID, &r.Deployment, &r.Removal, &r.Errand, &r.State, &r.Actor, &started, &ended)
	r.Started = time.UnixMilli(started)
	if ended != 0 {
		r.Ended = time.UnixMilli(ended)
	}
	return r, err
}

// BeginRun records a run and returns its journal. The caller holds the deployment's lock, so any
// earlier run that never ended was interrupted.
func (s *Store) BeginRun(ctx context.Context, d *Deployment, revision int, plan *report.Plan, actor string) (*Journal, error) {
	j := s.newJournal(d, plan)
	return j, s.write(ctx, func(tx *sql.Tx) error { return j.begin(ctx, tx, revision, plan, actor) })
}

// BeginRollback ends a failed run and begins the one that undoes it, as one change.
func (s *Store) BeginRollback(ctx context.Context, failed *Journal, end report.Event, d *Deployment, revision int, plan *report.Plan, actor string) (*Journal, error) {
	if err := failed.Flush(); err != nil {
		return nil, err
	}
	j := s.newJournal(d, plan)
	return j, s.write(ctx, func(tx *sql.Tx) error {
		if err := j.begin(ctx, tx, revision, plan, actor); err != nil {
			return err
		}
		end.Rollback = j.Run()
		return s.writeEvents(ctx, tx, []report.Event{failed.stamp(end)})
	})
}

func (s *Store) newJournal(d *Deployment, plan *report.Plan) *Journal {
	return &Journal{store: s, deployment: d.ID, base: report.Event{Deployment: d.Name, Simulated: plan.Simulated}}
}

func (j *Journal) begin(ctx context.Context, tx *sql.Tx, revision int, plan *report.Plan, actor string) error {
	if err := j.store.repeated(ctx, tx, `UPDATE runs SET state = $1 WHERE deployment = $2 AND state = $3`)(report.RunInterrupted, j.deployment, report.RunRunning); err != nil {
		return err
	}
	if err := tx.QueryRowContext(ctx, `INSERT INTO runs (deployment, revision, removal, state, actor, started, errand)
		VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id`,
		j.deployment, revision, plan.Removal, report.RunRunning, actor, time.Now().UnixMilli(), plan.Errand).Scan(&j.base.Run); err != nil {
		return err
	}
	return j.store.writeEvents(ctx, tx, []report.Event{j.stamp(report.Event{Kind: report.RunStarted, Plan: plan})})
}

func (s *Store) writeEvents(ctx context.Context, tx *sql.Tx, events []report.Event) error {
	insert := s.repeated(ctx, tx, `INSERT INTO events (run, body) VALUES ($1, $2)`)
	for _, e := range events {
		body, err := json.Marshal(e)
		if err == nil {
			err = insert(e.Run, string(body))
		}
		if err == nil && e.Kind == report.RunEnded {
			err = s.repeated(ctx, tx, `UPDATE runs SET state = $1, ended = $2 WHERE id = $3`)(e.State, e.Time.UnixMilli(), e.Run)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Events returns at most limit events of a run, from the one after seq.
func (s *Store) Events(ctx context.Context, run, seq int64, limit int) ([]report.Event, error) {
	return collect(ctx, s, func(rows *sql.Rows) (report.Event, error) {
		var e report.Event
		var seq int64
		var body []byte
		if err := rows.Scan(&seq, &body); err != nil {
			return e, err
		}
		err := json.Unmarshal(body, &e)
		e.Seq = seq
		return e, err
	}, `SELECT seq, body FROM events WHERE run = $1 AND seq > $2 ORDER BY seq LIMIT $3`, run, seq, limit)
}

// RequestStop asks whichever process has a run to cancel it.
func (s *Store) RequestStop(ctx context.Context, run int64) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE runs SET stop = TRUE WHERE id = $1`, run)
		return err
	})
}

// StopRequested reports whether RequestStop was called for a run.
func (s *Store) StopRequested(ctx context.Context, run int64) (stop bool, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT stop FROM runs WHERE id = $1`, run).Scan(&stop)
	return stop, err
}
