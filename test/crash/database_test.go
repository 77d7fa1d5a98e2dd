package crash

import (
	"context"
	"database/sql"
	"net/url"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"modernc.org/sqlite"
)

// committing holds, by the path of a store, a func() bool that is asked before each of its commits.
var committing sync.Map

func init() {
	sqlite.RegisterConnectionHook(func(c sqlite.ExecQuerierContext, source string) error {
		address, err := url.Parse(source)
		if err != nil {
			return err
		}
		// No power is cut here, so nothing needs to reach the disk.
		_, err = c.ExecContext(context.Background(), "PRAGMA synchronous = OFF", nil)
		if ask, watched := committing.Load(address.Path); watched && address.RawQuery != "" {
			c.(sqlite.HookRegisterer).RegisterCommitHook(func() int32 {
				if ask.(func() bool)() {
					return 0
				}
				return 1
			})
		}
		return err
	})
}

// A database is a way into a home's store that passes Lipari by.
type database struct {
	db         *sql.DB
	tables     []string
	statements map[string]*sql.Stmt
	// last is the contents as of SQLite's version.
	last    contents
	version int
}

// contents holds the rows of each table. Events are left out, since no command acts on them.
type contents [][][]any

func storePath(home string) string { return filepath.Join(home, "lipari.db") }

func openDatabase(t *testing.T, home string) *database {
	db, err := sql.Open("sqlite", storePath(home))
	must(t, err)
	t.Cleanup(func() { db.Close() })
	db.SetMaxOpenConns(1)
	d := &database{db: db, statements: map[string]*sql.Stmt{}}
	// The sequences come last, since restoring the other tables moves them.
	for _, row := range d.query(`SELECT name FROM sqlite_schema WHERE type = 'table'
		AND name NOT IN ('events', 'settings', 'goose_db_version') ORDER BY name = 'sqlite_sequence'`) {
		d.tables = append(d.tables, row[0].(string))
	}
	return d
}

func (d *database) statement(text string) *sql.Stmt {
	if d.statements[text] == nil {
		var err error
		d.statements[text], err = d.db.Prepare(text) //nolint:sqlclosecheck // closed with the database
		d.check(err)
	}
	return d.statements[text]
}

// check panics, since it may be called on one of Lipari's goroutines.
func (d *database) check(err error) {
	if err != nil {
		panic(err)
	}
}

func (d *database) exec(text string, args ...any) {
	_, err := d.statement(text).Exec(args...) //nolint:sqlclosecheck // closed with the database
	d.check(err)
}

func (d *database) query(text string) (all [][]any) {
	rows, err := d.statement(text).Query() //nolint:sqlclosecheck // closed with the database
	d.check(err)
	defer rows.Close()
	columns, err := rows.Columns()
	d.check(err)
	for rows.Next() {
		row, into := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			into[i] = &row[i]
		}
		d.check(rows.Scan(into...))
		all = append(all, row)
	}
	d.check(rows.Err())
	return all
}

// read returns the last commit, and whether that differs from what it last returned.
func (d *database) read() (contents, bool) {
	version := int(d.query("PRAGMA data_version")[0][0].(int64))
	if d.last != nil && version == d.version {
		return d.last, false
	}
	before := d.last
	d.last, d.version = nil, version
	d.exec("BEGIN")
	defer d.exec("COMMIT")
	for _, table := range d.tables {
		query := "SELECT * FROM " + table
		if table == "sqlite_sequence" {
			query += " WHERE name <> 'events'"
		}
		d.last = append(d.last, d.query(query))
	}
	return d.last, !reflect.DeepEqual(before, d.last)
}

func (d *database) restore(c contents) {
	d.last = nil
	d.exec("BEGIN")
	d.exec("DELETE FROM events")
	for i, table := range d.tables {
		d.exec("DELETE FROM " + table)
		for _, row := range c[i] {
			d.exec("INSERT INTO "+table+" VALUES (?"+strings.Repeat(", ?", len(row)-1)+")", row...)
		}
	}
	d.exec("COMMIT")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
