// Package store keeps drafts, deployments, runs and events, in a home's SQLite file or on a
// PostgreSQL server. All that may hold a secret is encrypted with the home's key, in columns named "sealed".
package store

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNotFound is returned for a deployment, run or draft that does not exist.
var ErrNotFound = errors.New("not found")

// A Store is safe for concurrent use, also by several processes.
type Store struct {
	home   string
	db     *sql.DB
	engine engine
	key    *dataKey

	// spenders counts the work under way that may take room from the reserve.
	spenders atomic.Int32

	mu sync.Mutex
	// logged holds a channel for those who follow a run. Runs share them, which bounds their number.
	logged [256]chan struct{}
}

// An engine is what differs between SQLite and PostgreSQL.
type engine interface {
	// query gives the rows to read, which may be called again with new ones.
	query(ctx context.Context, read func(*sql.Rows) error, query string, args ...any) error
	// transact commits a change once, though it may have to try it more often.
	transact(ctx context.Context, change func(*sql.Tx) error) error
	// repeated returns a statement for use within one transaction.
	repeated(ctx context.Context, tx *sql.Tx, query string) func(args ...any) error
	// held reports whether a run of the deployment of that name is in anyone's hands.
	held(ctx context.Context, name string) (bool, error)
}

func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, files fs.FS) error {
	files, err := fs.Sub(files, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, files)
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case current > known:
		return fmt.Errorf("it has format %d, and this version of Lipari reads up to %d; use a newer one", current, known)
	case current < known:
		_, err = provider.Up(ctx)
	}
	return err
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// write runs one transaction, which is on disk when write returns. On a server, others run beside
// it, and change is called again if the connection breaks before the commit.
func (s *Store) write(ctx context.Context, change func(*sql.Tx) error) error {
	if s.spenders.Load() > 0 {
		return s.withReserve(func() error { return s.engine.transact(ctx, change) })
	}
	return s.engine.transact(ctx, change)
}

// exec writes one statement.
func (s *Store) exec(ctx context.Context, query string, args ...any) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, query, args...)
		return err
	})
}

func inTransaction(ctx context.Context, db *sql.DB, change func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback() // the cause is already in err
		return err
	}
	return tx.Commit()
}

// collect runs a query, and reads each row.
func collect[T any](ctx context.Context, s *Store, read func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	var items []T
	err := s.engine.query(ctx, func(rows *sql.Rows) error {
		for items = nil; rows.Next(); {
			item, err := read(rows)
			if err != nil {
				return err
			}
			items = append(items, item)
		}
		return nil
	}, query, args...)
	if err != nil {
		return nil, fmt.Errorf("cannot read the store: %w", err)
	}
	return items, nil
}

// scanOne reads a row of one column.
func scanOne[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

// scanSealed reads a row of one sealed column.
func (s *Store) scanSealed(rows *sql.Rows) ([]byte, error) {
	sealed, err := scanOne[[]byte](rows)
	if err != nil {
		return nil, err
	}
	return s.key.Unseal(sealed)
}

// first returns the first of the items that a query found, or ErrNotFound.
func first[T any](items []T, err error) (T, error) {
	if err == nil && len(items) > 0 {
		return items[0], nil
	} else if err == nil {
		err = ErrNotFound
	}
	var none T
	return none, err
}

func seal[T any](key *dataKey, value T) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return key.Seal(data)
}

func unseal[T any](key *dataKey, sealed []byte) (*T, error) {
	data, err := key.Unseal(sealed)
	if err != nil {
		return nil, err
	}
	value := new(T)
	return value, json.Unmarshal(data, value)
}
