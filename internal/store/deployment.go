package store

import (
	"context"
	"database/sql"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/secret"
)

// A Deployment is what stays the same from one revision to the next.
type Deployment struct {
	// ID marks every resource. It is never used again, though the name may be.
	ID, Name string
	// Targets lists every target that the deployment has used.
	Targets       []Target
	PrivateKey    secret.Text
	AuthorizedKey string
}

// A Target is one as a design last gave it.
type Target struct {
	design.Target
	// Scope is the account that its credentials led to.
	Scope string `json:"scope,omitempty"`
	// Home, in a team, names the only home from which its machines can be reached, if there is one.
	// Elsewhere is for the reader to set, if that is not its own.
	Home      string `json:"home,omitempty"`
	Elsewhere bool   `json:"-"`
}

type storedDeployment struct {
	Targets       []Target `json:"targets"`
	PrivateKey    string   `json:"private_key"`
	AuthorizedKey string   `json:"authorized_key"`
}

// PutDeployment records a deployment, or its targets anew. It replaces a removed one of the same name.
func (s *Store) PutDeployment(ctx context.Context, d *Deployment) error {
	sealed, err := seal(s.key, storedDeployment{d.Targets, d.PrivateKey.Reveal(), d.AuthorizedKey})
	if err != nil {
		return err
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		if err := keepRunsAsDeeds(ctx, tx, d.Name); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM deployments WHERE name = $1 AND removed`, d.Name); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO deployments (id, name, sealed) VALUES ($1, $2, $3)
			ON CONFLICT (id) DO UPDATE SET sealed = excluded.sealed`, d.ID, d.Name, sealed)
		return err
	})
}

// Deployment returns the deployment of that name.
func (s *Store) Deployment(ctx context.Context, name string) (*Deployment, error) {
	return first(collect(ctx, s, func(rows *sql.Rows) (*Deployment, error) {
		var id string
		var sealed []byte
		if err := rows.Scan(&id, &sealed); err != nil {
			return nil, err
		}
		d, err := unseal[storedDeployment](s.key, sealed)
		if err != nil {
			return nil, err
		}
		return &Deployment{id, name, d.Targets, secret.New(d.PrivateKey), d.AuthorizedKey}, nil
	}, `SELECT id, sealed FROM deployments WHERE name = $1 AND NOT removed`, name))
}

// Names lists the deployments.
func (s *Store) Names(ctx context.Context) ([]string, error) {
	return collect(ctx, s, scanOne[string], `SELECT name FROM deployments WHERE NOT removed ORDER BY name`)
}

// ForgetDeployment erases all of a deployment but its runs and events.
func (s *Store) ForgetDeployment(ctx context.Context, id string) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		for _, statement := range []string{
			`DELETE FROM records WHERE deployment = $1`,
			`DELETE FROM revisions WHERE deployment = $1`,
			`DELETE FROM blobs WHERE deployment = $1`,
			`UPDATE deployments SET removed = TRUE, sealed = NULL WHERE id = $1`,
		} {
			if _, err := tx.ExecContext(ctx, statement, id); err != nil {
				return err
			}
		}
		return nil
	})
}
