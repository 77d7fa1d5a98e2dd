package store

import (
	"context"
	"database/sql"
)

// writeOne runs a statement that changes one row if its condition holds, and otherwise returns missed.
// Of several processes that race for the row, the database lets one win. Only that one's transaction
// goes on with then, which may be nil.
func (s *Store) writeOne(ctx context.Context, missed error, then func(context.Context, *sql.Tx) error, statement string, args ...any) error {
	var won bool
	err := s.write(ctx, func(tx *sql.Tx) (err error) {
		if won, err = changed(tx.ExecContext(ctx, statement, args...)); err != nil || !won || then == nil {
			return err
		}
		return then(ctx, tx)
	})
	if err == nil && !won {
		return missed
	}
	return err
}

// changed reports whether a statement touched any row.
func changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}
