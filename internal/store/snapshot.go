package store

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"
)

// Snapshot copies the database, as it is at one moment, into an empty file. Writers need not wait.
func (s *Store) Snapshot(ctx context.Context, path string) error {
	if _, err := s.db.ExecContext(ctx, `VACUUM INTO $1`, path); err != nil {
		return fmt.Errorf("cannot copy the database: %w", err)
	}
	return nil
}

// Recipient returns the public half of the key that a home's database needs, without that key.
func Recipient(ctx context.Context, home string) (recipient string, err error) {
	source := url.URL{Scheme: "file", Path: filepath.Join(home, DatabaseFile), RawQuery: "mode=ro"}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return "", err
	}
	defer db.Close()
	err = db.QueryRowContext(ctx, `SELECT value FROM settings WHERE name = 'recipient'`).Scan(&recipient)
	return recipient, err
}
