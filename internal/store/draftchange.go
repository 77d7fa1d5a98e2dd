package store

import (
	"context"
	"errors"
	"time"
)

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
