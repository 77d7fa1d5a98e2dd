package assistant

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/target"
)

const (
	manualSite    = "services: {app: {}}"
	automaticSite = manualSite + "\nrepair: automatic"
)

// A ward is a rig under watch, with a clock that the test moves and a network that it can cut.
type ward struct {
	*rig
	watcher *watcher
	ahead   time.Duration
	// machine is that of app-1, and cutOff one whose agent does not answer.
	machine, cutOff string
	offline         atomic.Bool
	alerts          []report.Alert
}

func newWard(t *testing.T, body string) *ward {
	w := &ward{rig: newRig(t)}
	w.machine = machineOf(w.up(body), "app-1")
	w.options.Targets[0].Provider, w.options.Targets[0].Agents = w, w
	w.restart()
	t.Cleanup(func() { w.watcher.close() })
	return w
}

func (w *ward) restart() {
	if w.watcher != nil {
		w.watcher.close()
	}
	w.watcher = w.newWatcher(WatchOptions{
		Alerted: func(alert report.Alert) { w.alerts = append(w.alerts, alert) }, Failed: func(err error) { w.t.Log(err) },
	})
	w.watcher.now = func() time.Time { return time.Now().Add(w.ahead) }
}

func (w *ward) List(ctx context.Context, deployment string) ([]launcher.Machine, error) {
	if w.offline.Load() {
		return nil, errors.New("no route to the cloud")
	}
	return w.rig.List(ctx, deployment)
}

func (w *ward) Connect(ctx context.Context, c target.Credentials, m *inventory.Machine, waiting func(string)) (target.Session, error) {
	if m.Name == w.cutOff {
		return nil, errors.New("connection timed out")
	}
	return w.rig.Connect(ctx, c, m, waiting)
}

func (w *ward) round() {
	w.t.Helper()
	if err := w.watcher.round(w.t.Context()); err != nil {
		w.t.Fatal(err)
	}
	w.watcher.checking.Wait()
}

// checks makes rounds, lets each repair end, and compares the kinds of the alerts that they raise.
func (w *ward) checks(n int, want string) {
	w.t.Helper()
	w.alerts = nil
	for range n {
		w.round()
		w.events()
	}
	var kinds []string
	for _, alert := range w.alerts {
		kinds = append(kinds, string(alert.Kind))
	}
	if got := strings.Join(kinds, " "); got != want {
		w.t.Fatalf("the alerts are %+v, want %q", w.alerts, want)
	}
}

func (w *ward) wantRepairs(want int) {
	w.t.Helper()
	runs, err := w.Runs(w.t.Context(), "site")
	got := 0
	for _, run := range runs {
		if run.Who == "automatic repair" && run.FrontEnd == "serve" {
			got++
		}
	}
	if err != nil || got != want {
		w.t.Fatalf("there were %d automatic repairs, want %d: %+v, %v", got, want, runs, err)
	}
}

func (w *ward) wantReason(text string) {
	w.t.Helper()
	if got := w.alerts[len(w.alerts)-1].Outlook; !strings.Contains(got, text) {
		w.t.Fatalf("the alert says %q, want %q", got, text)
	}
}

func (w *ward) destroy(machine string) {
	w.t.Helper()
	d, err := w.load(w.t.Context(), "site")
	if err = errors.Join(err, w.Destroy(w.t.Context(), d.stored.ID, machine)); err != nil {
		w.t.Fatal(err)
	}
}

// block starts a run, and returns once that is in its first script. It ends only when it is cancelled.
func (w *ward) block(start func()) report.Run {
	reached := make(chan struct{}, 1)
	w.before = func(ctx context.Context, _ string) error {
		reached <- struct{}{}
		<-ctx.Done()
		return ctx.Err()
	}
	start()
	<-reached
	d, _ := w.load(w.t.Context(), "site")
	return d.lastRun
}

func (w *ward) cancel(run report.Run) {
	w.t.Helper()
	if err := w.Cancel(w.t.Context(), run.ID); err != nil {
		w.t.Fatal(err)
	}
	w.events()
	w.before = nil
}

func TestAFaultAndItsRecoveryAreEachToldOnceEvenAcrossARestart(t *testing.T) {
	w := newWard(t, manualSite)
	w.checks(2, "")
	w.sick[w.machine] = true
	w.checks(5, "unhealthy")
	if alert := w.alerts[0]; !strings.Contains(alert.Text, "app-1 has a fault") || !strings.Contains(alert.Problems[0], "it is not active") {
		t.Errorf("the alert is %+v", alert)
	}
	w.restart()
	w.checks(5, "")
	w.wantRepairs(0)
	if all, err := w.Alerts(t.Context()); err != nil || len(all) != 1 || !all[0].Open {
		t.Errorf("got %+v, %v, want one open alert", all, err)
	}
	w.up(manualSite)
	w.restart()
	w.checks(5, "recovered")
	if all, err := w.Alerts(t.Context()); err != nil || len(all) != 2 || all[0].Open || all[1].Open {
		t.Errorf("got %+v, %v, want two closed alerts", all, err)
	}
}

func TestAPassingFaultIsNotRepaired(t *testing.T) {
	w := newWard(t, automaticSite)
	for range 3 {
		w.sick[w.machine] = true
		w.checks(1, "")
		w.sick[w.machine] = false
		w.checks(1, "")
	}
	w.sick[w.machine] = true
	w.checks(2, "unhealthy")
	w.sick[w.machine] = false
	w.checks(2, "recovered")
	w.wantRepairs(0)
}

func TestALastingFaultIsRepairedUnderTheSameRevision(t *testing.T) {
	w := newWard(t, automaticSite)
	w.sick[w.machine] = true
	w.checks(5, "unhealthy recovered")
	w.wantRepairs(1)
	if d, _ := w.load(t.Context(), "site"); d.revision.Number != 1 || w.alerts[1].Run != d.lastRun.ID {
		t.Errorf("the revision is %d, and the recovery %+v", d.revision.Number, w.alerts[1])
	}
}

func TestALostReplicaIsReplacedUnasked(t *testing.T) {
	w := newWard(t, ringSite(1, 3)+"\nrepair: automatic")
	w.destroy(machineOf(w.plan(ringSite(1, 3)).Report, "ring-3"))
	w.checks(5, "unhealthy recovered")
	w.wantRepairs(1)
}

func TestARepairReadsNeitherANewerCatalogNorAnEditedValue(t *testing.T) {
	t.Setenv("GREETING", "hej")
	w := newWard(t, "services: {app: {set: {greeting: {env: GREETING}}}}\nrepair: automatic")
	written := w.files[w.machine+"/etc/app.conf"]
	t.Setenv("GREETING", "ciao")
	newer := t.TempDir()
	err := errors.Join(os.CopyFS(newer, os.DirFS("testdata/catalog")), os.WriteFile(filepath.Join(newer, "app/app.conf"), []byte("newer"), 0o600))
	other, openErr := openForTest(t, Options{Home: w.home, Cache: t.TempDir(), Catalogs: []string{newer}})
	if err = errors.Join(err, openErr); err != nil {
		t.Fatal(err)
	}
	w.catalog = other.catalog
	w.files[w.machine+"/etc/app.conf"] = "edited"
	w.checks(5, "unhealthy recovered")
	if w.files[w.machine+"/etc/app.conf"] != written {
		t.Error("the repair wrote another file than the deployment had")
	}
}

func TestRepairsBackOffAndGiveUpUntilAPersonHasRun(t *testing.T) {
	w := newWard(t, automaticSite)
	w.sick[w.machine], w.before = true, func(context.Context, string) error { return errors.New("no") }
	w.checks(8, "unhealthy")
	w.wantRepairs(1)
	w.ahead = 2 * time.Minute
	w.checks(8, "")
	w.wantRepairs(2)
	w.restart()
	w.ahead = 15 * time.Minute
	w.checks(8, "gave-up")
	w.wantReason("3 attempts")
	w.ahead = 24 * time.Hour
	w.checks(4, "")
	w.wantRepairs(3)

	w.before = nil
	w.up(automaticSite)
	w.checks(2, "recovered")
	w.sick[w.machine] = true
	w.checks(5, "unhealthy recovered")
}

func TestAServiceThatKeepsDyingIsNotRepairedForEver(t *testing.T) {
	w := newWard(t, automaticSite)
	for range 3 {
		w.sick[w.machine], w.ahead = true, w.ahead+11*time.Minute
		w.checks(5, "unhealthy recovered")
	}
	w.sick[w.machine] = true
	w.checks(5, "unhealthy gave-up")
	w.sick[w.machine], w.ahead = false, w.ahead+calm
	w.checks(2, "recovered")
	w.sick[w.machine] = true
	w.checks(5, "unhealthy recovered")
}

func TestNothingIsRepairedWhileAMachineOrTheTargetIsOutOfReach(t *testing.T) {
	w := newWard(t, ringSite(1, 3)+"\nrepair: automatic")
	w.sick[w.machine] = true
	w.offline.Store(true)
	w.checks(5, "out-of-reach")
	w.offline.Store(false)
	if w.cutOff = "m1"; w.machine == "m1" {
		w.cutOff = "m2"
	}
	w.checks(5, "unhealthy")
	w.wantReason("cannot reach " + w.cutOff)
	w.cutOff = ""
	w.checks(2, "")
	w.wantRepairs(0)
	w.checks(3, "recovered")
}

func TestARepairThatWouldLoseDataIsLeftToAPerson(t *testing.T) {
	w := newWard(t, automaticSite)
	w.destroy(machineOf(w.plan(automaticSite).Report, "db-1"))
	w.checks(6, "unhealthy gave-up")
	w.wantReason("lose data")
	w.wantRepairs(0)
}

func TestAPersonsRunIsNeitherReportedOnNorCarriedOn(t *testing.T) {
	w := newWard(t, automaticSite)
	w.sick[w.machine] = true
	run := w.block(func() {
		if _, err := w.Start(t.Context(), w.plan(automaticSite), RunOptions{}); err != nil {
			t.Fatal(err)
		}
	})
	for range 5 {
		w.round()
	}
	if len(w.alerts) > 0 {
		t.Errorf("during a run: %+v", w.alerts)
	}
	w.cancel(run)
	w.checks(6, "unhealthy")
	w.wantReason("until someone finishes that run")
	w.wantRepairs(0)
}

func TestARepairThatWasCancelledIsNotTriedAgain(t *testing.T) {
	w := newWard(t, automaticSite)
	w.sick[w.machine] = true
	w.checks(2, "unhealthy")
	w.cancel(w.block(w.round))
	w.ahead = time.Hour
	w.checks(5, "gave-up")
	w.wantRepairs(1)
}

func TestASecondWatcherStandsByUntilTheFirstHasGone(t *testing.T) {
	onlyAlone(t)
	w := newWard(t, manualSite)
	w.round()
	first := w.watcher
	w.watcher = nil
	w.restart()
	w.sick[w.machine] = true
	w.checks(3, "")
	first.close()
	w.checks(3, "unhealthy")
}

func TestAlertsGoOutThoughTheyCannotBeStored(t *testing.T) {
	onlyAlone(t)
	w := newWard(t, manualSite)
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: filepath.Join(w.home, "lipari.db")}).String())
	if err == nil {
		defer db.Close()
		_, err = db.Exec(`CREATE TRIGGER refuse BEFORE INSERT ON notes BEGIN SELECT RAISE(FAIL, 'no room'); END`)
	}
	if err != nil {
		t.Fatal(err)
	}
	w.sick[w.machine] = true
	w.checks(5, "unhealthy")
	if all, err := w.Alerts(t.Context()); err != nil || len(all) != 1 {
		t.Errorf("got %+v, %v", all, err)
	}
}
