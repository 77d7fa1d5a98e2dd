package store_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/teamtest"
)

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %q", err, text)
	}
}

func TestAControllerWithoutTheTeamsKeyIsToldToCopyIt(t *testing.T) {
	database, other := teamtest.Database(t), t.TempDir()
	onServer(t, t.TempDir(), database)()
	_, err := store.OpenShared(t.Context(), other, teamtest.Connect(t, database), nobodyHolds)
	wantError(t, err, "copy key.txt")
	if _, err := os.Stat(filepath.Join(other, store.KeyFile)); err == nil {
		t.Error("a new key was made")
	}
}

func TestReadsAndWritesWaitForAServerThatRestarts(t *testing.T) {
	s := onServer(t, t.TempDir(), teamtest.Database(t))()
	j := begin(t, s, deploy(t, s, "site"), "")
	results := make(chan error, 2)
	teamtest.CrashPostgres(t, func() {
		j.Post(report.Event{Kind: report.StepDone})
		go func() { results <- j.Flush() }()
		go func() {
			_, err := s.Deployment(t.Context(), "site")
			results <- err
		}()
		brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		if _, err := s.Names(brief); err == nil {
			t.Error("a server that is down answered")
		}
	})
	check(t, <-results)
	check(t, <-results)
	same(t, len(must(s.Events(t.Context(), j.Run(), 0, 10))(t)), 2)
}

func TestARunIsLeftThoughTheServerDoesNotAnswer(t *testing.T) {
	database, ctx := teamtest.Database(t), t.Context()
	s := onServer(t, t.TempDir(), database)()
	j := begin(t, s, deploy(t, s, "site"), "ticket")
	obstacle := must(teamtest.Connect(t, database).DB.BeginTx(ctx, nil))(t)
	must(obstacle.ExecContext(ctx, `SELECT FROM runs FOR UPDATE`))(t)
	j.Post(report.Event{Kind: report.StepDone})
	j.Leave()
	check(t, obstacle.Rollback())
	wantError(t, j.Flush(), store.ErrTakenOver.Error())
	same(t, len(must(s.Events(ctx, j.Run(), 0, 10))(t)), 1)
}

// loseCommits relays connections to a server, and breaks one instead of passing on the answer to a
// commit, as many times as it is told.
func loseCommits(t *testing.T, server string, losses *atomic.Int32) (address string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { listener.Close() })
	relay := func(client net.Conn) {
		defer client.Close()
		far, err := net.Dial("tcp", server)
		if err != nil {
			return
		}
		go func() {
			defer far.Close()
			_, _ = io.Copy(far, client)
		}()
		for buffer := make([]byte, 1<<16); ; {
			n, err := far.Read(buffer)
			if err != nil || bytes.Contains(buffer[:n], []byte("COMMIT\x00")) && losses.Add(-1) >= 0 {
				return
			}
			_, _ = client.Write(buffer[:n])
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return listener.Addr().String()
}

func TestACommitWhoseAnswerIsLostIsNotMadeTwice(t *testing.T) {
	var losses atomic.Int32
	database := must(url.Parse(teamtest.Database(t)))(t)
	database.Host = loseCommits(t, database.Host, &losses)
	s := onServer(t, t.TempDir(), database.String())()
	d := deploy(t, s, "site")
	losses.Store(2)
	j := begin(t, s, d, "")
	same(t, losses.Swap(1), -1)
	j.Post(report.Event{Kind: report.StepDone})
	check(t, j.Flush())
	same(t, len(must(s.Runs(t.Context(), "site"))(t)), 1)
	same(t, len(must(s.Events(t.Context(), j.Run(), 0, 10))(t)), 2)
}

func TestAHomeIsCopiedWholeAndOnce(t *testing.T) {
	home, database, ctx := t.TempDir(), teamtest.Database(t), t.Context()
	from := onFile(t, home)()
	d := deploy(t, from, "site")
	apply(t, from, d, "one")
	gone := deploy(t, from, "gone")
	last := begin(t, from, gone, "").Run()
	check(t, from.ForgetDeployment(ctx, gone.ID))
	check(t, from.PutDeployment(ctx, &store.Deployment{ID: "again", Name: "gone"})) // which deletes the newest run
	check(t, from.PutDraft(ctx, &store.Draft{ID: "d"}))
	runs := must(from.Runs(ctx, "site"))(t)
	events := must(from.Events(ctx, runs[0].ID, 0, 10))(t)

	used := teamtest.Database(t)
	onServer(t, t.TempDir(), used)()
	_, err := from.CopyTo(ctx, teamtest.Connect(t, used))
	wantError(t, err, "create an empty one")
	must(from.CopyTo(ctx, teamtest.Connect(t, database)))(t)

	to := onServer(t, home, database)()
	same(t, must(to.Runs(ctx, "site"))(t), runs)
	same(t, must(to.Events(ctx, runs[0].ID, 0, 10))(t), events)
	same(t, must(to.Inventory(ctx, d.ID))(t).Machines["m1"].Offer, "one")
	same(t, must(to.ComponentFiles(ctx, d.ID, must(to.Revision(ctx, d.ID))(t)))(t), map[string][]byte{"db/file": []byte("one")})
	same(t, must(to.Draft(ctx, "d"))(t).ID, "d")
	same(t, begin(t, to, d, "").Run(), last+1)

	wantError(t, from.DeleteDraft(ctx, "d"), "it was copied to")
	_, err = store.Open(ctx, home)
	wantError(t, err, "give --database")
}
