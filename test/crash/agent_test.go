package crash

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/target"
)

// running is the value of a unit's mark.
const running = "running"

var errNoMachine = errors.New("the machine is not running")

func (s *stage) Enrol(ctx context.Context, _ target.Credentials, m *inventory.Machine, _ *launcher.Order) error {
	return s.ask(ctx, "enrol "+m.Name, nil)
}

func (s *stage) Revoke(ctx context.Context, _ target.Credentials, machine string) error {
	return s.ask(ctx, "revoke "+machine, nil)
}

func (*stage) ProgramHash(name, _ string) (string, error) { return name, nil }

func (s *stage) Connect(ctx context.Context, c target.Credentials, record *inventory.Machine, _ func(string)) (target.Session, error) {
	connection := session{s, c.Deployment + "/" + record.Name, record.Name}
	err := s.ask(ctx, "connect "+record.Name, connection.on(func(_ *world, m *machine) error {
		if m.HostKey != record.HostKey && m.HostKey != record.NextHostKey {
			return errors.New("the host key is not the pinned one")
		}
		return nil
	}))
	if err != nil {
		return nil, err
	}
	return connection, nil
}

type session struct {
	*stage
	key, name string
}

func (s session) on(do func(*world, *machine) error) func(*world) error {
	return func(w *world) error {
		if m := w.machines[s.key]; m != nil && m.Running {
			return do(w, m)
		}
		return errNoMachine
	}
}

// A progress is how far a task has come.
type progress struct {
	target.Job
	done    int
	outputs map[string]string
	err     error
}

// Perform has a moment at which the task is half done. Like a real one, such a task runs on without
// its controller, and the machine's next task waits for it.
func (s session) Perform(ctx context.Context, job target.Job, _ func(agent.Line)) (result agent.Result, err error) {
	key := job.Task.Key
	err = s.call(ctx, "perform "+job.Title, s.on(func(w *world, m *machine) error {
		w.finish(m)
		if known, repeated := m.journal[key]; !repeated {
			m.busy = &progress{Job: job, outputs: map[string]string{}}
			w.advance(m, len(job.Task.Actions)/2)
		} else if known.title != "" && subject(known.title) != subject(job.Title) {
			w.wrong("%q was sent with the key of %q", job.Title, known.title)
		}
		return nil
	}), s.on(func(w *world, m *machine) error {
		w.finish(m)
		result = m.journal[key].result
		return nil
	}))
	return result, err
}

// subject is the service that a step's title names, which stays the same when another step resumes its task.
func subject(title string) byte { return strings.Fields(title)[1][0] }

func (s session) Cancel(ctx context.Context, key string) error {
	return s.call(ctx, "cancel on "+s.name, s.on(func(w *world, m *machine) error {
		if m.busy != nil && m.busy.Task.Key == key {
			m.busy.err = errors.New("the task was cancelled")
			w.finish(m)
		} else if _, known := m.journal[key]; !known {
			m.journal[key] = entry{result: agent.Result{Error: "the task was cancelled before it began"}}
		}
		return nil
	}))
}

func (s session) Survey(ctx context.Context, survey agent.Survey) (findings agent.Findings, err error) {
	err = s.ask(ctx, "survey "+s.name, s.on(func(_ *world, m *machine) error {
		for _, check := range survey.Checks {
			findings.Faults = append(findings.Faults, m.fault(check))
		}
		for _, path := range survey.Files {
			hash := ""
			if content, exists := m.marks[path]; exists {
				hash = fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
			}
			findings.Hashes = append(findings.Hashes, hash)
		}
		return nil
	}))
	return findings, err
}

func (session) Close() error { return nil }

func (m *machine) fault(check agent.Check) string {
	switch {
	case check.Run == nil && m.marks[check.Unit] != running:
		return check.Unit + " is not running"
	case check.Run == nil:
	case check.Run.Env["DO"] == "live" && !m.members[check.Run.Env["MARK"]].live:
		return "it is not in the cluster"
	case check.Run.Env["DO"] == "has" && m.marks[check.Run.Env["MARK"]] == "":
		return "there is no " + check.Run.Env["MARK"]
	}
	return ""
}

func (w *world) advance(m *machine, to int) {
	for p := m.busy; p.done < to && p.err == nil; p.done++ {
		p.err = w.act(m, p.Task.Actions[p.done])
	}
}

// finish lets a machine's task, if it has one, run to its end.
func (w *world) finish(m *machine) {
	p := m.busy
	if p == nil {
		return
	}
	w.advance(m, len(p.Task.Actions))
	for _, check := range p.Task.Checks {
		if fault := m.fault(check); fault != "" && p.err == nil {
			p.err = errors.New(fault)
		}
	}
	result := agent.Result{Outputs: p.outputs}
	if p.err != nil {
		result = agent.Result{Error: p.err.Error()}
	}
	m.journal[p.Task.Key], m.busy = entry{p.Title, result}, nil
}

func (w *world) act(m *machine, a agent.Action) error {
	switch {
	case a.File != nil && a.File.Absent:
		delete(m.marks, a.File.Path)
	case a.File != nil:
		m.marks[a.File.Path] = string(a.File.Content)
	case a.Service != nil && a.Service.State == agent.Stopped:
		delete(m.marks, a.Service.Unit)
	case a.Service != nil:
		m.marks[a.Service.Unit] = running
	case a.Run != nil && a.Run.Env["PLANTED"] != "":
		w.changeHostKey(m, a.Run.Env["PLANTED"])
	case a.Run != nil:
		return w.run(m, a.Run.Env["DO"], a.Run.Env["MARK"], a.Run.Env["VALUE"])
	}
	return nil
}

// changeHostKey stands for two scripts: one makes a key and tells it, and the other starts to use it.
func (w *world) changeHostKey(m *machine, planted string) {
	switch {
	case len(m.busy.Outputs) == 0:
		if m.nextKey != "" {
			m.HostKey, m.nextKey = m.nextKey, ""
		}
	case !strings.Contains(m.HostKey, planted):
		m.busy.outputs["key"] = m.HostKey
	default:
		if m.nextKey == "" {
			m.nextKey = w.fresh("ssh-ed25519 key%d")
		}
		m.busy.outputs["key"] = m.nextKey
	}
}

func (w *world) run(m *machine, do, mark, value string) error {
	switch do {
	case "seal":
		if old := m.marks[mark]; old != "" && old != value {
			w.wrong("the %s on %s was lost, and another was generated", mark, m.Name)
		}
		m.marks[mark] = value
	case "put":
		m.marks[mark] = value
	case "use":
		m.marks[mark] = value
		m.forgetDrains(mark)
	case "try":
		if value == badLabel {
			return errors.New("the service refuses its settings")
		}
	case "drop":
		delete(m.marks, mark)
		m.forgetDrains(mark)
		// A provider that goes takes its grants with it, and is not asked to revoke each.
		if instance, first := strings.CutPrefix(mark, "key "); first {
			maps.DeleteFunc(m.marks, func(other, _ string) bool { return strings.HasPrefix(other, "grant "+instance+" ") })
		}
	case "invent":
		if m.marks[mark] == "" {
			m.marks[mark] = w.fresh("token-%d-made-here")
		}
		m.busy.outputs["token"] = m.marks[mark]
	case "rank":
		m.busy.outputs["rank"] = fmt.Sprint(m.members[mark].writes)
		m.members[mark] = member{writes: m.members[mark].writes}
	case "quit":
		delete(m.members, mark)
	case "join":
		return w.join(m, mark, value == "true")
	}
	return nil
}

// forgetDrains drops those of the providers that a requirer's mark no longer lists.
func (m *machine) forgetDrains(mark string) {
	if link, use := strings.CutPrefix(mark, "use "); use {
		maps.DeleteFunc(m.marks, func(other, _ string) bool {
			address, drained := strings.CutPrefix(other, "drained "+link+" ")
			return drained && !strings.Contains(m.marks[mark], address+" ")
		})
	}
}

// join makes a machine a live member of a cluster, which a founder starts if it is not one already.
func (w *world) join(m *machine, group string, founder bool) error {
	own := m.members[group]
	if own.live {
		return nil
	}
	for _, other := range w.machines {
		switch peer := other.members[group]; {
		case founder && peer.live:
			w.wrong("%s founded %s, which was running on %s", m.Name, group, other.Name)
		case founder && peer.writes > own.writes:
			w.wrong("%s founded %s, of which %s had more", m.Name, group, other.Name)
		case peer.live:
			m.members[group] = peer
			return nil
		}
	}
	if !founder {
		return errors.New("there is no cluster to join")
	}
	m.members[group] = member{true, own.writes}
	return nil
}
