package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
)

// A Deed is an entry of the history, with its actor spelt as a run's is.
type Deed struct {
	Time                time.Time
	Actor               string
	Kind                report.DeedKind
	Deployment, Subject string
	Run                 int64
	State               string
}

// runsAsDeeds has the columns of the table of deeds, and the run's id.
const runsAsDeeds = `SELECT 0 AS id, started AS happened, actor, '` + string(report.StartedRun) + `' AS kind, name AS deployment,
	CASE WHEN removal THEN 'removal' ELSE errand END AS subject, state, runs.id AS run
	FROM runs JOIN deployments ON deployments.id = runs.deployment`

// AddDeed records anything but a run, which is in the history as it is.
func (s *Store) AddDeed(ctx context.Context, d Deed) error {
	defer s.SpendReserve()() // what cannot be recorded is not done
	return s.write(ctx, func(tx *sql.Tx) error { return d.insert(ctx, tx) })
}

func (d Deed) insert(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO deeds (happened, actor, kind, deployment, subject) VALUES ($1, $2, $3, $4, $5)`,
		d.Time.UnixMilli(), d.Actor, string(d.Kind), d.Deployment, d.Subject)
	return err
}

// keepRunsAsDeeds leaves in the history the runs of a removed deployment, which is about to give up its name.
func keepRunsAsDeeds(ctx context.Context, tx *sql.Tx, name string) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO deeds (happened, actor, kind, deployment, subject, state)
		SELECT happened, actor, kind, deployment, subject, state FROM (`+runsAsDeeds+` WHERE name = $1 AND removed) AS old ORDER BY run`, name)
	return err
}

// Deeds returns the latest runs and other deeds, the newest first: all, or those under a deployment's name.
func (s *Store) Deeds(ctx context.Context, deployment string, limit int) ([]Deed, error) {
	query, args := `SELECT happened, actor, kind, deployment, subject, state, run FROM (
		SELECT id, happened, actor, kind, deployment, subject, state, 0 AS run FROM deeds UNION ALL `+runsAsDeeds+`) AS history`, []any{limit}
	if deployment != "" {
		query, args = query+` WHERE deployment = $2`, append(args, deployment)
	}
	deeds, err := collect(ctx, s, scanDeed, query+` ORDER BY happened DESC, id DESC, run DESC LIMIT $1`, args...)
	if err != nil {
		return nil, err
	}
	for i, d := range deeds {
		if d.Run != 0 && d.State == report.RunRunning { // unless it was interrupted
			run, err := s.Run(ctx, d.Run)
			if err != nil {
				return nil, err
			}
			deeds[i].State = run.State
		}
	}
	return deeds, nil
}

func scanDeed(rows *sql.Rows) (Deed, error) {
	var d Deed
	var happened int64
	err := rows.Scan(&happened, &d.Actor, &d.Kind, &d.Deployment, &d.Subject, &d.State, &d.Run)
	d.Time = time.UnixMilli(happened)
	return d, err
}
