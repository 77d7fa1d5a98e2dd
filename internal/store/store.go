// Package store keeps a home's drafts, deployments, runs and events in SQLite. All that may hold a
// secret is encrypted with the home's key, in columns named "sealed".
package store

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // registers the driver
)

const (
	databaseFile = "lipari.db"
	keyFile      = "key.txt"
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNotFound is returned for a deployment, run or draft that does not exist.
var ErrNotFound = errors.New("not found")

// A Store is safe for concurrent use, also by several processes.
type Store struct {
	home string
	db   *sql.DB
	key  *dataKey

	// writing queues this process's writers, which SQLite would make poll.
	writing sync.Mutex
	// spenders counts the work under way that may take room from the reserve.
	spenders atomic.Int32

	mu         sync.Mutex
	changed    chan struct{}
	statements map[string]*sql.Stmt
}

// Exists reports whether anything was ever stored in a home.
func Exists(home string) bool {
	_, err := os.Stat(filepath.Join(home, databaseFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// Open opens a home, creating or migrating it if need be.
func Open(ctx context.Context, home string) (*Store, error) {
	s := &Store{home: home, changed: make(chan struct{}), statements: map[string]*sql.Stmt{}}
	err := s.withReserve(func() error {
		err := s.open(ctx)
		if err != nil && s.db != nil {
			s.db.Close()
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open the home %s: %w", home, err)
	}
	return s, nil
}

func (s *Store) open(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Join(s.home, lockFolder), 0o700); err != nil {
		return err
	}
	opening := flock.New(filepath.Join(s.home, lockFolder, ".open"))
	if err := opening.Lock(); err != nil {
		return err
	}
	defer opening.Close()
	path := filepath.Join(s.home, databaseFile)
	if !Exists(s.home) {
		// SQLite would make the file readable by all; its journals take the file's mode.
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return err
		}
	}
	source := url.URL{Scheme: "file", Path: path, RawQuery: url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(30000)", "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(ON)", "secure_delete(ON)"},
	}.Encode()}
	var err error
	if s.db, err = sql.Open("sqlite", source.String()); err != nil {
		return err
	}
	s.db.SetMaxOpenConns(maxConnections)
	s.db.SetMaxIdleConns(maxConnections)
	if err := s.migrate(ctx); err != nil {
		return err
	}
	return s.loadKey(ctx)
}

const maxConnections = 8

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.db, files)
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

// Changed returns a channel that is closed at this process's next write.
func (s *Store) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

// write runs one transaction. It is on disk when write returns.
func (s *Store) write(ctx context.Context, change func(*sql.Tx) error) error {
	if s.spenders.Load() > 0 {
		return s.withReserve(func() error { return s.transact(ctx, change) })
	}
	return s.transact(ctx, change)
}

func (s *Store) transact(ctx context.Context, change func(*sql.Tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	tx, err := s.db.BeginTx(ctx, nil)
	if err == nil {
		if err = change(tx); err == nil {
			err = tx.Commit()
		} else {
			_ = tx.Rollback() // the cause is already in err
		}
	}
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", filepath.Join(s.home, databaseFile), err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.changed)
	s.changed = make(chan struct{})
	return nil
}

// collect runs a query, and reads each row.
func collect[T any](ctx context.Context, s *Store, read func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := s.query(ctx, query, args...)
	if err != nil {
		return nil, fmt.Errorf("cannot read the store: %w", err)
	}
	defer rows.Close()
	var items []T
	for rows.Next() {
		item, err := read(rows)
		if err != nil {
			return nil, fmt.Errorf("cannot read the store: %w", err)
		}
		items = append(items, item)
	}
	return items, rows.Err()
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
