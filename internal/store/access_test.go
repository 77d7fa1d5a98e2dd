package store

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
)

// OnServer is set under "make test-team". It returns a function that opens one new store on PostgreSQL.
var OnServer func(*testing.T) func() *Store

// twoControllers opens one new store twice.
func twoControllers(t *testing.T) (one, other *Store) {
	if OnServer != nil {
		open := OnServer(t)
		return open(), open()
	}
	home := t.TempDir()
	return open(t, home), open(t, home)
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func wantDeeds(t *testing.T, s *Store, deployment string, limit int, want ...string) {
	t.Helper()
	deeds, err := s.Deeds(t.Context(), deployment, limit)
	wantError(t, err, nil)
	var got []string
	for _, d := range deeds {
		got = append(got, fmt.Sprintf("%s %s %s", d.Actor, d.Kind, d.Subject))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the history of %q is %q, want %q", deployment, got, want)
	}
}

func TestATokenHasItsNameUntilItIsDeleted(t *testing.T) {
	s, other := twoControllers(t)
	ctx, token := t.Context(), report.Token{Name: "ci", Role: report.Viewer, Created: time.UnixMilli(1 << 41)}
	deed := func(kind report.DeedKind) Deed { return Deed{Time: time.Now(), Actor: "me", Kind: kind, Subject: "ci"} }
	wantError(t, s.AddToken(ctx, token, "first", deed(report.CreatedToken)), nil)
	wantError(t, other.AddToken(ctx, token, "second", deed(report.CreatedToken)), ErrTaken)
	if found, err := other.Token(ctx, "first"); found != token {
		t.Errorf("found %+v, %v", found, err)
	}
	wantError(t, other.DeleteToken(ctx, "ci", deed(report.RevokedToken)), nil)
	wantError(t, s.DeleteToken(ctx, "ci", deed(report.RevokedToken)), ErrNotFound)
	wantDeeds(t, s, "", 10, "me revoked-token ci", "me created-token ci")

	for range 2 { // as after a lost connection
		wantError(t, s.AddToken(ctx, token, "second", deed(report.CreatedToken)), nil)
	}
	_, err := s.Token(ctx, "first")
	wantError(t, err, ErrNotFound)
	if all, err := other.Tokens(ctx); !slices.Equal(all, []report.Token{token}) {
		t.Errorf("the tokens are %+v, %v", all, err)
	}
}

func TestATicketIsSpentOnceAndOnlyAsItsKindAndInItsTime(t *testing.T) {
	s, other := twoControllers(t)
	ctx, fresh, stale := t.Context(), Ticket{"link", "fresh"}, Ticket{"link", "stale"}
	wantError(t, PutTicket(ctx, s, fresh, "entry", time.Now().Add(time.Hour)), nil)
	wantError(t, PutTicket(ctx, s, stale, "entry", time.Now().Add(-time.Second)), nil)
	for _, invalid := range []Ticket{stale, {"session", "fresh"}} {
		_, err := ReadTicket[string](ctx, other, invalid)
		wantError(t, err, ErrNotFound)
		wantError(t, other.SpendTicket(ctx, invalid), ErrNotFound)
	}
	if grant, err := ReadTicket[string](ctx, other, fresh); err != nil || *grant != "entry" {
		t.Fatalf("it grants %v, %v", grant, err)
	}
	var spent atomic.Int32
	var racers sync.WaitGroup
	for _, racer := range slices.Repeat([]*Store{s, other}, 4) {
		racers.Go(func() {
			if racer.SpendTicket(ctx, fresh) == nil {
				spent.Add(1)
			}
		})
	}
	racers.Wait()
	if spent.Load() != 1 {
		t.Errorf("it was spent %d times", spent.Load())
	}
}

func TestAChangeToADraftThatIsOvertakenLosesNothingAndRevivesNothing(t *testing.T) {
	s, other := twoControllers(t)
	ctx := t.Context()
	wantError(t, s.PutDraft(ctx, &Draft{ID: "d", Answers: map[string]string{}}), nil)
	overtake := sync.OnceValue(func() error {
		_, err := other.ChangeDraft(ctx, "d", func(d *Draft) error { d.Answers["theirs"] = "1"; return nil })
		return err
	})
	_, err := s.ChangeDraft(ctx, "d", func(d *Draft) error { d.Answers["ours"] = "2"; return overtake() })
	wantError(t, err, nil)
	if d, err := other.Draft(ctx, "d"); err != nil || len(d.Answers) != 2 {
		t.Errorf("the draft is %+v, %v", d, err)
	}
	_, err = s.ChangeDraft(ctx, "d", func(*Draft) error { return other.DeleteDraft(ctx, "d") })
	wantError(t, err, ErrNotFound)
}

func TestTheHistoryHasRunsAmongItsDeedsAndOutlastsTheirDeployment(t *testing.T) {
	s, other := twoControllers(t)
	ctx, d := t.Context(), &Deployment{ID: "id", Name: "site"}
	wantError(t, s.AddDeed(ctx, Deed{Time: time.Now().Add(time.Hour), Actor: "c", Kind: report.RevealedSecret, Deployment: "else", Subject: "x"}), nil)
	wantError(t, s.AddDeed(ctx, Deed{Time: time.Now().Add(-time.Hour), Actor: "a", Kind: report.OpenedShell, Deployment: "site", Subject: "m1"}), nil)
	wantError(t, s.PutDeployment(ctx, d), nil)
	_, err := s.BeginRun(ctx, Beginning{Deployment: d, Revision: 1, Plan: &report.Plan{Removal: true}, Actor: "b"})
	wantError(t, err, nil)
	wantError(t, s.ForgetDeployment(ctx, d.ID), nil)
	wantDeeds(t, other, "", 2, "c revealed-secret x", "b started-run removal")
	wantDeeds(t, other, "site", 10, "b started-run removal", "a opened-shell m1")

	wantError(t, s.PutDeployment(ctx, &Deployment{ID: "new", Name: "site"}), nil)
	wantDeeds(t, other, "site", 10, "b started-run removal", "a opened-shell m1")
}
