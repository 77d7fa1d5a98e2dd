package solver_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/lipari-deploy/lipari/internal/solver"
)

func size(cpu, memory, disk int64) map[string]int64 {
	return map[string]int64{"cpu": cpu, "memory": memory, "disk": disk}
}

func fourSizes() []solver.Class {
	return []solver.Class{
		{Name: "small", Cost: 500, Resources: size(1000, 1024, 20)},
		{Name: "medium", Cost: 1000, Resources: size(2000, 2048, 40)},
		{Name: "large", Cost: 2000, Resources: size(4000, 4096, 80)},
		{Name: "huge", Cost: 4000, Resources: size(8000, 8192, 160)},
	}
}

// offers returns 500 classes, priced as clouds price them: roughly by size, in millionths.
func offers() []solver.Class {
	random := rand.New(rand.NewPCG(1, 2))
	classes := make([]solver.Class, 500)
	for i := range classes {
		cores := int64(1) << random.IntN(7)
		memory, disk := cores<<random.IntN(5)*512, int64(20)<<random.IntN(5)
		cost := (cores*9000 + memory*3 + disk*40) * (800 + random.Int64N(500))
		classes[i] = solver.Class{Name: fmt.Sprint("offer ", i), Cost: cost, Resources: size(cores*1000, memory, disk)}
	}
	return classes
}

// farm has so many web servers, and a database that grows with them.
func farm(replicas int, classes []solver.Class) solver.Problem {
	type ports = map[string]int
	const many = solver.Unlimited
	local := func(port string) solver.Requirement {
		return solver.Requirement{Name: port, Port: port, Count: 1, Local: true}
	}
	listens := func(port string) []solver.Conflict { return []solver.Conflict{{Port: port, Local: true}} }
	services := []solver.Service{
		{
			Name: "varnish", Min: 1, Max: 1, Consumes: size(500, 512, 2),
			Provides: ports{"tcp port 80": many}, Conflicts: listens("tcp port 80"),
			Requires: []solver.Requirement{{Name: "backends", Port: "http", Count: 1, All: true}},
		},
		{
			Name: "wordpress", Min: replicas, Max: replicas, Consumes: size(500, 384, 2), Provides: ports{"http": many},
			Requires: []solver.Requirement{local("php"), local("sql proxy"), local("files")},
		},
		{
			Name: "apache", Consumes: size(250, 256, 1),
			Provides: ports{"php": many, "tcp port 80": many}, Conflicts: listens("tcp port 80"),
		},
		{
			Name: "haproxy", Consumes: size(100, 64, 1),
			Provides: ports{"sql proxy": many, "tcp port 3306": many}, Conflicts: listens("tcp port 3306"),
			Requires: []solver.Requirement{{Name: "database", Port: "sql", Count: 3}},
		},
		{
			Name: "galera", Min: 3, Consumes: size(1000, 1024, 10),
			Provides: ports{"sql": 20, "tcp port 3306": many}, Conflicts: listens("tcp port 3306"),
		},
		{
			Name: "nfs-client", Consumes: size(50, 32, 0), Provides: ports{"files": many},
			Requires: []solver.Requirement{{Name: "server", Port: "nfs", Count: 1}},
		},
		{Name: "nfs-server", Min: 1, Max: 1, Consumes: size(250, 256, 10), Provides: ports{"nfs": many}},
	}
	for i := range services {
		services[i].PerMachine = 1
	}
	return solver.Problem{Services: services, Classes: classes}
}

// runningFarm has one class for each web server that runs, and asks for two more.
func runningFarm(replicas int) solver.Problem {
	p := farm(replicas+2, fourSizes())
	for i := range replicas {
		class := fourSizes()[i%3]
		class.Name, class.Holds = fmt.Sprint("web ", i), map[string]int{"wordpress": 1, "apache": 1, "haproxy": 1, "nfs-client": 1}
		p.Classes = append(p.Classes, class)
	}
	return p
}

// unrelated services may share machines freely, which makes for the most patterns.
func unrelated(n int, classes []solver.Class) solver.Problem {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	p := solver.Problem{Classes: classes}
	for i := range n {
		replicas := 1 + random.IntN(3)
		p.Services = append(p.Services, solver.Service{
			Name: fmt.Sprint("service ", i), Min: replicas, Max: replicas, PerMachine: 1,
			Consumes: size(100*(1+random.Int64N(20)), 128*(1+random.Int64N(20)), 1+random.Int64N(20)),
		})
	}
	return p
}

type scenario struct {
	name    string
	problem solver.Problem
}

func scenarios() []scenario {
	all := []scenario{
		{"farm", farm(2, fourSizes())},
		{"farm/500-offers", farm(2, offers())},
		{"1000-replicas", farm(1000, fourSizes())},
		{"1000-replicas/500-offers", farm(1000, offers())},
		{"10000-replicas", farm(10000, fourSizes())},
		{"1000-running", runningFarm(1000)},
	}
	for _, n := range []int{12, 16, 20} {
		all = append(all,
			scenario{fmt.Sprintf("%d-unrelated", n), unrelated(n, fourSizes())},
			scenario{fmt.Sprintf("%d-unrelated/500-offers", n), unrelated(n, offers())})
	}
	return all
}

func BenchmarkSolve(b *testing.B) {
	for _, s := range scenarios() {
		b.Run(s.name, func(b *testing.B) {
			for b.Loop() {
				if c, err := solver.Solve(b.Context(), s.problem); err != nil || !c.Optimal {
					b.Fatalf("no proved answer: %v", err)
				}
			}
		})
	}
}
