package team

import (
	"fmt"
	"sync"
	"syscall"
	"testing"
	"time"
)

const deployments = 100

// tenMachines takes a machine for the front, for each of 5 replicas, for each of 3 databases, and for the files.
const tenMachines = `name: site%d
target: simulated
services:
  varnish: {}
  wordpress: {replicas: 5, use: {database: galera, files: nfs-server}}
  galera: {replicas: 3}
placement:
  apart: [[wordpress, galera], [wordpress, nfs-server], [galera, nfs-server], [varnish, wordpress], [varnish, galera], [varnish, nfs-server]]
  together: [[wordpress, haproxy]]
`

// BenchmarkDeployments starts 100 deployments at once, and ends when all are done. The simulated
// machines take no time, so all of it is Lipari's and the servers'. The peer is one process on SQLite.
func BenchmarkDeployments(b *testing.B) {
	for _, c := range []struct {
		name        string
		controllers int
	}{{"sqlite", 0}, {"one-controller", 1}, {"two-controllers", 2}} {
		b.Run(c.name, func(b *testing.B) {
			for range b.N {
				b.StopTimer()
				d := newDesk(b, "LIPARI_SIMULATED_PACE=0")
				if c.controllers == 0 {
					d = d.alone()
				}
				var team []*controller
				for range max(c.controllers, 1) {
					team = append(team, d.serve())
				}
				b.StartTimer()
				deployAll(b, team)
				b.StopTimer()
				report(b, team)
			}
		})
	}
}

func deployAll(b *testing.B, team []*controller) {
	var starting sync.WaitGroup
	for i := range deployments {
		starting.Go(func() {
			if _, err := team[i%len(team)].start(fmt.Sprintf(tenMachines, i)); err != nil {
				b.Error(err)
			}
		})
	}
	starting.Wait()
	for !b.Failed() && total(team, "lipari_runs_total") < deployments {
		time.Sleep(250 * time.Millisecond)
	}
}

func total(team []*controller, metric string) (sum float64) {
	for _, c := range team {
		sum += c.metric(metric)
	}
	return sum
}

func report(b *testing.B, team []*controller) {
	done, boots := total(team, `lipari_runs_total{kind="change",state="done"}`), total(team, `lipari_steps_total{do="boot"`)
	if done != deployments || boots < 10*deployments {
		b.Fatalf("%v runs are done, and %v machines booted", done, boots)
	}
	b.ReportMetric(total(team, "lipari_steps_total"), "steps")
	b.ReportMetric(total(team, "lipari_takeovers_total"), "takeovers")
	b.ReportMetric(total(team, "process_cpu_seconds_total"), "controller-cpu-s")
	b.ReportMetric(total(team, "process_resident_memory_bytes")/(1<<20), "controller-MiB")
	b.ReportMetric(100*team[0].metric("lipari_runs_total")/deployments, "%-on-first")
	for _, c := range team {
		c.end(syscall.SIGTERM)
	}
}
