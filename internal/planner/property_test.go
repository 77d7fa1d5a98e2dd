package planner

import (
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

// TestMain seeds rapid, unless the environment or a flag does.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.DefValue == "0" || f.DefValue == "100" || f.DefValue == "false" {
			if err := f.Value.Set(value); err != nil {
				panic(err)
			}
		}
	}
	fullEffort = briefEffort
	os.Exit(m.Run())
}

// drawGenerator lets rapid choose the size and a seed. Drawing every number from rapid, which
// favours small ones, gives mostly empty problems.
func drawGenerator(t *rapid.T) generator {
	return generator{
		below:     rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)).IntN,
		instances: rapid.IntRange(2, 7).Draw(t, "instances"),
		states:    rapid.IntRange(2, 5).Draw(t, "states"),
		plain:     rapid.IntRange(0, 3).Draw(t, "kind") == 3,
	}
}

// planned draws problems until one has a plan, and checks the error of those that have none.
func planned(t *rapid.T, draw func() problem) (problem, []Step) {
	for {
		p := draw()
		plan, err := p.plan()
		var none *NoPlanError
		if len(plan) > 0 {
			t.Logf("%v\n%s", p, trace(plan))
			return p, plan
		}
		if err != nil && (!errors.As(err, &none) || len(none.Waits) == 0) {
			t.Fatalf("%v: the error names no wait: %v", p, err)
		}
	}
}

func TestEveryOrderOfAPlanIsValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawGenerator(t)
		p, plan := planned(t, func() problem { return g.age(g.problem()) })
		if err := p.check(plan, false, 12); err != nil {
			t.Fatal(err)
		}
		if again, _ := p.plan(); !reflect.DeepEqual(plan, again) {
			t.Fatalf("a second plan differs: %s", trace(again))
		}
	})
}

func TestABrokenSystemGetsNoWorse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawGenerator(t)
		p, plan := planned(t, func() problem { return g.age(g.wreck(g.problem())) })
		if err := p.check(plan, true, 12); err != nil {
			t.Fatal(err)
		}
	})
}

func TestEqualConfigurationsGiveNoSteps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawGenerator(t)
		p := g.wreck(g.problem())
		p.wanted = p.current
		if plan, err := p.plan(); err != nil || len(plan) > 0 {
			t.Fatalf("%v: got %q, %v", p, trace(plan), err)
		}
	})
}

func TestResumingFromEveryPrefixReachesWanted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawGenerator(t)
		p, plan := planned(t, func() problem { return g.age(g.problem()) })
		r := newReplay(p)
		for _, s := range randomOrder(plan, rand.New(rand.NewPCG(uint64(g.below(1000)), 0))) {
			if err := r.take(s); err != nil {
				t.Fatal(err)
			}
			p.current = r.clone().Configuration
			rest, err := p.plan()
			if err == nil {
				err = p.check(rest, false, 2)
			}
			if err != nil {
				t.Fatalf("after %s, in %s: %v\n%s", label(s), r.fingerprint(), err, trace(rest))
			}
		}
	})
}
