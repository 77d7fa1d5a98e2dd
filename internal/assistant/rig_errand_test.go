package assistant

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/target"
)

// An errandRig is a rig whose machines also hold data.
type errandRig struct {
	*rig
	// data is what scripts save and load, by their database or folder. told lists the errands' steps.
	data map[string]string
	told []string
	// urls holds what the scripts around a restore were told of the backup's site.
	urls []string
	// answers holds what machines will tell of a destination, in order.
	answers []any
	// fault, if set, can fail a step after its data has moved.
	fault func(ctx context.Context, title string) error
}

func newErrandRig(t *testing.T) *errandRig {
	r := &errandRig{rig: newRig(t), data: map[string]string{}}
	r.reopen("testdata/errands")
	return r
}

// reopen is a new process, with the same machines.
func (r *errandRig) reopen(catalogs ...string) {
	r.t.Helper()
	r.must(r.Close())
	var err error
	r.Assistant, err = openForTest(r.t, Options{
		Home: r.home, Cache: r.t.TempDir(), Catalogs: catalogs, Targets: []*target.Target{{Kind: "local", Provider: r.rig, Agents: r}},
	})
	r.must(err)
}

func (r *errandRig) Connect(_ context.Context, _ target.Credentials, m *inventory.Machine, _ func(string)) (target.Session, error) {
	return errandSession{&rigSession{r.rig, m.Name}, r}, nil
}

type errandSession struct {
	*rigSession
	errands *errandRig
}

func (s errandSession) Perform(ctx context.Context, job target.Job, onLine func(agent.Line)) (agent.Result, error) {
	if r := s.errands; job.Title == "read the backups" {
		answer := r.answers[0]
		r.answers = r.answers[1:]
		return agent.Result{}, json.NewEncoder(job.Task.Transfer.To).Encode(answer)
	}
	if verb, _, _ := strings.Cut(job.Title, " "); slices.Contains([]string{"save", "load", "pause", "resume"}, verb) && len(job.Task.Actions) > 0 {
		if err := s.errands.move(ctx, job); err != nil {
			return agent.Result{Error: err.Error()}, ctx.Err()
		}
	}
	return s.rigSession.Perform(ctx, job, onLine)
}

func (r *errandRig) move(ctx context.Context, job target.Job) (err error) {
	r.told = append(r.told, job.Title)
	for _, action := range job.Task.Actions {
		if action.Run == nil {
			continue
		}
		switch place := cmp.Or(action.Run.Env["DATABASE"], action.Run.Env["FOLDER"]); action.Run.Stream {
		case agent.StreamOut:
			_, err = io.WriteString(job.Task.Transfer.To, r.data[place])
		case agent.StreamIn:
			var content []byte
			content, err = io.ReadAll(job.Task.Transfer.From)
			r.data[place] = string(content)
		default:
			r.urls = append(r.urls, action.Run.Env[backupURLVariable])
		}
	}
	if err == nil && r.fault != nil {
		err = r.fault(ctx, job.Title)
	}
	return err
}

func (r *errandRig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *errandRig) wantError(err error, text string) {
	r.t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		r.t.Fatalf("the error is %v, want one with %q", err, text)
	}
}

// run starts a plan, if there is one, and waits for it.
func (r *errandRig) run(p *Plan, err error) error {
	if r.told = nil; err != nil {
		return err
	}
	return r.try(p)
}

func (r *errandRig) backUp() report.Backup {
	r.t.Helper()
	p, err := r.PlanBackup(r.t.Context(), BackupRequest{Deployment: "site"})
	r.must(r.run(p, err))
	return *p.Report.Backup
}

func (r *errandRig) restore(source BackupSource) error {
	return r.run(r.PlanRestore(r.t.Context(), RestoreRequest{Deployment: "site", BackupSource: source}))
}

func (r *errandRig) wantTold(titles ...string) {
	r.t.Helper()
	if got, want := strings.Join(r.told, "\n"), strings.Join(titles, "\n"); got != want {
		r.t.Fatalf("the machines were told:\n%s\nwant:\n%s", got, want)
	}
}

func (r *errandRig) failAt(text string) {
	r.fault = func(_ context.Context, title string) error {
		if strings.Contains(title, text) {
			return errors.New("no space left")
		}
		return nil
	}
}

func (r *errandRig) read(path string) []byte {
	r.t.Helper()
	content, err := os.ReadFile(path)
	r.must(err)
	return content
}
