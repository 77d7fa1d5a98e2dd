package crash

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/target"
)

const siteName = "site"

// A stage is one home and one world. Every commit and every call passes through it.
type stage struct {
	t        *testing.T
	seed     uint64
	home     string
	database *database
	store    *store.Store
	// assistants holds one for each state of the catalog.
	assistants map[string]*assistant.Assistant

	// reprieved holds the instances that a killed command was removing, and that are now to stay.
	reprieved map[string]bool

	mu    sync.Mutex
	world *world
	// While recording, states gains one whenever the store or the world has changed.
	recording, changed bool
	states             []state
	// writes and calls count those of the present command, to which the fault happens.
	writes, calls int
	// planning counts the calls that came before its run.
	planning  int
	fault     fault
	interrupt context.CancelFunc
}

// A state is what a killed process leaves.
type state struct {
	moment string
	store  contents
	world  *world
}

// A fault is one that Lipari lives through, so no copy can stand for it. It strikes at the write or
// call of that number, and at as many in all as it lasts.
type fault struct {
	kind      string
	at, lasts int
}

// The kinds of fault.
const (
	fullDisk    = "a full disk"
	lostRequest = "a connection cut before the request"
	lostAnswer  = "a connection cut before the answer"
	ctrlC       = "Ctrl-C"
)

func (f fault) strikes(kind string, n int) bool {
	return f.kind == kind && n >= f.at && n-f.at < f.lasts
}

var errCut = errors.New("the connection was cut")

func newStage(t *testing.T, seed uint64) *stage {
	s := &stage{t: t, seed: seed, home: t.TempDir(), world: newWorld(), assistants: map[string]*assistant.Assistant{}}
	var err error
	s.store, err = store.Open(t.Context(), s.home)
	must(t, err)
	t.Cleanup(func() { s.store.Close() })
	s.database = openDatabase(t, s.home)
	committing.Store(storePath(s.home), s.commit)
	t.Cleanup(func() { committing.Delete(storePath(s.home)) })
	return s
}

func (s *stage) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// note keeps the present state if it is a new one. The caller holds the mutex.
func (s *stage) note(moment string) {
	if !s.recording {
		return
	}
	if contents, written := s.database.read(); written || s.changed {
		s.states, s.changed = append(s.states, state{moment, contents, s.world.clone()}), false
	}
}

func (s *stage) now() state {
	contents, _ := s.database.read()
	return state{store: contents, world: s.world.clone()}
}

func (s *stage) restore(to state) {
	s.database.restore(to.store)
	s.world = to.world.clone()
}

// commit sees the state before a write. The state after it is seen before whatever happens next.
func (s *stage) commit() (allowed bool) {
	s.locked(func() {
		s.writes++
		s.note(fmt.Sprint("before write ", s.writes))
		allowed = !s.fault.strikes(fullDisk, s.writes)
	})
	return allowed
}

// ask is a call that changes nothing, so a crash after it is a crash before it.
func (s *stage) ask(ctx context.Context, name string, look func(*world) error) error {
	if look == nil {
		look = func(*world) error { return nil }
	}
	return s.exchange(ctx, name, false, look)
}

// call changes the world in parts, between which time passes.
func (s *stage) call(ctx context.Context, name string, parts ...func(*world) error) error {
	return s.exchange(ctx, name, true, parts...)
}

func (s *stage) exchange(ctx context.Context, name string, changes bool, parts ...func(*world) error) (err error) {
	var n int
	s.locked(func() { s.calls++; n = s.calls })
	if s.fault.strikes(lostRequest, n) {
		return errCut
	}
	for i, part := range parts {
		s.pause(name, i)
		if s.fault.strikes(ctrlC, n) && i == len(parts)-1 {
			s.interrupt()
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.locked(func() {
			s.note("before " + name)
			err = part(s.world)
			if i == len(parts)-1 {
				s.changed = changes
				s.note("after " + name)
			} else if s.draw(name, -1)%3 == 0 {
				s.changed = true
				s.note("during " + name)
			}
		})
		if err != nil {
			return err
		}
	}
	s.pause(name, len(parts))
	if s.fault.strikes(lostAnswer, n) {
		return errCut
	}
	return nil
}

// pause lets the seed decide how concurrent steps overlap. The clock is testing/synctest's.
func (s *stage) pause(name string, part int) {
	time.Sleep(time.Duration(s.draw(name, part)) % (3 * time.Millisecond))
}

// draw is a random number that does not depend on the order in which goroutines ask.
func (s *stage) draw(name string, part int) uint32 {
	hash := fnv.New32a()
	fmt.Fprint(hash, name, part, s.seed)
	return hash.Sum32()
}

func (s *stage) assistant(v *revision) *assistant.Assistant {
	key := fmt.Sprint(v.components)
	if s.assistants[key] == nil {
		catalog := s.t.TempDir()
		for _, c := range v.components {
			for path, text := range c.files() {
				path = filepath.Join(catalog, path)
				must(s.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
			}
		}
		a, err := assistant.Open(s.t.Context(), assistant.Options{Home: s.home, Cache: catalog, Catalogs: []string{catalog}, Targets: []*target.Target{
			{Kind: v.kind, Cloud: v.kind == cloud, Provider: provider{s, v.kind}, Agents: s},
		}})
		must(s.t, err)
		s.t.Cleanup(func() { a.Close() })
		s.assistants[key] = a
	}
	return s.assistants[key]
}

func (s *stage) plan(ctx context.Context, v *revision) (*assistant.Plan, error) {
	a := s.assistant(v)
	d, err := a.ParseDesign("site.yaml", []byte(v.design()))
	if err != nil {
		return nil, err
	}
	return a.Plan(ctx, assistant.Request{Design: d})
}

// command runs "up", or "down" if it is to remove. It returns the plan if it came that far.
func (s *stage) command(v *revision, remove bool, f fault) (*report.Plan, error) {
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	s.locked(func() { s.writes, s.calls, s.fault, s.interrupt = 0, 0, f, cancel })
	defer s.locked(func() { s.fault = fault{} })
	a := s.assistant(v)
	var p *assistant.Plan
	names, err := a.Names(ctx)
	switch {
	case err != nil, remove && len(names) == 0:
		return &report.Plan{}, err
	case remove:
		p, err = a.PlanRemoval(ctx, siteName)
	default:
		p, err = s.plan(ctx, v)
	}
	if err != nil {
		return nil, err
	}
	s.planning = s.calls
	run, err := a.Start(ctx, p, assistant.RunOptions{AllowDataLoss: true})
	if err != nil {
		return p.Report, err
	}
	defer context.AfterFunc(ctx, run.Cancel)()
	return p.Report, run.Wait()
}

// record returns each state that a command goes through.
func (s *stage) record(command func()) []state {
	s.database.read()
	s.recording, s.changed, s.states = true, false, nil
	command()
	s.note("at the end")
	s.recording = false
	return s.states
}
