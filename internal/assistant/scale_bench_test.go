//go:build unix

package assistant

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"syscall"
	"testing"
	"time"
)

// BenchmarkScale runs the farm on machines that take no time, which leaves Lipari's own. Each
// replica of WordPress has a machine to itself, and the other services take three.
func BenchmarkScale(b *testing.B) {
	for _, work := range []string{"plan", "up", "up-again", "update"} {
		for _, machines := range []int{100, 1000} {
			b.Run(fmt.Sprintf("%s/%d", work, machines), func(b *testing.B) {
				d := farm(b)
				d.Service("wordpress").Replicas = machines - 3
				a := openSimulated(b)
				if work == "up-again" || work == "update" {
					planAndRun(b, a, Request{Design: d}, machines, true)
				}
				peak, before := watchHeap(), processorTime(b)
				for b.Loop() {
					request := Request{Design: d}
					switch work {
					case "up":
						a = openSimulated(b)
					case "update":
						request.Rotate = []string{"wordpress.secret_key"}
					}
					planAndRun(b, a, request, machines, work != "plan")
				}
				b.ReportMetric((processorTime(b)-before).Seconds()/float64(b.N), "cpu-s/op")
				b.ReportMetric(peak(), "peak-heap-MB")
			})
		}
	}
}

func planAndRun(b *testing.B, a *Assistant, request Request, machines int, run bool) {
	p, err := a.Plan(b.Context(), request)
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

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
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
