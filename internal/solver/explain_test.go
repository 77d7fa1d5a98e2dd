package solver_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/lipari-deploy/lipari/internal/solver"
)

func TestCollisionsAreNamedInPlainWords(t *testing.T) {
	const galera, nfsServer = 4, 6
	apart := func(a, b string) solver.Rule { return solver.Rule{Name: a + " apart from " + b, Apart: []string{a, b}} }
	together := func(a, b string) solver.Rule { return solver.Rule{Name: a + " with " + b, Together: []string{a, b}} }
	for name, test := range map[string]struct {
		change func(p *solver.Problem)
		rules  []int
		causes []string
	}{
		"two rules": {
			func(p *solver.Problem) {
				p.Rules = []solver.Rule{together("varnish", "galera"), apart("wordpress", "galera"), apart("galera", "varnish")}
			},
			[]int{0, 2}, []string{"varnish with galera", "galera apart from varnish", "varnish needs at least 1 instance"},
		},
		"a local requirement": {
			func(p *solver.Problem) { p.Rules = []solver.Rule{apart("wordpress", "haproxy")} },
			[]int{0}, []string{
				"wordpress apart from haproxy",
				"wordpress needs at least 2 instances",
				"wordpress requires sql proxy from haproxy on the same machine",
			},
		},
		"a listening port": {
			func(p *solver.Problem) { p.Rules = []solver.Rule{together("varnish", "wordpress")} },
			[]int{0}, []string{
				"varnish with wordpress",
				"varnish needs at least 1 instance",
				"wordpress requires php from apache on the same machine",
				"apache cannot share a machine with varnish, because of tcp port 80",
			},
		},
		"a resource": {
			func(p *solver.Problem) { p.Services[galera].Consumes["memory"] = 9000 },
			nil, []string{
				"galera needs at least 3 instances",
				"galera needs 9000 of memory, and no machine has more than 8192",
			},
		},
		"a label": {
			func(p *solver.Problem) { p.Services[nfsServer].Needs = [][]string{{"arm64", "riscv64"}} },
			nil, []string{
				"nfs-server needs at least 1 instance",
				"nfs-server needs a machine with arm64 or riscv64, and there is none",
			},
		},
		"too few providers": {
			func(p *solver.Problem) { p.Services[galera].Min, p.Services[galera].Max = 2, 2 },
			nil, []string{
				"wordpress needs at least 2 instances",
				"galera may have at most 2 instances",
				"wordpress requires sql proxy from haproxy on the same machine",
				"haproxy requires sql from 3 instances of galera",
			},
		},
		"too little capacity": {
			func(p *solver.Problem) { p.Services[nfsServer].Provides["nfs"] = 1 },
			nil, []string{
				"wordpress needs at least 2 instances",
				"wordpress may have at most 1 instance on a machine",
				"nfs-server may have at most 1 instance",
				"wordpress requires files from nfs-client on the same machine",
				"nfs-client requires nfs from nfs-server",
				"an instance of nfs-server serves at most 1 binding of nfs",
			},
		},
		"no provider": {
			func(p *solver.Problem) { p.Services = p.Services[:nfsServer] },
			nil, []string{
				"wordpress needs at least 2 instances",
				"wordpress requires files from nfs-client on the same machine",
				"nfs-client requires nfs, which no service provides",
			},
		},
		"too few machines": {
			func(p *solver.Problem) {
				p.Classes = p.Classes[3:]
				p.Classes[0].Limit = 2
			},
			nil, []string{
				"galera needs at least 3 instances",
				"galera may have at most 1 instance on a machine",
				"too few machines: only 2 of huge",
			},
		},
		"too much in all": {
			func(p *solver.Problem) {
				*p = unrelated(12, p.Classes[3:])
				p.Classes[0].Limit = 3
			},
			nil, []string{
				"too few machines: only 3 of huge",
				"the numbers and sizes of the instances of service 1, service 2, service 3, service 5, service 6 and service 9",
			},
		},
		"no machines": {
			func(p *solver.Problem) { p.Classes = nil },
			nil, []string{
				"varnish needs at least 1 instance",
				"there are no machines to choose from",
			},
		},
		"instances that stay": {
			func(p *solver.Problem) {
				p.Classes[3].Holds = map[string]int{"varnish": 1, "nfs-server": 1}
				p.Rules = []solver.Rule{apart("varnish", "nfs-server")}
			},
			[]int{0}, []string{
				"varnish apart from nfs-server",
				"1 instance of varnish must stay on huge",
				"1 instance of nfs-server must stay on huge",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := farm(2, fourSizes())
			test.change(&p)
			_, err := solver.Solve(t.Context(), p)
			got, ok := errors.AsType[*solver.Infeasible](err)
			if !ok {
				t.Fatalf("got %v", err)
			}
			if !slices.Equal(got.Rules, test.rules) || !slices.Equal(got.Causes, test.causes) {
				t.Errorf("got rules %v and causes %q", got.Rules, got.Causes)
			}
		})
	}
}
