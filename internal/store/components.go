package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"fmt"
)

// ComponentFiles returns the files of a revision's components, by COMPONENT/PATH.
func (s *Store) ComponentFiles(ctx context.Context, deployment string, r *Revision) (map[string][]byte, error) {
	files := make(map[string][]byte, len(r.Files))
	for path, hash := range r.Files {
		content, err := first(collect(ctx, s, func(rows *sql.Rows) ([]byte, error) {
			var sealed []byte
			if err := rows.Scan(&sealed); err != nil {
				return nil, err
			}
			return s.key.Unseal(sealed)
		}, `SELECT sealed FROM blobs WHERE deployment = $1 AND hash = $2`, deployment, hash))
		if err != nil {
			return nil, fmt.Errorf("cannot read the stored file %s: %w", path, err)
		}
		files[path] = content
	}
	return files, nil
}

// HashFile gives a file's entry in Revision.Files.
func HashFile(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
