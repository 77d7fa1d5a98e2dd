package policy_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/policy"
)

const maxWorkers, maxFunctions = 4, 3

// A state counts the instances of each function on each worker.
type state [maxWorkers][maxFunctions]int8

// Only east has a zone: the label x.
var (
	controllers = []string{"east", "west"}
	outages     = [][]string{nil, {"east"}, {"west"}, controllers}
)

type choice struct {
	worker int
	block  string
}

func (w *world) tagged(s state, at int, tag string) (n int) {
	for f := range w.functions {
		if w.functions[f].tag == tag {
			n += int(s[at][f])
		}
	}
	return n
}

func (w *world) valid(s state, at, f int, b block, i item) bool {
	load, instances := w.functions[f].size, 1
	for g, other := range w.functions {
		load, instances = load+int(s[at][g])*other.size, instances+int(s[at][g])
	}
	for _, rule := range b.rules {
		if tag, avoid := strings.CutPrefix(rule, "!"); w.tagged(s, at, tag) > 0 == avoid {
			return false
		}
	}
	return 100*load <= cmp.Or(i.limits.percent, b.limits.percent, 100)*w.workers[at].capacity &&
		instances <= cmp.Or(i.limits.instances, b.limits.instances, instances)
}

// among adds options to those found so far, unless the strategy takes only the first that there are.
func among(strategy string, found, options []choice) []choice {
	if strings.HasPrefix(strategy, "best") && len(found) > 0 {
		return found
	}
	return append(found, options...)
}

// choices is all that the scheduler may answer to a request.
func (w *world) choices(s state, f int, down []string) (found []choice) {
	strategy, followup := "random", "default"
	if w.platform == "funless" {
		strategy, followup = "best_first", "fail"
	}
	var confining []block
	for _, tag := range slices.Compact([]string{w.functions[f].tag, "default"}) {
		p := w.policies[tag]
		if p == nil {
			continue
		}
		for index, b := range p.blocks {
			var inBlock []choice
			for _, i := range b.items {
				var inItem []choice
				for at, one := range w.workers {
					listed := i.set && (i.name == "" || i.name == one.label) || !i.set && (i.name == one.name || i.name == one.entry)
					cut := slices.ContainsFunc(append(slices.Clip(confining), b), func(b block) bool { return b.loses(one, down) })
					if listed && !cut && w.valid(s, at, f, b, i) {
						inItem = among(cmp.Or(i.strategy, b.strategy, strategy), inItem, []choice{{at, fmt.Sprintf("%s[%d]", tag, index)}})
					}
				}
				inBlock = among(cmp.Or(b.strategy, strategy), inBlock, inItem)
			}
			found = among(cmp.Or(p.strategy, "best_first"), found, inBlock)
		}
		if len(found) > 0 || cmp.Or(p.followup, followup) == "fail" {
			break
		}
		confining = slices.DeleteFunc(slices.Clone(p.blocks), func(b block) bool { return b.tolerance != "same" })
	}
	return found
}

func (b block) loses(one worker, down []string) bool {
	return slices.Contains(down, b.controller) && (b.tolerance == "none" || b.tolerance == "same" && (b.controller != "east" || one.label != "x"))
}

func (w *world) meets(s state, c condition, down []string) bool {
	count := func(test func(at int) bool) (n int) {
		for at := range w.workers {
			if test(at) {
				n++
			}
		}
		return n
	}
	in := func(names []string, at int) bool {
		return slices.Contains(names, w.workers[at].name) || slices.Contains(names, w.workers[at].entry)
	}
	switch c.kind {
	case "runs":
		return count(func(at int) bool {
			return (c.on == nil || in(c.on, at)) && !in(c.notOn, at) && w.tagged(s, at, c.subjects[0]) >= c.least
		}) > 0
	case "together":
		return count(func(at int) bool {
			a, b := w.tagged(s, at, c.subjects[0]), w.tagged(s, at, c.subjects[1])
			return a > 0 && b > 0 && (c.subjects[0] != c.subjects[1] || a > 1)
		}) > 0
	case "spread":
		return count(func(at int) bool { return w.tagged(s, at, c.subjects[0]) > 0 }) >= c.least
	case "blocked":
		return len(w.choices(s, w.function(c.subjects[0]), down)) == 0
	case "any":
		return slices.ContainsFunc(c.parts, func(part condition) bool { return w.meets(s, part, down) })
	}
	return slices.ContainsFunc(c.parts, func(part condition) bool { return !w.meets(s, part, down) }) == (c.kind == "not")
}

func (w *world) function(name string) int {
	return slices.IndexFunc(w.functions, func(f function) bool { return f.name == name })
}

func (w *world) worker(name string) int {
	return slices.IndexFunc(w.workers, func(one worker) bool { return one.name == name })
}

// distances visits every state of the whole cluster, with controllers failing at any time, and
// returns the fewest steps to each condition, or -1.
func (w *world) distances() []int {
	found, downs := slices.Repeat([]int{-1}, len(w.conditions)), outages[:1]
	if w.fragile {
		downs = outages
	}
	depth, queue := map[state]int{w.start: 0}, []state{w.start}
	for ; len(queue) > 0 && slices.Contains(found, -1); queue = queue[1:] {
		s := queue[0]
		visit := func(at, f int, change int8) {
			next := s
			next[at][f] += change
			if _, seen := depth[next]; !seen && next[at][f] >= 0 {
				depth[next], queue = depth[s]+1, append(queue, next)
			}
		}
		for _, down := range downs {
			for i, c := range w.conditions {
				if found[i] < 0 && w.meets(s, c, down) {
					found[i] = depth[s]
				}
			}
			for f := range w.functions {
				for _, c := range w.choices(s, f, down) {
					visit(c.worker, f, 1)
				}
				for at := range w.workers {
					visit(at, f, -1)
				}
			}
		}
	}
	return found
}

// take carries out a step, and tells whether the scheduler could have.
func (w *world) take(s *state, step policy.Step) bool {
	at, f := w.worker(step.Worker), w.function(step.Function)
	if step.Op == "finish" {
		s[at][f]--
		return s[at][f] >= 0
	}
	allowed := slices.Contains(w.choices(*s, f, nil), choice{at, step.Block})
	s[at][f]++
	return allowed
}

func (w *world) replay(c condition, r policy.Result) error {
	s := w.start
	for i, step := range r.Trace {
		if !w.take(&s, step) {
			return fmt.Errorf("step %d cannot be taken: %v", i+1, r.Trace)
		}
	}
	if !w.meets(s, c, r.Down) {
		return fmt.Errorf("the trace does not end in the condition: %v", r.Trace)
	}
	return nil
}

func never(int) string { return "never" }

func seeds(full, short uint64) uint64 {
	if testing.Short() {
		return short
	}
	return full
}

func TestVerdictsAndTracesAgreeWithBruteForce(t *testing.T) {
	t.Parallel()
	reached, proved := 0, 0
	for seed := range seeds(1200, 120) {
		w := newWorld(seed)
		script, scenario := w.script(seed), w.scenario(never)
		results := check(t, script, scenario, policy.Semantics(w.platform)).Results
		for i, distance := range w.distances() {
			var err error
			switch r := results[i]; {
			case r.Verdict == policy.Undecided || r.Holds != (distance < 0) || r.Holds != (r.Trace == nil):
				err = fmt.Errorf("%s, but the distance is %d", r.Verdict, distance)
			case r.Holds:
				proved++
			case !w.fragile && len(r.Trace) != distance:
				err = fmt.Errorf("the trace has %d steps, and the shortest %d", len(r.Trace), distance)
			default:
				reached, err = reached+1, w.replay(w.conditions[i], r)
			}
			if err != nil {
				t.Fatalf("seed %d, %s, p%d: %v\n%s\n%s", seed, w.platform, i, err, script, scenario)
			}
		}
	}
	if t.Logf("%d traces, %d proofs", reached, proved); min(reached, proved) < (reached+proved)/4 {
		t.Error("the random policies are lopsided")
	}
}

// On a large cluster the trace is the one that is built from the witness, unshortened.
func TestBuiltTracesCanBeReplayed(t *testing.T) {
	t.Parallel()
	for seed := range seeds(1200, 120) {
		w := newWorld(seed)
		script, scenario := parse(t, w.script(seed), w.scenario(never))
		for i, c := range w.conditions {
			if r := policy.BuiltTrace(t, script, scenario, policy.Semantics(w.platform), i); r.Trace != nil {
				if err := w.replay(c, r); err != nil {
					t.Fatalf("seed %d, p%d: %v", seed, i, err)
				}
			}
		}
	}
}

func TestSpeltOutScriptsMeanTheSameOnEveryPlatform(t *testing.T) {
	t.Parallel()
	for seed := range seeds(150, 25) {
		w := newWorld(seed)
		script, _ := parse(t, w.script(seed), w.scenario(never))
		explicit, distances := script.Explicit(policy.Semantics(w.platform)), w.distances()
		for _, platform := range []policy.Semantics{policy.Formal, policy.FunLess} {
			for i, r := range check(t, explicit, w.scenario(never), platform).Results {
				if r.Holds != (distances[i] < 0) || !r.Holds && w.replay(w.conditions[i], r) != nil {
					t.Fatalf("seed %d, p%d differs under %s:\n%s", seed, i, platform, explicit)
				}
			}
		}
	}
}
