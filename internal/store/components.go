package store

import (
	"context"
	"database/sql"
	"fmt"
)

// ComponentFiles returns the files that a deployment's newest revision was made with, by COMPONENT/PATH.
func (s *Store) ComponentFiles(ctx context.Context, deployment string) (map[string][]byte, error) {
	_, revision, err := s.newestRevision(ctx, deployment)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for path, hash := range revision.Files {
		files[path], err = first(collect(ctx, s, func(rows *sql.Rows) ([]byte, error) {
			var sealed []byte
			if err := rows.Scan(&sealed); err != nil {
				return nil, err
			}
			return s.key.Unseal(sealed)
		}, `SELECT sealed FROM blobs WHERE deployment = $1 AND hash = $2`, deployment, hash))
		if err != nil {
			return nil, fmt.Errorf("cannot read the stored file %s: %w", path, err)
		}
	}
	return files, nil
}
