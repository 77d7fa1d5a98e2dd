package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
)

// keptRevisions is how many of those that were applied in full keep their files, and can be gone back to.
const keptRevisions = 20

// An Applied revision is one for which a run did all its steps.
type Applied struct {
	*Revision
	// At is when the first such run ended.
	At time.Time
}

// History returns the last revisions that were applied in full, the newest first.
func (s *Store) History(ctx context.Context, deployment string) ([]Applied, error) {
	return collect(ctx, s, func(rows *sql.Rows) (Applied, error) {
		var number int
		var ended int64
		var sealed []byte
		if err := rows.Scan(&number, &ended, &sealed); err != nil {
			return Applied{}, err
		}
		stored, err := unseal[storedRevision](s.key, sealed)
		revision, err := revive(number, stored, err)
		return Applied{revision, time.UnixMilli(ended)}, err
	}, `SELECT number, done.ended, sealed FROM revisions JOIN
		(SELECT revision, MIN(ended) AS ended FROM runs WHERE deployment = $1 AND state = $2 AND errand = '' GROUP BY revision) AS done
		ON done.revision = number WHERE deployment = $1 ORDER BY number DESC LIMIT $3`, deployment, report.RunDone, keptRevisions)
}

// ForgetOldFiles removes the archives and components' files that neither the newest revision nor one
// of the History has. The caller holds the lock.
func (s *Store) ForgetOldFiles(ctx context.Context, deployment string) error {
	newest, err := s.Revision(ctx, deployment)
	if err != nil {
		return err
	}
	history, err := s.History(ctx, deployment)
	if err != nil || len(history) < keptRevisions {
		return err
	}
	hashes := slices.Collect(maps.Values(newest.Files))
	for _, applied := range history {
		hashes = slices.AppendSeq(hashes, maps.Values(applied.Files))
	}
	stored, err := collect(ctx, s, scanOne[string], `SELECT hash FROM blobs WHERE deployment = $1`, deployment)
	if err != nil {
		return err
	}
	slices.Sort(hashes)
	return s.write(ctx, func(tx *sql.Tx) error {
		remove := s.engine.repeated(ctx, tx, `DELETE FROM blobs WHERE deployment = $1 AND hash = $2`)
		for _, hash := range stored {
			if _, kept := slices.BinarySearch(hashes, hash); !kept {
				if err := remove(deployment, hash); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
