package intake

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// A Dump is a file of SQL in the MySQL dialect that holds one application's tables.
type Dump struct {
	// Prefix comes before the names of the application's tables.
	Prefix string
	// Tables counts those of its database.
	Tables   int
	Warnings []string

	path, database string
	// others are the databases that have other tables.
	others   []string
	patterns *patterns
}

// A contents is what a dump holds of one database.
type contents struct {
	tables []string
	// fault is its first statement that cannot be imported.
	fault error
}

// ReadDump reads a whole dump, and refuses it unless it holds exactly one set of the wanted tables.
func ReadDump(ctx context.Context, path string, wanted *knowledgebase.Import) (*Dump, error) {
	d := &Dump{path: path, patterns: compile()}
	databases := map[string]*contents{}
	err := d.walk(ctx, func(r reading, line int) error {
		if r.verdict != creates && r.verdict != refused {
			return nil
		}
		c := cmp.Or(databases[r.database], &contents{})
		if databases[r.database] = c; r.verdict == creates && !slices.Contains(c.tables, r.table) {
			c.tables = append(c.tables, r.table)
		} else if r.verdict == refused && c.fault == nil {
			// Only its first word is shown, as the rest may hold a password.
			word := regexp.MustCompile(`^\w{0,20}`).Find(r.text)
			c.fault = fmt.Errorf("line %d, which starts with %q, is no part of a dump of tables; remove it", line, word)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return d, d.choose(databases, wanted)
}

func (d *Dump) choose(databases map[string]*contents, wanted *knowledgebase.Import) error {
	var found []string
	var fault error
	for _, database := range slices.Sorted(maps.Keys(databases)) {
		c := databases[database]
		prefixes := prefixesOf(c.tables, wanted.Tables)
		for _, prefix := range prefixes {
			d.database, d.Prefix, d.Tables = database, prefix, len(c.tables)
			found = append(found, strings.TrimPrefix(database+"."+prefix+"*", "."))
		}
		if len(prefixes) == 0 && len(c.tables) > 0 {
			d.others = append(d.others, database)
		}
		if len(prefixes) > 0 || len(c.tables) == 0 {
			fault = cmp.Or(fault, c.fault)
		}
	}
	switch {
	case len(found) > 1:
		return fmt.Errorf("it holds several sets of tables, %s; dump only the one to import", strings.Join(found, " and "))
	case len(found) == 0 && len(d.others) == 0:
		return cmp.Or(fault, errors.New("it creates no table; dump the structure as well as the data"))
	case len(found) == 0:
		return fmt.Errorf("it lacks some of the tables %s, under any prefix", strings.Join(wanted.Tables, ", "))
	}
	for _, table := range slices.Sorted(maps.Keys(wanted.Refuse)) {
		if slices.Contains(databases[d.database].tables, d.Prefix+table) {
			return fmt.Errorf("it has the table %s: %s", d.Prefix+table, wanted.Refuse[table])
		}
	}
	if len(d.others) > 0 {
		d.Warnings = append(d.Warnings, "the dump's other databases are left out: "+strings.Join(d.others, ", "))
	}
	return fault
}

// prefixesOf lists the prefixes under which all the wanted tables are present.
func prefixesOf(tables, wanted []string) (prefixes []string) {
	if len(wanted) == 0 {
		return make([]string, min(len(tables), 1))
	}
	for _, table := range tables {
		prefix, found := strings.CutSuffix(table, wanted[0])
		if found && !slices.ContainsFunc(wanted, func(other string) bool { return !slices.Contains(tables, prefix+other) }) {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}

// Write writes the chosen database as SQL that names no database and no user of the old server.
func (d *Dump) Write(ctx context.Context, to io.Writer) error {
	w := bufio.NewWriterSize(to, bufferSize)
	// Old tables have dates of zero for defaults, and may come before those that they refer to.
	_, _ = w.WriteString("SET SQL_MODE = 'NO_AUTO_VALUE_ON_ZERO', FOREIGN_KEY_CHECKS = 0;\n")
	err := d.walk(ctx, func(r reading, line int) (err error) {
		switch {
		case r.verdict != setting && slices.Contains(d.others, r.database):
		case r.verdict == refused:
			err = fmt.Errorf("line %d has changed since the file was checked", line)
		case r.verdict == program:
			delimiter := "$$"
			for bytes.Contains(r.text, []byte(delimiter)) {
				delimiter += "$"
			}
			_, err = fmt.Fprintf(w, "DELIMITER %[1]s\n%[2]s\n%[1]s\nDELIMITER ;\n", delimiter, r.text)
		case r.text != nil:
			_, _ = w.Write(r.text)
			_, err = w.WriteString(";\n")
		}
		return err
	})
	return cmp.Or(err, w.Flush())
}

// walk visits each statement with the database that it is about, and fails if the dump is not whole.
func (d *Dump) walk(ctx context.Context, visit func(r reading, line int) error) error {
	file, err := open(ctx, d.path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := sqlOf(ctx, file)
	if err != nil {
		return err
	}
	// awaited is how the dump must go on, to judge by how it began.
	var awaited, database string
	const trailer, commit = `the line "-- Dump completed"`, "its COMMIT"
	s := &splitter{r: text, delimiter: ";", line: 1, comment: func(comment string) {
		if strings.HasPrefix(comment, "- MySQL dump ") || strings.HasPrefix(comment, "- MariaDB dump ") {
			awaited = trailer
		} else if strings.HasPrefix(comment, "- Dump completed") {
			awaited = ""
		}
	}}
	for st := (statement{}); ; {
		if st, err = s.next(st.text); err != nil {
			break
		}
		r := d.patterns.read(st.text)
		switch {
		case r.verdict == chooses:
			database = r.database
		case r.verdict == begins && awaited == "":
			awaited = commit
		case r.verdict == commits && awaited == commit:
			awaited = ""
		}
		r.database = cmp.Or(r.database, database)
		if err := visit(r, st.line); err != nil {
			return err
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	} else if awaited != "" {
		return fmt.Errorf("it ends before %s, so it is cut short", awaited)
	}
	return nil
}

// sqlOf returns a file's text without any byte order mark.
func sqlOf(ctx context.Context, file *source) (*bufio.Reader, error) {
	text := file.stream
	if file.zip != nil {
		members := slices.DeleteFunc(slices.Clone(file.zip.File), func(f *zip.File) bool {
			return isLitter(f.Name) || !strings.HasSuffix(strings.TrimSuffix(strings.ToLower(f.Name), ".gz"), ".sql")
		})
		if len(members) != 1 {
			return nil, fmt.Errorf("the archive holds %d files of SQL; give just one", len(members))
		}
		member, err := members[0].Open()
		if err != nil {
			return nil, damaged(err)
		}
		if text, err = decompress(ctx, buffered(ctx, member)); err != nil {
			return nil, err
		}
	}
	switch {
	case starts(text, "\xef\xbb\xbf"):
		_, _ = text.Discard(3)
	case starts(text, "\xff\xfe") || starts(text, "\xfe\xff"):
		text = buffered(ctx, unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(text))
	}
	if head, _ := text.Peek(262); bytes.HasSuffix(head, []byte("ustar")) {
		return nil, errors.New("it is a tar archive; unpack the dump first")
	}
	return text, nil
}
