package store_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/teamtest"
)

// An opener opens one store again and again, as several processes would.
type opener func() *store.Store

func nobodyHolds(context.Context, string) (bool, error) { return false, nil }

func onFile(t *testing.T, home string) opener {
	return func() *store.Store {
		s := must(store.Open(t.Context(), home))(t)
		t.Cleanup(func() { s.Close() })
		return s
	}
}

func onServer(t *testing.T, home, database string) opener {
	return func() *store.Store {
		return must(store.OpenShared(t.Context(), home, teamtest.Connect(t, database), nobodyHolds))(t)
	}
}

func init() {
	if teamtest.Running() {
		store.OnServer = func(t *testing.T) func() *store.Store { return onServer(t, t.TempDir(), teamtest.Database(t)) }
	}
}

// onBoth runs a test on SQLite and on PostgreSQL.
func onBoth(t *testing.T, test func(*testing.T, opener)) {
	t.Run("sqlite", func(t *testing.T) { test(t, onFile(t, t.TempDir())) })
	t.Run("postgres", func(t *testing.T) { test(t, onServer(t, t.TempDir(), teamtest.Database(t))) })
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func notFound[T any](_ T, err error) bool { return errors.Is(err, store.ErrNotFound) }

func deploy(t *testing.T, s *store.Store, name string) *store.Deployment {
	d := &store.Deployment{ID: "id-" + name, Name: name, PrivateKey: secret.New("private")}
	check(t, s.PutDeployment(t.Context(), d))
	return d
}

func begin(t *testing.T, s *store.Store, d *store.Deployment, ticket string) *store.Journal {
	return must(s.BeginRun(t.Context(), store.Beginning{
		Deployment: d, Revision: 1, Plan: &report.Plan{Name: d.Name}, Actor: "Zoë", Ticket: ticket, Script: []byte("script"),
	}))(t)
}

// apply stores a revision with one file, and a run that applied it.
func apply(t *testing.T, s *store.Store, d *store.Deployment, text string) {
	values := filler.NewValues([]filler.Value{{Name: "db.password", Text: secret.New(text), Secret: true, Origin: filler.FromAnswer}})
	number := must(s.AddRevision(t.Context(), d.ID, &store.Revision{Design: text, Values: values}, map[string][]byte{"db/file": []byte(text)}))(t)
	j := must(s.BeginRun(t.Context(), store.Beginning{Deployment: d, Revision: number, Plan: &report.Plan{}}))(t)
	j.Put(&inventory.Machine{Name: "m1", Offer: text})
	j.Post(report.Event{Kind: report.RunEnded, State: report.RunDone})
	check(t, j.Flush())
}

func TestDeploymentsAreFoundByNameAndListedInTheOrderOfTheirBytes(t *testing.T) {
	onBoth(t, func(t *testing.T, open opener) {
		s := open()
		for _, name := range []string{"ab", "a-c", "a1"} {
			deploy(t, s, name)
		}
		other := open()
		same(t, must(other.Names(t.Context()))(t), []string{"a-c", "a1", "ab"})
		same(t, must(other.Deployment(t.Context(), "ab"))(t).PrivateKey.Reveal(), "private")
		for _, name := range []string{"AB", "a%", "ab\x00", "\xff", "' OR ''='"} {
			if d, err := other.Deployment(t.Context(), name); !notFound(d, err) {
				t.Errorf("%q gave %v, %v", name, d, err)
			}
		}
	})
}

func TestARemovedDeploymentKeepsOnlyItsRunsUntilItsNameIsUsedAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, open opener) {
		s, ctx := open(), t.Context()
		d := deploy(t, s, "site")
		apply(t, s, d, "one")
		check(t, s.ForgetDeployment(ctx, d.ID))
		if !notFound(s.Deployment(ctx, "site")) || !notFound(s.Revision(ctx, d.ID)) || !notFound(s.Blob(ctx, d.ID, store.HashFile([]byte("one")))) {
			t.Error("some of it is left")
		}
		same(t, len(must(s.Inventory(ctx, d.ID))(t).Machines), 0)
		same(t, len(must(s.Runs(ctx, "site"))(t)), 1)
		check(t, s.PutDeployment(ctx, &store.Deployment{ID: "new", Name: "site"}))
		same(t, len(must(s.Runs(ctx, "site"))(t)), 0)
	})
}

func TestRevisionsAreNumberedAndOnlyRecentOnesKeepTheirFiles(t *testing.T) {
	onBoth(t, func(t *testing.T, open opener) {
		s, ctx := open(), t.Context()
		d := deploy(t, s, "site")
		for i := 1; i <= 22; i++ {
			apply(t, s, d, fmt.Sprint(i))
		}
		apply(t, s, d, "22")
		check(t, s.ForgetOldFiles(ctx, d.ID))
		history := must(s.History(ctx, d.ID))(t)
		same(t, []int{len(history), history[0].Number, must(s.AppliedRevision(ctx, d.ID))(t).Number}, []int{20, 22, 22})
		same(t, must(s.ComponentFiles(ctx, d.ID, must(s.NumberedRevision(ctx, d.ID, 3))(t)))(t), map[string][]byte{"db/file": []byte("3")})
		if !notFound(s.Blob(ctx, d.ID, store.HashFile([]byte("2")))) {
			t.Error("an old file is left")
		}
	})
}

func TestEventsComeBackInOrderWhileManyRunsWrite(t *testing.T) {
	onBoth(t, func(t *testing.T, open opener) {
		stores, reader := []*store.Store{open(), open()}, open()
		var work sync.WaitGroup
		for i := range 12 {
			j := begin(t, stores[i%2], deploy(t, stores[i%2], fmt.Sprint("site", i)), "")
			work.Go(func() {
				for step := 1; step <= 20; step++ {
					j.Post(report.Event{Kind: report.StepOutput, Step: step, Text: "a\x00b"})
					if err := j.Flush(); err != nil {
						t.Error(err)
					}
				}
			})
			work.Go(func() {
				for next, seq := 0, int64(0); next <= 20 && !t.Failed(); {
					events, err := reader.Events(t.Context(), j.Run(), seq, 7)
					for _, e := range events {
						if seq, next = e.Seq, next+1; e.Step != next-1 || e.Step > 0 && e.Text != "a\x00b" {
							t.Errorf("event %d is %+v", next, e)
						}
					}
					if err != nil {
						t.Error(err)
					}
				}
			})
		}
		work.Wait()
	})
}

func TestRecordsAreWrittenAndRemovedWithTheirEvents(t *testing.T) {
	onBoth(t, func(t *testing.T, open opener) {
		s := open()
		d := deploy(t, s, "site")
		j := begin(t, s, d, "")
		j.Put(&inventory.Machine{Name: "m1"}, &inventory.Machine{Name: "m2"}, &inventory.Instance{Name: "db-1"})
		check(t, j.Flush())
		j.Put(&inventory.Machine{Name: "m1", Address: "192.0.2.1"})
		j.Delete(&inventory.Machine{Name: "m2"})
		check(t, j.Flush())
		inv := must(open().Inventory(t.Context(), d.ID))(t)
		same(t, inv.Machines, map[string]*inventory.Machine{"m1": {Name: "m1", Address: "192.0.2.1"}})
		same(t, len(inv.Instances), 1)
		run := must(s.LastRun(t.Context(), "site"))(t)
		same(t, []string{run.State, run.Who}, []string{report.RunInterrupted, "Zoë"})
	})
}

func TestOnlyTheLatestTurnAtARunCanWrite(t *testing.T) {
	onBoth(t, func(t *testing.T, open opener) {
		s, ctx := open(), t.Context()
		d := deploy(t, s, "site")
		id := begin(t, s, d, "ticket").Run()
		first, second := must(s.TakeRun(ctx, "ticket"))(t), must(open().TakeRun(ctx, "ticket"))(t)
		same(t, string(second.Script), "script")
		first.Journal.Put(&inventory.Machine{Name: "late"})
		if err := first.Journal.Flush(); !errors.Is(err, store.ErrTakenOver) {
			t.Errorf("the first turn wrote: %v", err)
		}
		if _, err := first.Journal.Fenced().AddRevision(ctx, d.ID, &store.Revision{Design: "late"}, nil); !errors.Is(err, store.ErrTakenOver) {
			t.Errorf("the first turn added a revision: %v", err)
		}
		same(t, must(second.Journal.Fenced().AddRevision(ctx, d.ID, &store.Revision{Design: "timely"}, nil))(t), 1)
		check(t, s.RequestStop(ctx, id))
		_, firsts, _ := first.Journal.Standing(ctx)
		stop, seconds, _ := second.Journal.Standing(ctx)
		same(t, []bool{firsts, seconds, stop}, []bool{false, true, true})

		back := must(s.BeginRollback(ctx, second.Journal, report.Event{Kind: report.RunEnded, State: report.RunFailed},
			store.Beginning{Deployment: d, Plan: &report.Plan{}, Ticket: "ticket", Script: []byte("back")}))(t)
		same(t, must(s.LastEvent(ctx, id))(t).Rollback, back.Run())
		third := must(s.TakeRun(ctx, "ticket"))(t)
		third.Journal.Post(report.Event{Kind: report.RunEnded, State: report.RunDone})
		check(t, third.Journal.Flush())
		if string(third.Script) != "back" || !notFound(s.TakeRun(ctx, "ticket")) || len(must(s.Inventory(ctx, d.ID))(t).Machines) > 0 {
			t.Errorf("the third turn was %+v", third)
		}
	})
}

func TestDraftsAndNotesAreSharedAndRemoved(t *testing.T) {
	onBoth(t, func(t *testing.T, open opener) {
		s, other, ctx := open(), open(), t.Context()
		check(t, s.PutDraft(ctx, &store.Draft{ID: "d", Answers: map[string]string{"name": "site"}}))
		same(t, must(other.Drafts(ctx))(t)[0].Answers, map[string]string{"name": "site"})
		for _, name := range []string{"a/2", "a/1", "a-b/1", "b"} {
			check(t, s.PutNote(ctx, name, []byte("old")))
			check(t, s.PutNote(ctx, name, []byte(name)))
		}
		same(t, must(other.Notes(ctx, "a/"))(t), [][]byte{[]byte("a/1"), []byte("a/2")})
		same(t, string(must(other.Note(ctx, "b"))(t)), "b")
		check(t, errors.Join(other.DeleteDraft(ctx, "d"), other.PutNote(ctx, "b", nil)))
		if !notFound(s.Draft(ctx, "d")) || !notFound(s.Note(ctx, "b")) {
			t.Error("one is left")
		}
	})
}

func TestProcessesThatStartAtOnceAgreeOnOneKey(t *testing.T) {
	onBoth(t, func(t *testing.T, open opener) {
		var starting sync.WaitGroup
		for i := range 4 {
			starting.Go(func() { deploy(t, open(), fmt.Sprint("site", i)) })
		}
		starting.Wait()
		s := open()
		names := must(s.Names(t.Context()))(t)
		if len(names) != 4 || slices.ContainsFunc(names, func(name string) bool { return must(s.Deployment(t.Context(), name))(t) == nil }) {
			t.Errorf("got %s", strings.Join(names, ", "))
		}
	})
}
