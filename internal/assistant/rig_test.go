package assistant

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/provider/simulated"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/target"
)

// A rig is an assistant whose machines remember what they were told, and can be made to misbehave.
type rig struct {
	// measures holds what each reading gives, by its name.
	measures map[string]agent.Measure
	*Assistant
	*simulated.Simulation
	t    *testing.T
	home string

	mu sync.Mutex
	// trace holds "MACHINE: WHAT" for each script that ran.
	trace   []string
	results map[string]agent.Result
	files   map[string]string
	stopped map[string]bool
	sick    map[string]bool
	// cancelled holds the keys of the tasks that were told to stop.
	cancelled []string
	// outputs overrides the "7" of every output, by machine.
	outputs map[string]string
	// before, if set, can fail a script. cut, if set, can break the connection after a task ran.
	before func(ctx context.Context, what string) error
	cut    func(title string) bool
}

func newRig(t *testing.T) *rig {
	r := &rig{
		t: t, home: filepath.Join(t.TempDir(), "a home?"), results: map[string]agent.Result{}, files: map[string]string{},
		stopped: map[string]bool{}, sick: map[string]bool{}, outputs: map[string]string{},
	}
	r.Simulation = simulated.New(simulated.Options{Folder: t.TempDir(), Offers: local.Offers()})
	var err error
	r.Assistant, err = openForTest(t, Options{
		Home: r.home, Cache: t.TempDir(), Catalogs: []string{"testdata/catalog"}, FrontEnd: "test",
		Targets: []*target.Target{{Kind: "local", Provider: r, Agents: r, Volumes: r}},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}

func (r *rig) Boot(ctx context.Context, order launcher.Order, waiting func(string)) (launcher.Machine, error) {
	r.mu.Lock()
	delete(r.stopped, order.Name)
	r.mu.Unlock()
	return r.Simulation.Boot(ctx, order, waiting)
}

func (r *rig) List(ctx context.Context, deployment string) ([]launcher.Machine, error) {
	machines, err := r.Simulation.List(ctx, deployment)
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range machines {
		machines[i].Running = !r.stopped[machines[i].Name]
	}
	return machines, err
}

func (r *rig) Connect(_ context.Context, _ target.Credentials, m *inventory.Machine, _ func(string)) (target.Session, error) {
	return &rigSession{r, m.Name}, nil
}

type rigSession struct {
	*rig
	machine string
}

func (s *rigSession) Perform(ctx context.Context, job target.Job, onLine func(agent.Line)) (agent.Result, error) {
	s.mu.Lock()
	result, repeated := s.results[job.Task.Key]
	s.mu.Unlock()
	if !repeated {
		result = s.run(ctx, job, onLine)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.results[job.Task.Key] = result
	if s.cut != nil && s.cut(job.Title) {
		return agent.Result{}, errors.New("the connection broke")
	}
	return result, ctx.Err()
}

func (s *rigSession) run(ctx context.Context, job target.Job, onLine func(agent.Line)) agent.Result {
	for _, action := range job.Task.Actions {
		if action.Run != nil {
			// A careless script, which prints all that it was given.
			for name, value := range action.Run.Env {
				onLine(agent.Line{Text: name + "=" + value})
			}
			if s.before != nil {
				if err := s.before(ctx, action.Run.Env["WHAT"]); err != nil {
					return agent.Result{Error: err.Error()}
				}
			}
		}
		s.record(action)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// A machine's own duty mends no service.
	if len(job.Task.Checks) > 0 && !strings.HasPrefix(job.Title, "set up ") {
		delete(s.sick, s.machine)
	}
	result := agent.Result{Outputs: map[string]string{}}
	for _, name := range job.Outputs {
		result.Outputs[name] = "7"
		if name == "token" {
			result.Outputs[name] = "made-on-the-machine"
		} else if value, set := s.outputs[s.machine]; set {
			result.Outputs[name] = value
		}
	}
	return result
}

func (s *rigSession) record(action agent.Action) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f := action.File; f != nil && f.Absent {
		delete(s.files, s.machine+f.Path)
	} else if f != nil {
		sum := sha256.Sum256(f.Content)
		s.files[s.machine+f.Path] = hex.EncodeToString(sum[:])
		if f.Blob != "" {
			s.files[s.machine+f.Path] = f.Blob
		}
	}
	if action.Run != nil {
		s.trace = append(s.trace, s.machine+": "+action.Run.Env["WHAT"])
	}
}

func (s *rigSession) Survey(_ context.Context, survey agent.Survey) (agent.Findings, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	findings := agent.Findings{Faults: make([]string, len(survey.Checks))}
	for i := range findings.Faults {
		if s.sick[s.machine] {
			findings.Faults[i] = "it is not active"
		}
	}
	for _, reading := range survey.Readings {
		findings.Measures = append(findings.Measures, s.measures[reading.Name])
	}
	for _, path := range survey.Files {
		findings.Hashes = append(findings.Hashes, s.files[s.machine+path])
	}
	return findings, nil
}

func (s *rigSession) Cancel(_ context.Context, key string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancelled = append(s.cancelled, key)
	return nil
}

func (*rigSession) Close() error { return nil }

func parse(t testing.TB, body string) *design.Design {
	t.Helper()
	d, err := design.Parse("site.yaml", []byte(body))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func (r *rig) plan(body string) *Plan {
	r.t.Helper()
	p, err := r.Plan(r.t.Context(), Request{Design: parse(r.t, body), Local: true})
	if err != nil {
		r.t.Fatal(err)
	}
	return p
}

// try runs a plan, with a fresh trace.
func (r *rig) try(p *Plan) error {
	r.trace = nil
	run, err := r.Start(r.t.Context(), p, RunOptions{AllowDataLoss: true})
	if err != nil {
		return err
	}
	return run.Wait()
}

// up deploys a design, and checks that nothing is left to do.
func (r *rig) up(body string) *report.Plan {
	r.t.Helper()
	p := r.plan(body)
	if err := r.try(p); err != nil {
		r.t.Fatal(err)
	}
	if again := r.plan(body).Report.Steps; len(again) > 0 {
		r.t.Fatalf("a second plan has %d steps, the first %q (%s)", len(again), again[0].Title, again[0].Reason)
	}
	r.wantState(report.Ready)
	return p.Report
}

func (r *rig) wantState(state string) *report.Status {
	r.t.Helper()
	status, err := r.Status(r.t.Context(), "site")
	if err != nil {
		r.t.Fatal(err)
	}
	if status.State != state {
		r.t.Fatalf("the state is %s, want %s: %q", status.State, state, status.Problems)
	}
	return status
}

// wantOrder checks that entries of the trace end with these texts, in this order.
func (r *rig) wantOrder(endings ...string) {
	r.t.Helper()
	rest := r.trace
	for _, ending := range endings {
		at := slices.IndexFunc(rest, func(entry string) bool { return strings.HasSuffix(entry, ending) })
		if at < 0 {
			r.t.Fatalf("want %q in this order, and %q is not there:\n%s", endings, ending, strings.Join(r.trace, "\n"))
		}
		rest = rest[at+1:]
	}
}

func (r *rig) wantCount(text string, want int) {
	r.t.Helper()
	if got := strings.Count(strings.Join(r.trace, "\n"), text); got != want {
		r.t.Fatalf("%q ran %d times, want %d:\n%s", text, got, want, strings.Join(r.trace, "\n"))
	}
}

func machineOf(p *report.Plan, instance string) string {
	for _, m := range p.Machines {
		if slices.ContainsFunc(m.Instances, func(i report.Instance) bool { return i.Name == instance }) {
			return m.Name
		}
	}
	return ""
}
