package store

import (
	"context"
	"database/sql"
)

// writeOne runs a statement that changes one row if its condition holds, and otherwise returns missed.
// Of several processes that race for the row, the database lets one win. Only that one's transaction
// goes on with then, which may be nil.
func (s *Store) writeOne(ctx context.Context, missed error, then func(context.Context, *sql.Tx) error, statement string, args ...any) error {
	var changed int64
	err := s.write(ctx, func(tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, statement, args...)
		if err != nil {
			return err
		}
		if changed, err = result.RowsAffected(); err != nil || changed == 0 || then == nil {
			return err
		}
		return then(ctx, tx)
	})
	if err == nil && changed == 0 {
		return missed
	}
	return err
}
