package assistant

import (
	"testing"

	"github.com/lipari-deploy/lipari/internal/design"
)

func openSimulated(b *testing.B) *Assistant {
	b.Setenv("LIPARI_SIMULATED_PACE", "0")
	a, err := Open(b.Context(), Options{Home: b.TempDir(), Cache: b.TempDir()})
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
