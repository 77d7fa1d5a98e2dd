package fleet_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lipari-deploy/lipari/internal/agent"
)

// BenchmarkTwoHundredAgents gives each of 200 real agents one step a round, all at once.
func BenchmarkTwoHundredAgents(b *testing.B) {
	const count = 200
	r, folder := newRig(b), b.TempDir()
	began := time.Now()
	machines, clients := make([]*machine, count), make([]*agent.Client, count)
	for i := range machines {
		machines[i] = r.boot(b, fmt.Sprint("m", i))
	}
	for i, m := range machines {
		clients[i] = r.dial(b, m)
	}
	enrolling := time.Since(began)
	for b.Loop() {
		var round errgroup.Group
		for i, m := range machines {
			round.Go(func() error {
				step, heard := task(`printf . >>"$FILE"; echo "$FILE"`, map[string]string{"FILE": filepath.Join(folder, m.name)}), ""
				result, err := clients[i].Run(b.Context(), step, func(line agent.Line) { heard = line.Text })
				if err == nil && (result.Error != "" || filepath.Base(heard) != m.name) {
					err = fmt.Errorf("%s gave %q after the line %q", m.name, result.Error, heard)
				}
				return err
			})
		}
		must(b, round.Wait())
	}
	for _, m := range machines {
		if marks, _ := os.ReadFile(filepath.Join(folder, m.name)); len(marks) != b.N {
			b.Errorf("%s ran %d steps of %d", m.name, len(marks), b.N)
		}
	}
	b.ReportMetric(float64(count*b.N)/b.Elapsed().Seconds(), "steps/s")
	b.ReportMetric(enrolling.Seconds(), "s-to-enrol")
}
