package planner

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var farmTypes = parseTypes(`
	varnish: installed, configured -http, active -http;
	wordpress: installed, configured -db, active -db -site -files +http;
	apache: installed, active +site*1;
	haproxy: installed, configured -mysql, active -mysql +db;
	mount: installed, active -export +files;
	galera: installed, configured, active +mysql serial;
	nfs: installed, active +export`)

// farm has the paper's shape, with the given WordPress replicas.
func farm(replicas ...int) Configuration {
	var b strings.Builder
	b.WriteString("@front @files varnish=active@front nfs=active@files ")
	for _, n := range []string{"1", "2", "3"} {
		b.WriteString(strings.ReplaceAll("@db# galera#=active@db# ", "#", n))
	}
	for _, n := range replicas {
		b.WriteString(strings.ReplaceAll(`@web# wordpress#=active@web# apache#=active@web# haproxy#=active@web# mount#=active@web#
			varnish.http>wordpress# wordpress#.site>apache# wordpress#.db>haproxy# wordpress#.files>mount# mount#.export>nfs
			haproxy#.mysql>galera1 haproxy#.mysql>galera2 haproxy#.mysql>galera3 `, "#", fmt.Sprint(n)))
	}
	return parseConfiguration(b.String())
}

func numbers(from, n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = from + i
	}
	return list
}

// stale marks the configuration of Varnish, which lists its back ends.
func stale(c Configuration) Configuration {
	c.Instances[0].Stale = []string{"configured"}
	return c
}

func mustPlan(t testing.TB, p problem) []Step {
	t.Helper()
	plan, err := p.plan()
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// reason says which rule has b wait for a in a farm, or nothing if there is none.
func (p problem) reason(a, b Step) string {
	needs := func(instance, state, port string) bool {
		states := p.lifecycle(strings.TrimRight(instance, "0123456789"))
		return state != "" && states[stateIndex(states, state)].Requires[port] > 0
	}
	switch {
	case a.Machine == b.Machine && (a.Do == Boot && b.Do == Create || a.Do == Delete && b.Do == Destroy):
		return "machine"
	case a.Instance != "" && a.Instance == b.Instance:
		return "lifecycle"
	case p.turn(a).state != "" && p.turn(a).state == p.turn(b).state:
		return "serial"
	case b.Do == Bind && (a.Instance == b.Provider || a.Do == Create && a.Instance == b.Requirer):
		return "ends are ready"
	case a.Do == Bind && a.Requirer == b.Instance && needs(b.Instance, b.To, a.Port):
		return "requirement"
	case b.Do == Unbind && a.Instance == b.Requirer && needs(a.Instance, a.From, b.Port) && !needs(a.Instance, a.To, b.Port):
		return "no longer required"
	case a.Do == Unbind && (a.Provider == b.Instance || b.Do == Delete && a.Requirer == b.Instance):
		return "ends are free"
	}
	return ""
}

func TestNoEdgeOfTheFarmIsNeedless(t *testing.T) {
	for _, p := range []problem{{farmTypes, Configuration{}, farm(1, 2)}, {farmTypes, farm(1, 2), Configuration{}}} {
		plan := mustPlan(t, p)
		if err := p.check(plan, false, 20); err != nil {
			t.Fatal(err)
		}
		waits := ancestors(plan)
		for _, s := range plan {
			for _, earlier := range s.After {
				implied := slices.ContainsFunc(s.After, func(other int) bool { return waits[other][earlier] })
				if implied || p.reason(plan[earlier], s) == "" {
					t.Errorf("%s need not wait for %s", label(s), label(plan[earlier]))
				}
			}
		}
	}
}

func TestReplacedReplicasLeaveAfterTheNewOnesAreInUse(t *testing.T) {
	// The larger size puts a gate between the groups.
	for _, n := range []int{2, 34} {
		p := problem{farmTypes, stale(farm(numbers(100, n)...)), farm(numbers(200, n)...)}
		plan := mustPlan(t, p)
		waits := ancestors(plan)
		refresh := slices.IndexFunc(plan, func(s Step) bool { return s.Do == Refresh })
		for _, s := range plan {
			switch {
			case s.Do == Create || s.Do == Bind || s.To == "active":
				if !waits[refresh][s.ID] {
					t.Errorf("Varnish is refreshed without %s", label(s))
				}
			case s.Do == Unbind || s.From == "active":
				if !waits[s.ID][refresh] {
					t.Errorf("%s does not wait for Varnish", label(s))
				}
			}
		}
	}
}
