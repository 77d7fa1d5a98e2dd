package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // registers the driver
)

// The names in a home that are the store's.
const (
	DatabaseFile = "lipari.db"
	KeyFile      = "key.txt"
	LockFolder   = "locks"
	ReserveFile  = "reserve"
)

const maxFileConnections = 8

// Exists reports whether anything was ever stored in a home.
func Exists(home string) bool {
	_, err := os.Stat(filepath.Join(home, DatabaseFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// Open opens a home, creating or migrating it if need be.
func Open(ctx context.Context, home string) (*Store, error) {
	s := &Store{home: home}
	err := s.withReserve(func() error {
		err := s.openFile(ctx)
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

func (s *Store) openFile(ctx context.Context) error {
	if err := checkNotCopied(s.home); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(s.home, LockFolder), 0o700); err != nil {
		return err
	}
	opening := flock.New(filepath.Join(s.home, LockFolder, ".open"))
	if err := opening.Lock(); err != nil {
		return err
	}
	defer opening.Close()
	path := filepath.Join(s.home, DatabaseFile)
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
	s.db.SetMaxOpenConns(maxFileConnections)
	s.db.SetMaxIdleConns(maxFileConnections)
	s.engine = &fileEngine{home: s.home, db: s.db, statements: map[string]*sql.Stmt{}}
	if err := migrate(ctx, s.db, goose.DialectSQLite3, migrations); err != nil {
		return err
	}
	return s.loadKey(ctx, "restore the key for %s from a backup")
}

// A fileEngine is SQLite, with a lock file for each deployment.
type fileEngine struct {
	home string
	db   *sql.DB
	// writing queues this process's writers, which SQLite would make poll.
	writing sync.Mutex

	mu         sync.Mutex
	statements map[string]*sql.Stmt
}

func (e *fileEngine) transact(ctx context.Context, change func(*sql.Tx) error) error {
	e.writing.Lock()
	defer e.writing.Unlock()
	// A process that had the home open when it was copied must not go on with the original.
	err := inTransaction(ctx, e.db, func(tx *sql.Tx) error {
		if err := checkNotCopied(e.home); err != nil {
			return err
		}
		return change(tx)
	})
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", filepath.Join(e.home, DatabaseFile), err)
	}
	return nil
}

// statement parses a query once for the life of the store. Parsing takes SQLite longer than most
// of these take to run.
func (e *fileEngine) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	e.mu.Lock()
	known := e.statements[query]
	e.mu.Unlock()
	if known != nil {
		return known, nil
	}
	prepared, err := e.db.PrepareContext(ctx, query) //nolint:sqlclosecheck // it is closed with the database
	if err == nil {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.statements[query] = prepared
	}
	return prepared, err
}

func (e *fileEngine) query(ctx context.Context, read func(*sql.Rows) error, query string, args ...any) error {
	statement, err := e.statement(ctx, query) //nolint:sqlclosecheck // it is closed with the database
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(ctx, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	return cmp.Or(read(rows), rows.Err())
}

func (e *fileEngine) repeated(ctx context.Context, tx *sql.Tx, query string) func(args ...any) error {
	var bound *sql.Stmt
	return func(args ...any) error {
		if bound == nil {
			statement, err := e.statement(ctx, query)
			if err != nil {
				return err
			}
			bound = tx.StmtContext(ctx, statement)
		}
		_, err := bound.ExecContext(ctx, args...)
		return err
	}
}
