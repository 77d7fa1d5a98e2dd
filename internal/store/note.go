package store

import (
	"context"
)

// Note returns the document of that name.
func (s *Store) Note(ctx context.Context, name string) ([]byte, error) {
	return first(collect(ctx, s, s.scanSealed, `SELECT sealed FROM notes WHERE name = $1`, name))
}

// Notes returns the documents whose names begin with a prefix, in the order of those.
func (s *Store) Notes(ctx context.Context, prefix string) ([][]byte, error) {
	return collect(ctx, s, s.scanSealed, `SELECT sealed FROM notes WHERE name >= $1 AND name < $2 ORDER BY name`, prefix, prefix+"\U0010FFFF")
}

// PutNote stores a document, or with nil removes it.
func (s *Store) PutNote(ctx context.Context, name string, content []byte) error {
	if content == nil {
		return s.exec(ctx, `DELETE FROM notes WHERE name = $1`, name)
	}
	sealed, err := s.key.Seal(content)
	if err != nil {
		return err
	}
	return s.exec(ctx, `INSERT INTO notes VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET sealed = excluded.sealed`, name, sealed)
}
