package store

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/lipari-deploy/lipari/internal/report"
)

func (s *Store) writeEvents(ctx context.Context, tx *sql.Tx, events []report.Event) error {
	insert := s.engine.repeated(ctx, tx, `INSERT INTO events (run, body) VALUES ($1, $2)`)
	for _, e := range events {
		body, err := json.Marshal(e)
		if err == nil {
			err = insert(e.Run, string(body))
		}
		if err == nil && e.Kind == report.RunEnded {
			err = s.engine.repeated(ctx, tx, `UPDATE runs SET state = $1, ended = $2, sealed = NULL WHERE id = $3`)(e.State, e.Time.UnixMilli(), e.Run)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Events returns at most limit events of a run, from the one after seq.
func (s *Store) Events(ctx context.Context, run, seq int64, limit int) ([]report.Event, error) {
	return collect(ctx, s, scanEvent, `SELECT seq, body FROM events WHERE run = $1 AND seq > $2 ORDER BY seq LIMIT $3`, run, seq, limit)
}

// LastEvent returns the newest event of a run.
func (s *Store) LastEvent(ctx context.Context, run int64) (report.Event, error) {
	return first(collect(ctx, s, scanEvent, `SELECT seq, body FROM events WHERE run = $1 ORDER BY seq DESC LIMIT 1`, run))
}

func scanEvent(rows *sql.Rows) (report.Event, error) {
	var e report.Event
	var seq int64
	var body []byte
	if err := rows.Scan(&seq, &body); err != nil {
		return e, err
	}
	err := json.Unmarshal(body, &e)
	e.Seq = seq
	return e, err
}

// Logged returns a channel that is closed when this process next writes an event of a run, or sooner.
func (s *Store) Logged(run int64) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	channel := &s.logged[uint8(run)]
	if *channel == nil {
		*channel = make(chan struct{})
	}
	return *channel
}

func (s *Store) wake(run int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if channel := &s.logged[uint8(run)]; *channel != nil {
		close(*channel)
		*channel = nil
	}
}
