package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
)

// ErrTaken is returned for a token whose name another has.
var ErrTaken = errors.New("the name is taken")

const selectTokens = `SELECT name, role, created FROM tokens `

// AddToken stores a token under the digest of its secret, together with the deed.
func (s *Store) AddToken(ctx context.Context, t report.Token, digest string, deed Deed) error {
	// A write that is repeated finds its own row, which is no conflict.
	return s.writeOne(ctx, ErrTaken, deed.insert, `INSERT INTO tokens (name, role, digest, created) VALUES ($1, $2, $3, $4)
		ON CONFLICT (name) DO UPDATE SET created = excluded.created WHERE tokens.digest = excluded.digest`,
		t.Name, string(t.Role), digest, t.Created.UnixMilli())
}

// DeleteToken removes a token, and records the deed.
func (s *Store) DeleteToken(ctx context.Context, name string, deed Deed) error {
	defer s.SpendReserve()() // a full disk must not keep a token alive
	return s.writeOne(ctx, ErrNotFound, deed.insert, `DELETE FROM tokens WHERE name = $1`, name)
}

// Tokens lists the tokens by name.
func (s *Store) Tokens(ctx context.Context) ([]report.Token, error) {
	return collect(ctx, s, scanToken, selectTokens+`ORDER BY name`)
}

// Token returns the token whose secret has a digest.
func (s *Store) Token(ctx context.Context, digest string) (report.Token, error) {
	return first(collect(ctx, s, scanToken, selectTokens+`WHERE digest = $1`, digest))
}

func scanToken(rows *sql.Rows) (report.Token, error) {
	var t report.Token
	var created int64
	err := rows.Scan(&t.Name, &t.Role, &created)
	t.Created = time.UnixMilli(created)
	return t, err
}
