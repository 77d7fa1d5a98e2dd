package crash

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/lipari-deploy/lipari/internal/report"
)

// TestEveryCrashIsMadeGood names each story after its seed, so -run 'Good/^17$' tells it again.
func TestEveryCrashIsMadeGood(t *testing.T) {
	stories := 36
	if testing.Short() {
		stories = 3
	} else if os.Getenv("LIPARI_TEST_FULL") != "" {
		stories = 1000
	}
	tell(t, 0, stories, false)
}

// In story 141, a run is killed just before it destroys a machine that had a public port.
func TestMachineThatIsSparedKeepsNoOpenPort(t *testing.T) {
	if testing.Short() {
		t.Skip("tells a whole story")
	}
	tell(t, 141, 1, false)
}

// TestEveryFaultIsMadeGood leaves nothing to chance, in fewer stories.
func TestEveryFaultIsMadeGood(t *testing.T) {
	if testing.Short() {
		t.Skip("repeats a command for each of its writes and calls")
	}
	stories := 2
	if os.Getenv("LIPARI_TEST_FULL") != "" {
		stories = 10
	}
	tell(t, 1000, stories, true)
}

func tell(t *testing.T, first, stories int, exhaustive bool) {
	counts := &tally{counts: map[string]int{}}
	// The heap is small and short-lived.
	percent := debug.SetGCPercent(800)
	t.Cleanup(func() {
		debug.SetGCPercent(percent)
		t.Log(counts)
	})
	for seed := uint64(first); seed < uint64(first+stories); seed++ {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				r := rand.New(rand.NewPCG(seed, 0))
				(&teller{stage: newStage(t, seed), random: r, story: randomStory(r), tally: counts, exhaustive: exhaustive}).tell()
			})
		})
	}
}

type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (c *tally) add(what string, n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[what] += n
}

func (c *tally) String() string {
	var b strings.Builder
	for _, what := range sortedKeys(c.counts) {
		fmt.Fprintf(&b, "\n%8d %s", c.counts[what], what)
	}
	return b.String()
}

// A teller plays a story, and every way in which each of its chapters can be cut short.
type teller struct {
	*stage
	random     *rand.Rand
	story      []chapter
	tally      *tally
	exhaustive bool

	// chapter is the one being told, and whole its plan. current is the last revision so far.
	chapter  chapter
	whole    *report.Plan
	current  *revision
	previous *revision
	// unreachable is set while a fault has kept a plan from seeing a machine.
	unreachable bool
}

func (s *teller) tell() {
	s.tally.add("stories", 1)
	for _, s.chapter = range s.story {
		if s.previous = s.current; s.chapter.revision != nil {
			s.current = s.chapter.revision
		}
		if s.chapter.damage != nil {
			s.chapter.damage(s.world, s.random)
		}
		start := s.now()
		var err error
		states := s.record(func() { s.whole, err = s.play(fault{}) })
		writes, calls := s.writes, s.calls
		if s.chapter.mistake == nil || !strings.Contains(fmt.Sprint(err), "the previous values are back") {
			s.require("with no crash", s.whole, err)
		}
		s.require("with no crash", s.whole, s.verify(s.current, s.removing(), nil))
		s.tally.add("commands", 1)
		s.tally.add("writes", writes)
		s.tally.add("calls", calls)
		end := s.now()
		for _, crashed := range states {
			s.recoverFrom(crashed)
		}
		for _, f := range s.faults(writes, calls) {
			s.endure(start, f)
		}
		s.restore(end)
	}
}

func (s *teller) play(f fault) (*report.Plan, error) {
	return s.command(cmp.Or(s.chapter.mistake, s.current), s.removing(), f)
}

func (s *teller) removing() bool { return s.chapter.revision == nil }

func (s *teller) sometimes(in int) bool { return s.exhaustive || chance(s.random, in) }

// recoverFrom repeats the command that was killed. Some of the time it also changes its mind.
func (s *teller) recoverFrom(crashed state) {
	how := "killed " + crashed.moment
	s.restore(crashed)
	s.tally.add("kills, then the same command", 1)
	if !chance(s.random, 16) {
		s.repeat(how)
	} else if again := s.record(func() { s.repeat(how) }); len(again) > 0 {
		second := again[s.random.IntN(len(again))]
		s.restore(second)
		s.tally.add("second kills, then the same command", 1)
		s.repeat(how + ", and again " + second.moment)
	}
	if s.sometimes(8) {
		s.restore(crashed)
		s.tally.add("kills, then down after up or up after down", 1)
		s.finish(how+", then the opposite", s.current, !s.removing())
	}
	if s.previous != nil && s.previous != s.current && s.sometimes(3) {
		s.restore(crashed)
		s.tally.add("kills, then up with the design before", 1)
		s.reprieved = map[string]bool{}
		for _, step := range s.whole.Steps {
			s.reprieved[step.Instance] = s.reprieved[step.Instance] || step.Do == "delete"
		}
		s.finish(how+", then the design before", s.previous, false)
		s.reprieved = nil
	}
}

// repeat must need no consent that the whole command did not, and end no dearer.
func (s *teller) repeat(how string) {
	p := s.finish(how, s.current, s.removing())
	if len(p.DataLoss) > 0 && len(s.whole.DataLoss) == 0 || p.Cost > s.whole.Cost {
		s.require(how, p, fmt.Errorf("it now loses %q and costs %v; the whole command lost %q and cost %v", p.DataLoss, p.Cost, s.whole.DataLoss, s.whole.Cost))
	}
}

func (s *teller) finish(how string, v *revision, remove bool) *report.Plan {
	p, err := s.command(v, remove, fault{})
	s.require(how, p, err)
	placed := p
	if s.sometimes(4) {
		placed = nil
	}
	s.require(how, p, s.verify(v, remove, placed))
	return p
}

func (s *teller) verify(v *revision, removed bool, placed *report.Plan) error {
	// A host that cannot be reached is handed back as it is.
	var dirty error
	if s.chapter.title != powerCut && !s.unreachable {
		dirty = s.hostsAreClean()
	}
	if removed {
		return errors.Join(s.isGone(v), dirty)
	}
	return errors.Join(s.matches(v, placed), dirty)
}

func (s *teller) faults(writes, calls int) []fault {
	var all []fault
	for _, kind := range []string{fullDisk, lostRequest, lostAnswer, ctrlC} {
		points := calls
		if kind == fullDisk {
			points = writes
		}
		chosen := 1 + s.random.IntN(points)
		for at := 1; at <= points; at++ {
			if s.exhaustive || at == chosen {
				all = append(all, fault{kind, at, []int{1, 3, math.MaxInt}[s.random.IntN(3)]})
			}
		}
	}
	return all
}

// endure runs the chapter under a fault. It may fail, but not claim more than it did.
func (s *teller) endure(start state, f fault) {
	how := fmt.Sprintf("%s at %d, lasting %d", f.kind, f.at, f.lasts)
	s.restore(start)
	s.tally.add("faults: "+f.kind, 1)
	p, err := s.play(f)
	s.unreachable = (f.kind == lostRequest || f.kind == lostAnswer) && f.at <= s.planning
	defer func() { s.unreachable = false }()
	if err == nil {
		s.require(how+", which it outlived", p, s.verify(s.current, s.removing(), p))
	}
	s.repeat(how)
}

func (s *teller) require(how string, p *report.Plan, err error) {
	if err == nil {
		return
	}
	var steps strings.Builder
	for _, plan := range []*report.Plan{s.whole, p} {
		steps.WriteString("plan:\n")
		for i := 0; plan != nil && i < len(plan.Steps); i++ {
			step := plan.Steps[i]
			fmt.Fprintf(&steps, "  %d %s on %s, after %v %s\n", step.ID, step.Title, step.Machine, step.After, step.Reason)
		}
	}
	s.t.Fatalf("%s, %s: %v\n%s%+v\n%s", s.chapter.title, how, err, s.current.design(), s.current.components, &steps)
}
