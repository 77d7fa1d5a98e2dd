package store

import (
	"context"
	"database/sql"
)

// Blob returns the file with that hexadecimal SHA-256, which one of a deployment's revisions had.
func (s *Store) Blob(ctx context.Context, deployment, hash string) ([]byte, error) {
	return first(collect(ctx, s, func(rows *sql.Rows) ([]byte, error) {
		var sealed []byte
		if err := rows.Scan(&sealed); err != nil {
			return nil, err
		}
		return s.key.Unseal(sealed)
	}, `SELECT sealed FROM blobs WHERE deployment = $1 AND hash = $2`, deployment, hash))
}
