package planner

import (
	"fmt"
	"strings"
	"testing"
)

func benchmark(b *testing.B, name string, p problem) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		var plan []Step
		for b.Loop() {
			plan = mustPlan(b, p)
		}
		b.ReportMetric(float64(len(plan)), "steps")
	})
}

func BenchmarkFarm(b *testing.B) {
	benchmark(b, "deploy", problem{farmTypes, Configuration{}, farm(1, 2)})
}

func BenchmarkInstances(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		old, renewed := farm(numbers(0, n/4)...), farm(numbers(n, n/4)...)
		benchmark(b, fmt.Sprint("deploy/", n), problem{farmTypes, Configuration{}, old})
		benchmark(b, fmt.Sprint("unchanged/", n), problem{farmTypes, old, old})
		benchmark(b, fmt.Sprint("remove/", n), problem{farmTypes, old, Configuration{}})
		benchmark(b, fmt.Sprint("replace/", n), problem{farmTypes, old, renewed})

		var star strings.Builder
		for i := range n {
			fmt.Fprintf(&star, "replica%[1]d=up primary.address>replica%[1]d replica%[1]d.dump>primary ", i)
		}
		benchmark(b, fmt.Sprint("circular/", n), problem{parseTypes(replication), Configuration{}, parseConfiguration(star.String() + "primary=up")})
	}
}

// Two lifecycles unlock each other a state at a time, and keep every port that they have provided.
func BenchmarkLongLifecycles(b *testing.B) {
	const n = 500
	var left, right []string
	var provided, bindings string
	for i := range n {
		provided += fmt.Sprintf(" +#%d", i)
		left = append(left, fmt.Sprintf("s%d -b%d%s", i, i-1, strings.ReplaceAll(provided, "#", "a")))
		right = append(right, fmt.Sprintf("s%d -a%d%s", i, i, strings.ReplaceAll(provided, "#", "b")))
		bindings += fmt.Sprintf(" a.b%d>b b.a%d>a", i, i)
	}
	left[0] = "s0 +a0"
	types := parseTypes("a: " + strings.Join(left, ",") + "; b: " + strings.Join(right, ","))
	benchmark(b, fmt.Sprint(n), problem{types, Configuration{}, parseConfiguration(fmt.Sprintf("a=s%d b=s%d", n-1, n-1) + bindings)})
}
