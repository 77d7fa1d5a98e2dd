package layer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T) Store {
	s := In(filepath.Join(t.TempDir(), "a [cache]"))
	must(t, os.MkdirAll(string(s), 0o755))
	return s
}

// add puts in a layer that a new user holds, and that expires after a time.
func add(t *testing.T, s Store, key string, life time.Duration) (string, User) {
	t.Helper()
	files, user := filepath.Join(t.TempDir(), "upper"), User{Name: "builder-" + NewID(key), Folder: t.TempDir()}
	must(t, errors.Join(os.Mkdir(files, 0o755), os.WriteFile(files+"/program", nil, 0o755)))
	l := Layer{ID: NewID(key), Built: time.Now(), Expires: time.Now().Add(life)}
	must(t, s.Add(l, files, user))
	return l.ID, user
}

func wantLayers(t *testing.T, s Store, want ...string) {
	t.Helper()
	layers, err := s.List()
	must(t, err)
	var got []string
	for _, l := range layers {
		got = append(got, l.ID)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the store has %q, want %q", got, want)
	}
}

func TestAnExpiredLayerServesOnlyItsOwnMachines(t *testing.T) {
	s := newStore(t)
	old, owner := add(t, s, "k", -time.Second)
	newcomer := User{Name: "newcomer", Folder: t.TempDir()}
	if l, found, err := s.Take(t.Context(), "k", newcomer); found || err != nil {
		t.Fatalf("a new machine got %+v, %v", l, err)
	}
	fresh, _ := add(t, s, "k", time.Hour)
	if l, _, err := s.Take(t.Context(), "k", newcomer); l.ID != fresh {
		t.Errorf("a new machine got %+v, %v, want %s", l, err, fresh)
	}
	must(t, errors.Join(s.Prune(t.Context(), true), s.Hold(t.Context(), []string{old}, owner)))
	wantLayers(t, s, old, fresh)

	must(t, errors.Join(s.Release(owner), s.Prune(t.Context(), false)))
	wantLayers(t, s, fresh)
	if err := s.Hold(t.Context(), []string{old}, owner); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("holding a layer that is gone gave %v", err)
	}
}

func TestADeletedHomeHoldsNothing(t *testing.T) {
	s := newStore(t)
	id, user := add(t, s, "k", time.Hour)
	must(t, errors.Join(os.Remove(user.Folder), s.Prune(t.Context(), false)))
	wantLayers(t, s, id)
	must(t, s.Prune(t.Context(), true))
	wantLayers(t, s)
}

func TestWhatACrashLeavesIsNeverUsedAndIsPruned(t *testing.T) {
	s := newStore(t)
	damaged, user := add(t, s, "k", time.Hour)
	must(t, errors.Join(s.Release(user), os.Truncate(s.path(damaged, aboutName), 9), os.MkdirAll(s.path(trashPrefix+"k-half", closedName), 0o700)))
	if l, found, _ := s.Take(t.Context(), "k", user); found {
		t.Errorf("a machine got %+v", l)
	}
	must(t, s.Prune(t.Context(), false))
	if left, _ := os.ReadDir(string(s)); len(left) != 1 {
		t.Errorf("want only the lock left, got %v", left)
	}
}

func TestALayerThatWasTakenSurvivesAPruneAtTheSameMoment(t *testing.T) {
	s, home := newStore(t), t.TempDir()
	for round := range 20 {
		key := fmt.Sprint("k", round)
		id, builder := add(t, s, key, time.Hour)
		must(t, s.Release(builder))
		var pruning sync.WaitGroup
		pruning.Go(func() {
			if err := s.Prune(t.Context(), true); err != nil {
				t.Error(err)
			}
		})
		time.Sleep(time.Duration(round) * 20 * time.Microsecond)
		_, found, err := s.Take(t.Context(), key, User{Name: "m", Folder: home})
		pruning.Wait()
		if _, missing := os.Stat(s.Files(id) + "/program"); err != nil || found != (missing == nil) {
			t.Fatalf("taken: %v, %v; its files: %v", found, err, missing)
		}
	}
}
