package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/lipari-deploy/lipari/internal/design"
)

// A Draft is a dialogue in progress. Its answers may be secret.
type Draft struct {
	ID      string    `json:"-"`
	Updated time.Time `json:"-"`
	// Start is the text of the design that it began from, if any, and File that design's name.
	Start   string `json:"start,omitempty"`
	File    string `json:"file,omitempty"`
	Revisit bool   `json:"revisit,omitempty"`
	// Bundle is that of the design that it began from.
	Bundle *design.Bundle `json:"bundle,omitempty"`
	// Finished takes Start as it is, and asks only for values.
	Finished bool `json:"finished,omitempty"`
	// Answers are keyed by question id. Withdrawn holds those that were gone back on.
	Answers   map[string]string `json:"answers"`
	Withdrawn map[string]string `json:"withdrawn"`
}

// PutDraft stores a draft, and sets its time.
func (s *Store) PutDraft(ctx context.Context, d *Draft) error {
	sealed, err := seal(s.key, d)
	if err != nil {
		return err
	}
	d.Updated = time.Now()
	return s.exec(ctx, `INSERT INTO drafts VALUES ($1, $2, $3)
		ON CONFLICT (id) DO UPDATE SET updated = excluded.updated, sealed = excluded.sealed`, d.ID, d.Updated.UnixMilli(), sealed)
}

// Draft returns one draft.
func (s *Store) Draft(ctx context.Context, id string) (*Draft, error) {
	return first(collect(ctx, s, s.scanDraft, `SELECT id, updated, sealed FROM drafts WHERE id = $1`, id))
}

// Drafts lists the drafts, the last one touched first.
func (s *Store) Drafts(ctx context.Context) ([]*Draft, error) {
	return collect(ctx, s, s.scanDraft, `SELECT id, updated, sealed FROM drafts ORDER BY updated DESC, id`)
}

func (s *Store) scanDraft(rows *sql.Rows) (*Draft, error) {
	var id string
	var updated int64
	var sealed []byte
	if err := rows.Scan(&id, &updated, &sealed); err != nil {
		return nil, err
	}
	d, err := unseal[Draft](s.key, sealed)
	if err != nil {
		return nil, err
	}
	d.ID, d.Updated = id, time.UnixMilli(updated)
	return d, nil
}

// DeleteDraft removes a draft, if it exists.
func (s *Store) DeleteDraft(ctx context.Context, id string) error {
	return s.exec(ctx, `DELETE FROM drafts WHERE id = $1`, id)
}

var errOvertaken = errors.New("another change came first")

// ChangeDraft changes a draft in one step, and returns it. If another writer comes between the reading
// and the writing, change is called again with what that one left. It holds no lock meanwhile.
func (s *Store) ChangeDraft(ctx context.Context, id string, change func(*Draft) error) (*Draft, error) {
	for {
		before, err := first(collect(ctx, s, scanOne[[]byte], `SELECT sealed FROM drafts WHERE id = $1`, id))
		if err != nil {
			return nil, err
		}
		d, err := unseal[Draft](s.key, before)
		if err != nil {
			return nil, err
		}
		d.ID, d.Updated = id, time.Now()
		if err := change(d); err != nil {
			return nil, err
		}
		after, err := seal(s.key, d)
		if err != nil {
			return nil, err
		}
		// No two sealings are alike, so the bytes serve as a version. A write that is repeated finds its own.
		err = s.writeOne(ctx, errOvertaken, nil,
			`UPDATE drafts SET updated = $1, sealed = $2 WHERE id = $3 AND (sealed = $4 OR sealed = $2)`, d.Updated.UnixMilli(), after, id, before)
		if !errors.Is(err, errOvertaken) {
			return d, err
		}
	}
}
