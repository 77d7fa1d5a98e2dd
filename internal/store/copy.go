package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// copiedFile marks a home whose database has been copied to a server, and names that.
const copiedFile = "copied-to"

func checkNotCopied(home string) error {
	path := filepath.Join(home, copiedFile)
	server, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return fmt.Errorf("it was copied to the database %s; give --database and --temporal, or remove %s to go back to the state of that day", strings.TrimSpace(string(server)), path)
}

// CopyTo copies every table of a home into a database that was never used, all or nothing, and
// returns the number of rows. The home then refuses to open, since two records of the same machines
// would each undo the other's work.
func (s *Store) CopyTo(ctx context.Context, server Server) (rows int64, err error) {
	// The transaction on the home changes nothing, and keeps other processes from doing so.
	err = inTransaction(ctx, s.db, func(from *sql.Tx) error {
		err := server.setUp(ctx, func() error {
			return inTransaction(ctx, server.DB, func(to *sql.Tx) (err error) {
				rows, err = s.copyTables(ctx, from, to)
				return err
			})
		})
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(s.home, copiedFile), []byte(server.Name+"\n"), 0o600)
	})
	if err != nil {
		return 0, fmt.Errorf("cannot copy the home to the database %s: %w", server.Name, err)
	}
	return rows, nil
}

func (s *Store) copyTables(ctx context.Context, from, to *sql.Tx) (total int64, err error) {
	var used bool
	if err := to.QueryRowContext(ctx, `SELECT EXISTS (SELECT FROM settings WHERE name = 'recipient')`).Scan(&used); err != nil {
		return 0, err
	} else if used {
		return 0, errors.New("Lipari has used it already; create an empty one") //nolint:staticcheck // it begins with a name
	}
	// In the order of their making, each comes after those that it refers to.
	tables, err := collect(ctx, s, scanOne[string],
		`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('sqlite_sequence', 'goose_db_version') ORDER BY rowid`)
	if err != nil {
		return 0, err
	}
	for _, table := range tables {
		rows, err := copyTable(ctx, from, to, table)
		if err == nil {
			err = copyCounter(ctx, from, to, table)
		}
		if err != nil {
			return 0, fmt.Errorf("in the table %s: %w", table, err)
		}
		total += rows
	}
	return total, nil
}

func copyTable(ctx context.Context, from, to *sql.Tx, table string) (count int64, err error) {
	rows, err := from.QueryContext(ctx, `SELECT * FROM `+table)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return 0, err
	}
	var names, places []string
	values, pointers := make([]any, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		names, places, pointers[i] = append(names, column.Name()), append(places, "$"+strconv.Itoa(i+1)), &values[i]
	}
	insert := fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s)`, table, strings.Join(names, ", "), strings.Join(places, ", "))
	for ; rows.Next(); count++ {
		if err := rows.Scan(pointers...); err != nil {
			return 0, err
		}
		for i, column := range columns {
			if number, isNumber := values[i].(int64); isNumber && column.DatabaseTypeName() == "BOOLEAN" {
				values[i] = number != 0
			}
		}
		if _, err := to.ExecContext(ctx, insert, values...); err != nil {
			return 0, err
		}
	}
	return count, rows.Err()
}

// copyCounter keeps a table's numbers from being given again, those of deleted rows too.
func copyCounter(ctx context.Context, from, to *sql.Tx, table string) error {
	var column string
	var last int64
	err := from.QueryRowContext(ctx, `SELECT seq, (SELECT name FROM pragma_table_info($1) WHERE pk) FROM sqlite_sequence WHERE name = $1 AND seq > 0`, table).Scan(&last, &column)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err == nil {
		_, err = to.ExecContext(ctx, `SELECT setval(pg_get_serial_sequence($1, $2), $3)`, table, column, last)
	}
	return err
}
