package assistant

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/provider/hosts"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/teamtest"
)

func TestACopiedHomeTakesItsRecordsOfHostsAlong(t *testing.T) {
	database, home, ctx := teamtest.Database(t), t.TempDir(), t.Context()
	settings := design.Target{Kind: hostsKind}
	record := hosts.Record{Deployment: "abc", Name: "m1", SSH: "web1", Address: "192.0.2.1"}
	alone, err := Open(t.Context(), Options{Home: home, Cache: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer alone.Close()
	s, err := alone.store(ctx)
	if err == nil {
		err = errors.Join(s.PutDeployment(ctx, &store.Deployment{ID: "abc", Name: "site", Targets: []store.Target{{Target: settings}}}),
			alone.hostFiles(settings).Put(ctx, record))
	}
	if err == nil {
		_, err = alone.CopyHome(ctx, teamtest.Connect(t, database))
	}
	if err != nil {
		t.Fatal(err)
	}
	teams.Store(home, &restlessTeam{database: database})
	shared, err := openForTest(t, Options{Home: home, Cache: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer shared.Close()
	notes := hostNotes{shared, settings.ID()}
	if got, err := notes.Records(ctx, "abc"); !slices.Equal(got, []hosts.Record{record}) {
		t.Fatalf("got %v, %v", got, err)
	}
	_, statement, _ := strings.Cut(notes.ByHand(record), "have the database ")
	if _, err := teamtest.Connect(t, database).DB.Exec(statement); err != nil {
		t.Fatal(err)
	}
	if got, err := notes.Records(ctx, "abc"); len(got) > 0 || err != nil {
		t.Errorf("after %q there are %v, %v", statement, got, err)
	}
}

func TestACopyOfAHomeTellsARunFromALockThatCannotBeTaken(t *testing.T) {
	onlyAlone(t)
	r := newRig(t)
	r.up(smallSite)
	copyHome := func() error {
		unreached, err := sql.Open("sqlite", ":memory:")
		if err == nil {
			_, err = r.CopyHome(t.Context(), store.Server{DB: unreached})
		}
		return err
	}
	unlock, err := r.opened.Lock(t.Context(), "site")
	if err != nil {
		t.Fatal(err)
	}
	if err := copyHome(); !errors.As(err, new(*Busy)) {
		t.Errorf("beside a run: %v", err)
	}
	unlock()
	if err := os.RemoveAll(filepath.Join(r.home, store.LockFolder)); err != nil {
		t.Fatal(err)
	}
	if err := copyHome(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("without the folder of locks: %v", err)
	}
}
