package planner

import (
	"errors"
	"reflect"
	"strings"
	"testing"
)

const (
	simple      = "web: in, up -sql; db: in, up +sql; other: up +sql"
	replication = "primary: in, up -address +dump; replica: in +address, up +address -dump"
	group       = "node: in, up serial +sql; web: up -sql"
	singleton   = "lb: up -http; web: in, up -sql +http; db: up +sql !sql; log: up +log; cron: up -log"
)

// A scenario is a problem and the trace or error that it must give, in the notation of parseTypes,
// parseConfiguration and trace.
type scenario struct{ name, types, current, wanted, expect string }

func (s scenario) problem() problem {
	return problem{parseTypes(s.types), parseConfiguration(s.current), parseConfiguration(s.wanted)}
}

func runScenarios(t *testing.T, lenient bool, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			p := s.problem()
			plan := mustPlan(t, p)
			if got := trace(plan); got != s.expect {
				t.Errorf("got  %s\nwant %s", got, s.expect)
			}
			if err := p.check(plan, lenient, 30); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestDeploymentWaitsOnlyForDependencies(t *testing.T) {
	runScenarios(t, false, []scenario{
		{"one machine", simple, "", "@m web=up@m db=up@m web.sql>db", "+@m | +web +db | web=in db=in | db=up | +web.sql>db | web=up"},
		{"all bindings first", simple, "", "web=up db=up other=up web.sql>db web.sql>other", "+web +db +other | web=in db=in other=up | db=up +web.sql>other | +web.sql>db | web=up"},
		{"provider at rest", "web: up -sql; db: in +sql, up +sql", "", "web=up db=up web.sql>db", "+web +db | db=in | db=up | +web.sql>db | web=up"},
		{"primary and replica", replication, "", "primary=up replica=up primary.address>replica replica.dump>primary", "+primary +replica | primary=in replica=in | +primary.address>replica | primary=up | +replica.dump>primary | replica=up"},
		{"required number in a circle", "seed: up +p; a: up -p +q; b: up -q +p", "", "seed=up a=up b=up a.p>seed a.p>b b.q>a", "+seed +a +b | seed=up | +a.p>seed | a=up | +b.q>a | b=up | +a.p>b"},
		{"port of a passing state", "a: in -p, up; b: in +p, up", "", "a=up b=up a.p>b", "+a +b | b=in | +a.p>b | a=in | a=up | b=up"},
		{"founder first", group, "", "node2=up node1=up", "+node2 +node1 | node2=in node1=in | node2=up | node1=up"},
		{"passing conflict first", "a: up +p; b: in !p, up", "", "a=up b=up", "+a +b | b=in | b=up | a=up"},
		{"own port", "a: in +p, up +p -p", "", "a=up a.p>a", "+a | a=in | +a.p>a | a=up"},
	})
}

func TestRemovalTakesRequirersFirst(t *testing.T) {
	runScenarios(t, false, []scenario{
		{"one machine", simple, "@m web=up@m db=up@m web.sql>db", "", "web=in | web=absent -web.sql>db | -web db=in | db=absent | -db | -@m"},
		{"primary and replica", replication, "primary=up replica=up primary.address>replica replica.dump>primary", "", "replica=in | -replica.dump>primary | primary=in | primary=absent -primary.address>replica | -primary replica=absent | -replica"},
		{"port of a passing state", "a: in -p, up; b: in +p, up", "a=up b=up a.p>b", "", "b=in | a=in | a=absent | -a.p>b | -a b=absent | -b"},
		{"one at a time", group, "node1=up node2=up", "", "node1=in | node1=absent node2=in | -node1 node2=absent | -node2"},
		{"no refresh on the way out", simple, "db=up~in~up", "", "db=in | db=absent | -db"},
	})
}

func TestChangeMakesBeforeItBreaks(t *testing.T) {
	runScenarios(t, false, []scenario{
		{"nothing to do", simple, "@m web=up@m db=up web.sql>db", "@m web=up@m db=up web.sql>db", ""},
		{"another provider", simple, "web=up~up db=up web.sql>db", "web=up other=up web.sql>other", "+other | other=up | +web.sql>other | web~up | -web.sql>db | db=in | db=absent | -db"},
		{"another replica", simple, "db1=up", "db2=up", "+db2 | db2=in | db2=up | db1=in | db1=absent | -db1"},
		{"fewer replicas", simple, "web=up~up db1=up db2=up web.sql>db1 web.sql>db2", "web=up db1=up web.sql>db1", "web~up | -web.sql>db2 | db2=in | db2=absent | -db2"},
		{"capacity", "web: up -sql; db: up +sql*1", "web1=up db=up web1.sql>db", "web2=up db=up web2.sql>db", "+web2 web1=absent | -web1.sql>db | -web1 +web2.sql>db | web2=up"},
		{"conflict", singleton, "db1=up", "db2=up", "+db2 db1=absent | db2=up -db1"},
		{"conflict under running requirers", singleton, "lb=up web=up db1=up lb.http>web web.sql>db1", "lb=up web=up db2=up lb.http>web web.sql>db2", "lb=absent +db2 | web=in | -web.sql>db1 | db1=absent | db2=up -db1 | +web.sql>db2 | web=up | lb=up"},
		{"bystander stays up", "web: in, up -sql; db: up +sql !sql; log: up +log -sql; cron: up -log; file: up +log", "web=up db1=up cron=up file=up web.sql>db1 cron.log>file", "web=up db2=up cron=up log=up web.sql>db2 log.sql>db2 cron.log>log", "web=in +db2 +log | -web.sql>db1 | db1=absent | db2=up -db1 | +web.sql>db2 +log.sql>db2 | web=up log=up | +cron.log>log | -cron.log>file | file=absent | -file"},
		{"swap of full providers", "web: in, up -sql; db: up +sql*1", "web1=up web2=up db1=up db2=up web1.sql>db1 web2.sql>db2", "web1=up web2=up db1=up db2=up web1.sql>db2 web2.sql>db1", "web1=in | -web1.sql>db1 | +web2.sql>db1 | -web2.sql>db2 | +web1.sql>db2 | web1=up"},
		{"another branch", "a: in, left, right^in", "a=left~in~left", "a=right", "a=in | a~in | a=right"},
		{"refresh flows to requirers", simple, "web=up~in~up db=up~up web.sql>db~", "web=up db=up web.sql>db", "db~up | web~in +web.sql>db | web~up"},
		{"refresh without a new binding", simple, "web=up~up db=up~up web.sql>db", "web=up db=up web.sql>db", "db~up | web~up"},
		{"refresh in a circle", replication, "primary=up~up replica=up~up primary.address>replica~ replica.dump>primary~", "primary=up replica=up primary.address>replica replica.dump>primary", "primary~up | +replica.dump>primary | replica~up | +primary.address>replica"},
		{"turns across verbs", group, "node1=up~up node3=up~up node4=up", "node1=up node2=up node3=up", "node1~up +node2 | node2=in | node2=up | node3~up | node4=in | node4=absent | -node4"},
	})
}

func TestABrokenSystemIsRepairedOrRemoved(t *testing.T) {
	runScenarios(t, true, []scenario{
		{"lost provider", simple, "web=up~up", "web=up db=up web.sql>db", "+db | db=in | db=up | +web.sql>db | web~up"},
		{"removal without a provider", "web: in -sql, mid, up -sql", "web=up", "", "web=mid | web=in | web=absent | -web"},
		{"port no longer provided", "web: up -sql; db: up", "web=up db=up web.sql>db", "", "web=absent | -web.sql>db | -web db=absent | -db"},
		{"port no longer required", "web: up; db: up +sql", "web=up db=up web.sql>db", "web=up db=up", "-web.sql>db"},
		{"stopped provider", simple, "web=in db=up@m web.sql>db", "@m web=up db=up@m web.sql>db", "+@m | web=up"},
		{"stopped and not wanted", simple, "db=in@m", "", "+@m | db=absent | -db | -@m"},
		{"overloaded provider", "web: up; db: up +sql*1", "web1=up web2=up web3=up db=up web1.sql>db web2.sql>db", "web1=up web2=up web3=up db=up web3.sql>db", "-web1.sql>db -web2.sql>db | +web3.sql>db"},
	})
}

func TestABindingIsLostWithItsProvider(t *testing.T) {
	p := scenario{types: simple, current: "web=up web.sql>db", wanted: "web=up db=up web.sql>db"}.problem()
	if got, want := trace(mustPlan(t, p)), "+db | db=in | db=up | +web.sql>db"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNoPlanNamesWhoWaitsForWhat(t *testing.T) {
	for _, s := range []scenario{
		{"circle", "a: up -p +q; b: up -q +p", "", "a=up b=up a.p>b b.q>a", "a waits for p from b; b waits for q from a"},
		{"no provider", simple, "", "web=up", "web needs sql from 1, and would get it from 0"},
		{"never provided", simple, "", "web=in db=in web.sql>db", "web waits for db to provide sql, which it does in no state on its way"},
		{"capacity", "a: up; b: up +p*1", "", "a1=up a2=up b=up a1.p>b a2.p>b", "b has too little capacity to provide p to a1, a2"},
		{"conflict", singleton, "", "db1=up db2=up", "db1 conflicts with sql, which db2 would provide"},
		{"passing conflict", "a: up +p; b: in !p, up", "a=up", "a=up b=up", "b waits for a to stop providing p, which it conflicts with"},
		{"wrong founder", "a: up +p -q serial; b: up +q; c: up -p +q", "", "a1=up a2=up b=up c=up a1.q>c a2.q>b c.p>a2", "a2 waits for its turn after a1"},
		{"held by each other", "a: up -p +q; b: up -q +p", "a=up b=up a.p>b b.q>a", "", "a waits for b to stop needing its q"},
	} {
		_, err := s.problem().plan()
		var none *NoPlanError
		if !errors.As(err, &none) || !strings.Contains(err.Error(), s.expect) {
			t.Errorf("%s: got %v, want %s", s.name, err, s.expect)
		}
	}
}

func TestALifecycleWithNoWayBackGivesNoPlan(t *testing.T) {
	types := []Type{{Name: "a", States: []State{{Name: "absent", Next: []string{"up"}}, {Name: "up"}}}}
	_, err := Plan(types, parseConfiguration("a=up"), Configuration{})
	want := &NoPlanError{Waits: []Wait{{Instance: "a", Reason: "a has no way from state up to state absent"}}}
	if !reflect.DeepEqual(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func TestMalformedInputIsRefused(t *testing.T) {
	for _, s := range []scenario{
		{"type twice", "a: up; a: up", "", "", `type "a" is listed twice`},
		{"state twice", "a: up, up", "", "", `state "up" is listed twice`},
		{"capacity", "a: up +p*-2", "", "", `negative capacity`},
		{"type", simple, "", "x=up", `unknown type "x"`},
		{"state", simple, "db=gone", "", `in the current configuration, instance "db" is in state "gone"`},
		{"instance twice", simple, "", "db=up db=up", `"db" is listed twice`},
		{"machine", simple, "", "db=up@m", `unknown machine "m"`},
		{"moved", simple, "@m db=up@m", "@n db=up@n", `another type or machine`},
		{"binding", simple, "", "web=up web.sql>db", `unknown instance "db"`},
	} {
		_, err := s.problem().plan()
		var none *NoPlanError
		if err == nil || errors.As(err, &none) || !strings.Contains(err.Error(), s.expect) {
			t.Errorf("%s: got %v, want %s", s.name, err, s.expect)
		}
	}
}
