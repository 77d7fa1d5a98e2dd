package store

import (
	"context"
	"database/sql"
	"time"
)

// A Ticket names a grant that lasts for a time: its kind, and the digest of the key that claims it.
type Ticket struct{ Kind, Digest string }

// PutTicket stores a grant, and forgets those that have expired.
func PutTicket[T any](ctx context.Context, s *Store, t Ticket, grant T, expires time.Time) error {
	sealed, err := seal(s.key, grant)
	if err != nil {
		return err
	}
	defer s.SpendReserve()() // on a full disk, one must still sign in to remove something
	return s.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM tickets WHERE expires <= $1`, time.Now().UnixMilli()); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO tickets (digest, kind, expires, sealed) VALUES ($1, $2, $3, $4)
			ON CONFLICT (digest) DO NOTHING`, t.Digest, t.Kind, expires.UnixMilli(), sealed)
		return err
	})
}

// ReadTicket returns what a ticket grants, unless it was spent or has expired.
func ReadTicket[T any](ctx context.Context, s *Store, t Ticket) (*T, error) {
	sealed, err := first(collect(ctx, s, scanOne[[]byte],
		`SELECT sealed FROM tickets WHERE digest = $1 AND kind = $2 AND expires > $3`, t.Digest, t.Kind, time.Now().UnixMilli()))
	if err != nil {
		return nil, err
	}
	return unseal[T](s.key, sealed)
}

// SpendTicket removes a ticket. All but the first who try get ErrNotFound.
func (s *Store) SpendTicket(ctx context.Context, t Ticket) error {
	defer s.SpendReserve()()
	return s.writeOne(ctx, ErrNotFound, nil,
		`DELETE FROM tickets WHERE digest = $1 AND kind = $2 AND expires > $3`, t.Digest, t.Kind, time.Now().UnixMilli())
}
