package store

import (
	"context"
	"database/sql"
	"errors"
	"reflect"

	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/secret"
)

// A Revision is all that one "up" was given. It never changes.
type Revision struct {
	Number int
	// Design is the text of the design, and Origin the file or front end that it came from.
	Design, Origin string
	Values         *filler.Values
	// Logins names the values that a person needs in order to sign in.
	Logins []string
	// Files gives the hash of each file of its components, by COMPONENT/PATH. The store sets it.
	Files map[string]string
}

type storedRevision struct {
	Design string        `json:"design"`
	Origin string        `json:"origin"`
	Values []storedValue `json:"values,omitempty"`
	Logins []string      `json:"logins,omitempty"`
	// Files gives the hash of each file of the catalog that was used, by COMPONENT/PATH.
	Files map[string]string `json:"files"`
}

type storedValue struct {
	Name   string        `json:"name"`
	Text   string        `json:"text,omitempty"`
	Secret bool          `json:"secret,omitempty"`
	Origin filler.Origin `json:"origin"`
	From   string        `json:"from,omitempty"`
}

// Revision returns a deployment's newest revision.
func (s *Store) Revision(ctx context.Context, deployment string) (*Revision, error) {
	return revive(s.newestRevision(ctx, deployment))
}

// NumberedRevision returns one of a deployment's revisions.
func (s *Store) NumberedRevision(ctx context.Context, deployment string, number int) (*Revision, error) {
	return revive(s.findRevision(ctx, `SELECT number, sealed FROM revisions WHERE deployment = $1 AND number = $2`, deployment, number))
}

// AppliedRevision returns the revision of the last run that did all its steps.
func (s *Store) AppliedRevision(ctx context.Context, deployment string) (*Revision, error) {
	return revive(s.findRevision(ctx, `SELECT number, sealed FROM revisions WHERE deployment = $1 AND number =
		(SELECT revision FROM runs WHERE deployment = $1 AND state = $2 AND errand = '' ORDER BY id DESC LIMIT 1)`, deployment, report.RunDone))
}

func revive(number int, stored *storedRevision, err error) (*Revision, error) {
	if err != nil {
		return nil, err
	}
	values := make([]filler.Value, len(stored.Values))
	for i, v := range stored.Values {
		values[i] = filler.Value{Name: v.Name, Text: secret.New(v.Text), Secret: v.Secret, Origin: v.Origin, From: v.From}
	}
	return &Revision{number, stored.Design, stored.Origin, filler.NewValues(values), stored.Logins, stored.Files}, nil
}

func (s *Store) newestRevision(ctx context.Context, deployment string) (int, *storedRevision, error) {
	return s.findRevision(ctx, `SELECT number, sealed FROM revisions WHERE deployment = $1 ORDER BY number DESC LIMIT 1`, deployment)
}

func (s *Store) findRevision(ctx context.Context, query string, args ...any) (number int, stored *storedRevision, err error) {
	stored, err = first(collect(ctx, s, func(rows *sql.Rows) (*storedRevision, error) {
		var sealed []byte
		if err := rows.Scan(&number, &sealed); err != nil {
			return nil, err
		}
		return unseal[storedRevision](s.key, sealed)
	}, query, args...))
	return number, stored, err
}

// AddRevision stores a revision with the files of its components, by COMPONENT/PATH, and returns
// its number. One that equals the newest is not stored again. The caller holds the lock.
func (s *Store) AddRevision(ctx context.Context, deployment string, r *Revision, files map[string][]byte) (int, error) {
	stored := &storedRevision{Design: r.Design, Origin: r.Origin, Logins: r.Logins, Files: map[string]string{}}
	for _, v := range r.Values.All() {
		stored.Values = append(stored.Values, storedValue{v.Name, v.Text.Reveal(), v.Secret, v.Origin, v.From})
	}
	for path, content := range files {
		stored.Files[path] = HashFile(content)
	}
	number, newest, err := s.newestRevision(ctx, deployment)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return 0, err
	}
	if reflect.DeepEqual(newest, stored) {
		return number, nil
	}
	return number + 1, s.write(ctx, func(tx *sql.Tx) error {
		for path, content := range files {
			if newest != nil && newest.Files[path] == stored.Files[path] {
				continue
			}
			sealed, err := s.key.Seal(content)
			if err == nil {
				_, err = tx.ExecContext(ctx, `INSERT INTO blobs VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, deployment, stored.Files[path], sealed)
			}
			if err != nil {
				return err
			}
		}
		sealed, err := seal(s.key, stored)
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO revisions VALUES ($1, $2, $3)`, deployment, number+1, sealed)
		}
		return err
	})
}
