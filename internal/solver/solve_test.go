package solver_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/solver"
)

func mustSolve(t *testing.T, p solver.Problem) *solver.Configuration {
	t.Helper()
	c, err := solver.Solve(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	if err := check(p, c); err != nil || !c.Optimal {
		t.Fatalf("optimal: %v, fault: %v", c.Optimal, err)
	}
	return c
}

func TestBenchmarkedProblemsGetValidProvedAnswers(t *testing.T) {
	for _, s := range scenarios() {
		t.Run(s.name, func(t *testing.T) { mustSolve(t, s.problem) })
	}
}

func TestNothingToPlaceNeedsNoMachine(t *testing.T) {
	for _, p := range []solver.Problem{{}, {Classes: fourSizes()}, {Services: []solver.Service{{Name: "optional"}}, Classes: fourSizes()}} {
		if c := mustSolve(t, p); len(c.Machines) > 0 {
			t.Errorf("got %+v", c)
		}
	}
}

func TestManyReplicasShareOneMachineIfTheyMay(t *testing.T) {
	c := mustSolve(t, solver.Problem{Services: []solver.Service{{Name: "worker", Min: 5000}}, Classes: fourSizes()})
	if len(c.Machines) != 1 || len(c.Instances) != 5000 {
		t.Errorf("got %d instances on %d machines", len(c.Instances), len(c.Machines))
	}
}

func TestIndivisibleReplicasAreRefusedBesideAnUnboundedService(t *testing.T) {
	needs := func(port string, count int, local bool) solver.Requirement {
		return solver.Requirement{Name: port, Port: port, Count: count, Local: local}
	}
	_, err := solver.Solve(t.Context(), solver.Problem{Classes: fourSizes()[:1], Services: []solver.Service{
		{Name: "paired", Min: 3, Max: 3, Consumes: size(500, 0, 0), Provides: map[string]int{"twin": solver.Unlimited}, Requires: []solver.Requirement{needs("twin", 2, true)}},
		{Name: "ring", Min: 3, Consumes: size(600, 0, 0), Provides: map[string]int{"next": 1}, Requires: []solver.Requirement{needs("next", 1, false), needs("store", 2, false)}},
		{Name: "store", Consumes: size(600, 0, 0), Provides: map[string]int{"store": 3, "next": 1}},
	}})
	if _, infeasible := errors.AsType[*solver.Infeasible](err); !infeasible {
		t.Errorf("got %v", err)
	}
}

func loads(c *solver.Configuration) []int {
	load := make([]int, len(c.Instances))
	for _, b := range c.Bindings {
		load[b.Provider]++
	}
	return slices.DeleteFunc(load, func(n int) bool { return n == 0 })
}

func clientsAndServers(clients, servers, count, capacity int) solver.Problem {
	return solver.Problem{Classes: fourSizes(), Services: []solver.Service{
		{Name: "client", Min: clients, PerMachine: 1, Requires: []solver.Requirement{{Name: "r", Port: "p", Count: count}}},
		{Name: "server", Min: servers, PerMachine: 1, Provides: map[string]int{"p": capacity}},
	}}
}

func TestBindingsPreferTheSameMachineAndSpreadLoad(t *testing.T) {
	c := mustSolve(t, clientsAndServers(10, 4, 1, solver.Unlimited))
	near := 0
	for _, b := range c.Bindings {
		if c.Instances[b.Requirer].Machine == c.Instances[b.Provider].Machine {
			near++
		}
	}
	if load := loads(c); near != 4 || len(load) != 4 || slices.Max(load)-slices.Min(load) > 1 {
		t.Errorf("%d bindings stay on their machine, and the loads are %v", near, load)
	}
}

func TestBindingsAreFoundWhenCapacityIsJustEnough(t *testing.T) {
	for clients := 1; clients <= 9; clients++ {
		for count := 1; count <= 4; count++ {
			for capacity := 1; capacity <= 5; capacity++ {
				c := mustSolve(t, clientsAndServers(clients, 0, count, capacity))
				if got, want := len(c.Instances)-clients, max(count, (clients*count+capacity-1)/capacity); got != want {
					t.Errorf("%d clients of %d servers of capacity %d: got %d servers, want %d", clients, count, capacity, got, want)
				}
			}
		}
	}
}

// A countdown is a context that ends once it has been asked so many times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestInterruptedSearchReturnsAValidAnswerAndATrueBound(t *testing.T) {
	p := unrelated(12, offers())
	best := mustSolve(t, p)
	var refused, unproved int
	for patience := 0; ; patience += 1 + patience/4 {
		c, err := solver.Solve(&countdown{t.Context(), patience}, p)
		if errors.Is(err, context.DeadlineExceeded) {
			refused++
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		if err := check(p, c); err != nil || c.Bound > best.Cost || c.Bound == 0 {
			t.Fatalf("bound %d against an optimum of %d; fault: %v", c.Bound, best.Cost, err)
		}
		if c.Optimal {
			break
		}
		unproved++
	}
	if refused == 0 || unproved == 0 {
		t.Errorf("%d searches ended without an answer and %d without a proof; want some of each", refused, unproved)
	}
}

func TestInvalidProblemsGetAPlainError(t *testing.T) {
	for want, spoil := range map[string]func(p *solver.Problem){
		"service 1 has no name":             func(p *solver.Problem) { p.Services[0].Name = "" },
		"two services are named server":     func(p *solver.Problem) { p.Services[0].Name = "server" },
		"minimum of 2 is above its maximum": func(p *solver.Problem) { p.Services[0].Max = 1 },
		"its minimum is -1":                 func(p *solver.Problem) { p.Services[0].Min = -1 },
		"the limit is 1000000":              func(p *solver.Problem) { p.Services[0].Min = 1_000_000 },
		"its use of cpu is -1":              func(p *solver.Problem) { p.Services[0].Consumes = size(-1, -2, -3) },
		"its capacity for p is -2":          func(p *solver.Problem) { p.Services[1].Provides["p"] = -2 },
		"an empty list of labels":           func(p *solver.Problem) { p.Services[0].Needs = [][]string{{}} },
		"class small: its cost is -5":       func(p *solver.Problem) { p.Classes[0].Cost = -5 },
		"it holds ghost":                    func(p *solver.Problem) { p.Classes[0].Holds = map[string]int{"ghost": 1} },
		"either to keep apart or":           func(p *solver.Problem) { p.Rules = []solver.Rule{{Name: "empty"}} },
		"ghost is not a service":            func(p *solver.Problem) { p.Rules = []solver.Rule{{Together: []string{"client", "ghost"}}} },
		"apart from itself":                 func(p *solver.Problem) { p.Rules = []solver.Rule{{Apart: []string{"client", "client"}}} },
		`requirements are named "r"`: func(p *solver.Problem) {
			p.Services[0].Requires = slices.Repeat(p.Services[0].Requires, 2)
		},
		"required both locally and not": func(p *solver.Problem) {
			p.Services[1].Requires = []solver.Requirement{{Port: "p", Count: 1, Local: true}}
		},
		"nothing bounds the instances of server": func(p *solver.Problem) {
			p.Services[0].Provides = map[string]int{"p": 100}
			p.Services[1].PerMachine, p.Services[1].Requires = 0, []solver.Requirement{{Port: "p", Count: 4}}
		},
	} {
		p := clientsAndServers(2, 1, 1, 3)
		spoil(&p)
		_, err := solver.Solve(t.Context(), p)
		if _, infeasible := errors.AsType[*solver.Infeasible](err); err == nil || infeasible || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLimitsOfALongPriceListAreKept(t *testing.T) {
	for _, limit := range []int{2, 30} {
		p := solver.Problem{Services: []solver.Service{
			{Name: "front", Min: 1, PerMachine: 1, Requires: []solver.Requirement{{Name: "back", Port: "back", Count: 5}}},
			{Name: "back", PerMachine: 1, Provides: map[string]int{"back": 1}},
		}}
		for i := range int64(20) {
			p.Classes = append(p.Classes, solver.Class{Name: "offer", Cost: 1 + i, Limit: limit})
		}
		c, err := solver.Solve(t.Context(), p)
		if want := map[int]int64{2: 1 + 1 + 2 + 2 + 3, 30: 5}[limit]; err != nil || c.Cost != want || !c.Optimal || check(p, c) != nil {
			t.Errorf("with %d of each: got %+v, %v; want cost %d", limit, c, err, want)
		}
	}
}
