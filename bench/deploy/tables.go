package main

import (
	"fmt"
	"io"
	"runtime"
)

func (t timing) String() string {
	if t.wall.Seconds() < 10 {
		return fmt.Sprintf("%.2f s (%.1f)", t.wall.Seconds(), t.processor.Seconds())
	}
	return fmt.Sprintf("%.1f s (%.0f)", t.wall.Seconds(), t.processor.Seconds())
}

// printTables writes the results in Markdown.
func printTables(w io.Writer, ours lipariResults, theirs ansibleResults) {
	fmt.Fprintf(w, "%d machines on %d cores, against %s. Processor seconds are in brackets. Both sites work.\n\n",
		len(ours.first.plan.Machines), runtime.NumCPU(), theirs.version)
	fmt.Fprint(w, "| Work | Lipari | Ansible | Times faster | Target | Verdict |\n|---|---|---|---|---|---|\n")
	for _, row := range []struct {
		work         string
		ours, theirs timing
		target       float64
	}{
		{"First deployment", ours.first.timing, theirs.first, 2},
		{"A later deployment, layers cached", ours.later.timing, theirs.first, 5},
		{"Nothing to do", ours.idle, theirs.idle, 20},
	} {
		ratio, verdict := row.theirs.wall.Seconds()/row.ours.wall.Seconds(), "pass"
		if ratio < row.target {
			verdict = "miss"
		}
		fmt.Fprintf(w, "| %s | %s | %s | %.1f | %.0f | %s |\n", row.work, row.ours, row.theirs, ratio, row.target, verdict)
	}
	fmt.Fprint(w, "\n| Lipari's run | Whole command | Critical path | Over it |\n|---|---|---|---|\n")
	for _, row := range []struct {
		work string
		up
	}{{"First", ours.first}, {"Later", ours.later}} {
		fmt.Fprintf(w, "| %s | %.1f s | %.1f s | %.0f%% |\n", row.work, row.wall.Seconds(), row.critical.Seconds(), 100*(row.wall.Seconds()/row.critical.Seconds()-1))
	}
}
