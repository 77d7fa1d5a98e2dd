package offsite

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/retention"
)

// A bench is a machine with the real restic, and a repository in a folder.
type bench struct {
	*machine
	*Schedule
	t      *testing.T
	folder string
	ahead  time.Duration
}

func newBench(t *testing.T) *bench {
	if _, err := exec.LookPath("restic"); err != nil || testing.Short() {
		t.Skip("needs restic, which takes a while to open a repository")
	}
	b := &bench{t: t, folder: t.TempDir()}
	b.machine = &machine{
		stateFolder: b.path("state"), cacheFolder: b.path("cache"), runFolder: b.folder, log: io.Discard,
		now: func() time.Time { return time.Now().Add(b.ahead) },
	}
	b.Schedule = &Schedule{
		Source: Source{Repository{To: b.path("repository"), Password: `it's "$8" é`}, "site", "one"},
		Every:  time.Hour, Keep: retention.Policy{Last: 1}, Reports: true, Secrets: []string{"hunter2"},
	}
	b.must(b.prepare(t.Context(), b.Schedule))
	return b
}

func (b *bench) path(name string) string { return filepath.Join(b.folder, name) }

func (b *bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) saves(scripts ...string) {
	b.Parts = nil
	for i, text := range scripts {
		b.Parts = append(b.Parts, Part{Label: Label{Name: "site." + string(rune('a'+i))}, Script: &agent.Script{Name: "save.sh", Text: text}})
	}
}

func ask[T any](b *bench, e Errand) (answer T) {
	b.t.Helper()
	var out bytes.Buffer
	b.out, e.Source = &out, b.Source
	b.must(b.errand(b.t.Context(), &e))
	b.must(json.Unmarshal(out.Bytes(), &answer))
	return answer
}

func (b *bench) wantReading(status int, text string) {
	b.t.Helper()
	if line, got := b.reading(b.readState(), b.now()); got != status || !strings.Contains(line, text) {
		b.t.Errorf("the reading is %d %q, want %d and %q", got, line, status, text)
	}
}

func TestOnlyWholeDataIsKeptOrLoaded(t *testing.T) {
	b := newBench(t)
	b.saves("echo half; echo cannot log in with hunter2 >&2; exit 3", "true")
	if err := b.tick(t.Context(), b.Schedule); err == nil {
		t.Fatal("a dump that failed was taken for good")
	}
	b.wantReading(warning, "cannot log in with")
	if snapshots, _ := os.ReadDir(b.path("repository/snapshots")); len(snapshots) > 0 || strings.Contains(b.readState().Failure, "hunter2") {
		t.Errorf("it left %d snapshots, and the message %q", len(snapshots), b.readState().Failure)
	}

	b.saves("echo whole", "true")
	b.ahead = time.Minute
	b.must(b.tick(t.Context(), b.Schedule))
	b.wantReading(fine, "the last good one is")
	parts := ask[Contents](b, Errand{Describe: b.readState().Good.Receipt}).Parts
	loaded := b.path("loaded")
	load := &Loading{Part: parts[0], Script: agent.Script{Text: `data=$(cat) && echo "$data" >"$TO"`, Env: map[string]string{"TO": loaded}}}
	load.Part.SHA256 = parts[1].SHA256
	if err := b.errand(t.Context(), &Errand{Source: b.Source, Load: load}); !says(err, "does not match its checksum") {
		t.Errorf("loading damaged data gives %v", err)
	}
	if _, err := os.Stat(loaded); err == nil {
		t.Error("the script saw the end of damaged data")
	}
	load.Part = parts[0]
	b.must(b.errand(t.Context(), &Errand{Source: b.Source, Load: load}))
	if data, _ := os.ReadFile(loaded); string(data) != "whole\n" || parts[1].Size != 0 {
		t.Errorf("it loaded %q, of the parts %v", data, parts)
	}
}

func TestUpkeepSparesOthersAndFindsDamage(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("runs restic some forty times; set LIPARI_TEST_FULL=1")
	}
	b := newBench(t)
	b.saves("head -c 100000 /dev/urandom")
	other := b.Source
	other.Origin = "two"
	foreign := NewID("site", time.Now().Add(-1000*time.Hour))
	b.must(b.errand(t.Context(), &Errand{Source: other, Save: &Saving{ID: foreign, Reason: Scheduled, Parts: b.Parts, First: true, Last: true}}))
	b.saves("date +%N")
	b.must(b.tick(t.Context(), b.Schedule))

	b.leaveDeadLock()
	b.ahead = 30 * time.Hour
	b.must(b.tick(t.Context(), b.Schedule))
	b.wantReading(trouble, "overdue") // receipts carry the real time
	all := ask[[]*Backup](b, Errand{List: true})
	if st := b.readState(); len(all) != 2 || all[0].ID != st.Good.ID || all[1].ID != foreign || st.Neglect != "" || time.Until(st.Pruned) < time.Hour {
		t.Errorf("%d backups are left, and the state is %+v", len(all), st)
	}

	packs, _ := filepath.Glob(b.path("repository/data/*/*"))
	for _, pack := range packs {
		if info, err := os.Stat(pack); err == nil && info.Size() > 100000 {
			b.must(os.Remove(pack))
		}
	}
	b.ahead = 400 * time.Hour
	b.must(b.tick(t.Context(), b.Schedule))
	b.wantReading(trouble, "the repository is damaged")
}

func TestDamageIsReportedUntilItIsMended(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("runs restic some twenty times; set LIPARI_TEST_FULL=1")
	}
	b := newBench(t)
	b.saves("head -c 100000 /dev/urandom")
	b.must(b.tick(t.Context(), b.Schedule))
	packs, _ := filepath.Glob(b.path("repository/data/*/*"))
	var pack string
	var whole []byte
	for _, path := range packs {
		if data, _ := os.ReadFile(path); len(data) > len(whole) {
			pack, whole = path, data
		}
	}
	b.must(os.Chmod(pack, 0o600))
	b.must(os.WriteFile(pack, append([]byte{^whole[0]}, whole[1:]...), 0o600))

	// restic shares the packs out by the first byte of their names.
	first, err := strconv.ParseInt(filepath.Base(pack)[:2], 16, 64)
	b.must(err)
	const week = 7 * 24 * time.Hour
	for b.now().Unix()/int64(week/time.Second)%checkRounds != first%checkRounds {
		b.ahead += week
	}
	b.must(b.exclusively(t.Context(), b.Source, false, func(j *job) error { return j.check(t.Context()) }))
	b.wantReading(trouble, "the repository is damaged")

	b.Parts[0].Script = nil // from now on another machine takes the backups
	b.ahead += week
	b.must(b.tick(t.Context(), b.Schedule))
	b.wantReading(trouble, "the repository is damaged")
	b.must(os.WriteFile(pack, whole, 0o600))
	b.ahead += week
	b.must(b.tick(t.Context(), b.Schedule))
	if left := b.readState().Damage; left != "" {
		t.Errorf("after it was mended, the damage is %q", left)
	}
}

// leaveDeadLock kills a job as a power cut would.
func (b *bench) leaveDeadLock() {
	r, err := b.open(b.Repository)
	b.must(err)
	p := r.program(context.Background(), "backup", "--stdin")
	_, err = p.StdinPipe()
	b.must(err)
	b.must(p.Start())
	for locks := []string(nil); len(locks) == 0; time.Sleep(50 * time.Millisecond) {
		locks, _ = filepath.Glob(b.path("repository/locks/" + strings.Repeat("?", 64)))
	}
	b.must(p.Process.Kill())
	_ = p.Wait()
	j := &job{machine: b.machine, state: b.readState()}
	j.state.Working = true
	b.must(j.remember())
}

func TestAMachineRunsOneJobAtATime(t *testing.T) {
	m := &machine{stateFolder: t.TempDir(), runFolder: t.TempDir()}
	err := m.exclusively(t.Context(), Source{}, false, func(*job) error {
		return m.exclusively(t.Context(), Source{}, false, func(*job) error { return nil })
	})
	if !says(err, errBusy.Error()) {
		t.Errorf("a second job gives %v", err)
	}
}

func TestHostKeysAreTakenFromAnyUsualLine(t *testing.T) {
	const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"
	for _, text := range []string{key, key + " root@vault\n", "# vault:22 SSH-2.0\n[vault]:23,10.0.0.1 " + key, "|1|c2FsdA==|aGFzaA== " + key} {
		if got, err := TidyHostKeys(text); got != key {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
	if _, err := TidyHostKeys("SHA256:abc"); !says(err, "a fingerprint is not enough") {
		t.Errorf("a fingerprint gives %v", err)
	}
}
