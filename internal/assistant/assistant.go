// Package assistant is what every front end calls. It leads a design through the stages, from the
// first question to the last step, and answers for the deployments of one home.
package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/target"
)

// Options say where an assistant keeps things.
type Options struct {
	// Home holds the state, and Cache what can be fetched again. They default to $LIPARI_HOME and
	// $LIPARI_CACHE, and then to the XDG folders.
	Home, Cache string
	// Catalogs are folders of components, or git URLs pinned to a commit, that extend the built-in ones.
	Catalogs []string
	// FrontEnd goes into the history, such as "terminal".
	FrontEnd string
	// Targets stand in for the built-in ones of the same kind.
	Targets []*target.Target
	// Team, if set, has the state and the runs. The assistant closes it.
	Team *Team
}

// An Assistant is safe for concurrent use.
type Assistant struct {
	options Options
	catalog *knowledgebase.Catalog

	mu        sync.Mutex
	opened    *store.Store
	running   map[*Run]bool
	targets   map[string]cachedTarget
	diagnosed atomic.Pointer[diagnoses]
	logbook   logbook
	observing atomic.Pointer[Observer]
	// team is set with opened, if the options have one.
	team *teamwork
}

// Open loads the catalog; the context bounds its fetching. Nothing is created on disk until there is
// something to store.
func Open(ctx context.Context, options Options) (*Assistant, error) {
	var err error
	if options.Home, err = folder(options.Home, "LIPARI_HOME", "XDG_STATE_HOME", ".local/state"); err != nil {
		return nil, err
	}
	if options.Cache, err = folder(options.Cache, "LIPARI_CACHE", "XDG_CACHE_HOME", ".cache"); err != nil {
		return nil, err
	}
	folders, err := options.catalogFolders(ctx)
	if err != nil {
		return nil, err
	}
	catalog, err := knowledgebase.Load(folders...)
	if err != nil {
		return nil, err
	}
	return &Assistant{options: options, catalog: catalog, running: map[*Run]bool{}, targets: map[string]cachedTarget{}}, nil
}

func folder(given, own, xdg, fallback string) (string, error) {
	if path := cmp.Or(given, os.Getenv(own)); path != "" {
		return filepath.Abs(path)
	}
	if base := os.Getenv(xdg); filepath.IsAbs(base) {
		return filepath.Join(base, "lipari"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot choose a folder: %w; set %s", err, own)
	}
	return filepath.Join(home, fallback, "lipari"), nil
}

// Close cancels the runs that this assistant started and that are still going, or in a team hands
// them over, and closes the store.
func (a *Assistant) Close() error {
	a.stopRuns()
	a.mu.Lock()
	opened, team := a.opened, a.team
	a.mu.Unlock()
	if team != nil {
		team.handOver()
	}
	if shared := a.options.Team; shared != nil {
		shared.Scheduler.Close()
		return shared.Database.DB.Close()
	}
	if opened == nil {
		return nil
	}
	return opened.Close()
}

// Catalog returns the knowledge base.
func (a *Assistant) Catalog() *knowledgebase.Catalog { return a.catalog }

// store opens the home, creating it if need be.
func (a *Assistant) store(ctx context.Context) (*store.Store, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	var err error
	switch {
	case a.opened != nil:
	case a.options.Team != nil:
		a.opened, a.team, err = a.openTeam(ctx)
	default:
		a.opened, err = store.Open(ctx, a.options.Home)
	}
	return a.opened, err
}

// read asks the store, without creating a home: in one that does not exist, nothing is found.
func read[T any](ctx context.Context, a *Assistant, query func(*store.Store) (T, error)) (T, error) {
	var none T
	if a.options.Team == nil && !store.Exists(a.options.Home) {
		return none, store.ErrNotFound
	}
	s, err := a.store(ctx)
	if err != nil {
		return none, err
	}
	return query(s)
}

// orNothing treats what was not found as empty.
func orNothing[T any](value T, err error) (T, error) {
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	return value, err
}

// Home is the folder that holds the state.
func (a *Assistant) Home() string { return a.options.Home }
