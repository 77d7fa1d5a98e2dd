package assistant

import (
	"fmt"
	"testing"

	"github.com/lipari-deploy/lipari/design"
)

func openSimulated(b *testing.B) *Assistant {
	b.Setenv("LIPARI_SIMULATED_PACE", "0")
	a, err := Open(Options{Home: b.TempDir(), Cache: b.TempDir()})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { a.Close() })
	return a
}

func farm(b *testing.B) *design.Design {
	d, err := design.Read("../../examples/wordpress-farm.yaml")
	if err != nil {
		b.Fatal(err)
	}
	d.Target.Kind = simulatedKind
	return d
}

// BenchmarkPlanFarm covers all that lies between a design and its plan: resolving, filling,
// solving, planning and rendering every task.
func BenchmarkPlanFarm(b *testing.B) {
	a, d := openSimulated(b), farm(b)
	for b.Loop() {
		if _, err := a.Plan(b.Context(), Request{Design: d}); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkRunSimulated plans and runs farms on machines that take no time, which leaves Lipari's own.
func BenchmarkRunSimulated(b *testing.B) {
	for _, replicas := range []int{100, 1000} {
		b.Run(fmt.Sprint(replicas), func(b *testing.B) {
			for b.Loop() {
				a, d := openSimulated(b), farm(b)
				d.Service("wordpress").Replicas = replicas
				p, err := a.Plan(b.Context(), Request{Design: d})
				if err != nil {
					b.Fatal(err)
				}
				run, err := a.Start(b.Context(), p, RunOptions{})
				if err == nil {
					err = run.Wait()
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
