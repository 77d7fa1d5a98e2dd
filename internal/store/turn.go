package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
)

// ErrTakenOver is the error of a journal whose run has passed to another controller.
var ErrTakenOver = errors.New("another controller has taken the run over")

// A Turn is one controller's stretch of a team's run. Temporal decides whose turn it is; the number
// only keeps a controller that was given up for dead from writing when it wakes.
type Turn struct {
	Number   int
	Run      report.Run
	Revision int
	Script   []byte
	Journal  *Journal
}

// TakeRun begins a turn at the run with that ticket, and ends any other. It returns ErrNotFound if
// no such run is left to finish.
func (s *Store) TakeRun(ctx context.Context, ticket string) (*Turn, error) {
	t := &Turn{Journal: s.newJournal(true)}
	var id int64
	var sealed []byte
	err := s.write(ctx, func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, `UPDATE runs SET turn = turn + 1 WHERE ticket = $1 AND state = $2 RETURNING id, deployment, revision, turn, sealed`,
			ticket, report.RunRunning).Scan(&id, &t.Journal.deployment, &t.Revision, &t.Number, &sealed)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, err
	}
	if t.Run, err = first(collect(ctx, s, scanRun, selectRuns+`WHERE runs.id = $1`, id)); err != nil {
		return nil, err
	}
	last, err := s.LastEvent(ctx, id)
	if err != nil {
		return nil, err
	}
	t.Journal.turn, t.Journal.base = t.Number, report.Event{Run: id, Deployment: t.Run.Deployment, Simulated: last.Simulated}
	t.Script, err = s.key.Unseal(sealed)
	return t, err
}

// checkTurn also locks the run's row, so that its events are numbered in the order of their commits.
func (j *Journal) checkTurn(ctx context.Context, tx *sql.Tx) error {
	if !j.shared {
		return nil
	}
	ours, err := changed(tx.ExecContext(ctx, `UPDATE runs SET turn = turn WHERE id = $1 AND turn = $2 AND state = $3`, j.Run(), j.turn, report.RunRunning))
	if err == nil && !ours {
		return ErrTakenOver
	}
	return err
}

// lastWords is how long Leave waits for the server. The run's steps go on meanwhile, though another
// controller may have them by now.
const lastWords = 3 * time.Second

// Leave writes what is queued, and nothing that comes later, so that the next turn finds the run
// as it would after a crash.
func (j *Journal) Leave() {
	defer time.AfterFunc(lastWords, j.stopWriting).Stop()
	_ = j.Flush() // the next turn does again what was not written
	j.mu.Lock()
	defer j.mu.Unlock()
	j.broken = ErrTakenOver
}

// Standing reports whether the journal's run was asked to stop, and whether it is still its turn.
func (j *Journal) Standing(ctx context.Context) (stop, ours bool, err error) {
	stop, err = first(collect(ctx, j.store, scanOne[bool], `SELECT stop FROM runs WHERE id = $1 AND turn = $2 AND state = $3`, j.Run(), j.turn, report.RunRunning))
	if errors.Is(err, ErrNotFound) {
		return false, false, nil
	}
	return stop, true, err
}

// Fenced returns the store for what a run writes besides its events and records. In a team, such a
// write fails with ErrTakenOver unless it is the journal's turn. It must not be closed.
func (j *Journal) Fenced() *Store {
	s := j.store
	if !j.shared {
		return s
	}
	return &Store{home: s.home, db: s.db, key: s.key, engine: fencedEngine{s.engine, j}}
}

type fencedEngine struct {
	engine
	journal *Journal
}

func (e fencedEngine) transact(ctx context.Context, change func(*sql.Tx) error) error {
	return e.engine.transact(ctx, func(tx *sql.Tx) error {
		if err := e.journal.checkTurn(ctx, tx); err != nil {
			return err
		}
		return change(tx)
	})
}
