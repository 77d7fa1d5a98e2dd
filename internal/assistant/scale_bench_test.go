package assistant

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/design"
)

// BenchmarkScale runs the farm on machines that take no time, which leaves Lipari's own. Each
// replica of WordPress has a machine to itself, and the other services take three.
func BenchmarkScale(b *testing.B) {
	for _, work := range []string{"plan", "up", "up-again"} {
		for _, machines := range []int{100, 1000} {
			b.Run(fmt.Sprintf("%s/%d", work, machines), func(b *testing.B) {
				d := farm(b)
				d.Service("wordpress").Replicas = machines - 3
				a := openSimulated(b)
				if work == "up-again" {
					planAndRun(b, a, d, machines, true)
				}
				peak := watchHeap()
				for b.Loop() {
					if work == "up" {
						a = openSimulated(b)
					}
					planAndRun(b, a, d, machines, work != "plan")
				}
				b.ReportMetric(peak(), "peak-heap-MB")
			})
		}
	}
}

func planAndRun(b *testing.B, a *Assistant, d *design.Design, machines int, run bool) {
	p, err := a.Plan(b.Context(), Request{Design: d})
	if err != nil {
		b.Fatal(err)
	}
	if got := len(p.Report.Machines); got != machines {
		b.Fatalf("the plan has %d machines, want %d", got, machines)
	}
	if run {
		var r *Run
		if r, err = a.Start(b.Context(), p, RunOptions{}); err == nil {
			err = r.Wait()
		}
	}
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(len(p.Report.Steps)), "steps")
}

// watchHeap samples the heap and the stacks, garbage included, until their peak is asked for.
func watchHeap() (peak func() float64) {
	runtime.GC()
	stop, result := make(chan struct{}), make(chan float64)
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
		for most := uint64(0); ; {
			metrics.Read(samples)
			most = max(most, samples[0].Value.Uint64()+samples[1].Value.Uint64())
			select {
			case <-stop:
				result <- float64(most) / 1e6
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	return func() float64 {
		close(stop)
		return <-result
	}
}
