package store

import (
	"context"
	"database/sql"
)

// statement parses a query once for the life of the store. Parsing takes SQLite longer than most
// of these take to run.
func (s *Store) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	s.mu.Lock()
	known := s.statements[query]
	s.mu.Unlock()
	if known != nil {
		return known, nil
	}
	prepared, err := s.db.PrepareContext(ctx, query) //nolint:sqlclosecheck // it is closed with the database
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.statements[query] = prepared
	}
	return prepared, err
}

func (s *Store) query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := s.statement(ctx, query) //nolint:sqlclosecheck // it is closed with the database
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

// repeated returns a statement for use within one transaction, which closes it.
func (s *Store) repeated(ctx context.Context, tx *sql.Tx, query string) func(args ...any) error {
	var bound *sql.Stmt
	return func(args ...any) error {
		if bound == nil {
			statement, err := s.statement(ctx, query)
			if err != nil {
				return err
			}
			bound = tx.StmtContext(ctx, statement)
		}
		_, err := bound.ExecContext(ctx, args...)
		return err
	}
}
