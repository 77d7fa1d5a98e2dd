package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// ComponentFiles returns the files of a revision's components, by COMPONENT/PATH.
func (s *Store) ComponentFiles(ctx context.Context, deployment string, r *Revision) (map[string][]byte, error) {
	files := make(map[string][]byte, len(r.Files))
	for path, hash := range r.Files {
		content, err := s.Blob(ctx, deployment, hash)
		if err != nil {
			return nil, fmt.Errorf("cannot read the stored file %s: %w", path, err)
		}
		files[path] = content
	}
	return files, nil
}

// Blob returns the file with that hexadecimal SHA-256, which one of a deployment's revisions had.
func (s *Store) Blob(ctx context.Context, deployment, hash string) ([]byte, error) {
	return first(collect(ctx, s, s.scanSealed, `SELECT sealed FROM blobs WHERE deployment = $1 AND hash = $2`, deployment, hash))
}

// HashFile gives a file's entry in Revision.Files.
func HashFile(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
