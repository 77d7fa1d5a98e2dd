package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
)

// A timing is what one command took. Its processor time includes that of its machines.
type timing struct{ wall, processor time.Duration }

// timed runs a command whose machines have their folders in home.
func timed(command *exec.Cmd, home string) (timing, []byte, error) {
	before, began := machineTime(home), time.Now()
	printed, err := output(command)
	if err != nil {
		return timing{}, nil, err
	}
	return timing{time.Since(began), command.ProcessState.UserTime() + command.ProcessState.SystemTime() + machineTime(home) - before}, printed, nil
}

// machineTime reads the cgroup of each deployment, which is at one of three depths.
func machineTime(home string) (total time.Duration) {
	deployments, _ := os.ReadDir(home)
	for _, deployment := range deployments {
		for _, parent := range []string{"", "*/", "*/*/"} {
			files, _ := filepath.Glob("/sys/fs/cgroup/" + parent + "lipari-" + deployment.Name() + "-*/cpu.stat")
			for _, file := range files {
				var microseconds time.Duration
				content, _ := os.ReadFile(file)
				if _, err := fmt.Sscanf(string(content), "usage_usec %d", &microseconds); err == nil {
					total += microseconds * time.Microsecond
				}
			}
		}
	}
	return total
}

func median(repeats int, measure func() (timing, error)) (timing, error) {
	timings := make([]timing, repeats)
	for i := range timings {
		var err error
		if timings[i], err = measure(); err != nil {
			return timing{}, err
		}
	}
	slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(a.wall, b.wall) })
	return timings[repeats/2], nil
}

// criticalPath returns the length of the plan's longest chain, with each step as long as it took.
// No order of the same steps could end sooner.
func criticalPath(plan *report.Plan, events []report.Event) (longest time.Duration) {
	started, took := map[int]time.Time{}, map[int]time.Duration{}
	for _, e := range events {
		switch e.Kind {
		case report.StepStarted:
			started[e.Step] = e.Time
		case report.StepDone:
			took[e.Step] = e.Time.Sub(started[e.Step])
		}
	}
	ends := map[int]time.Duration{}
	for _, step := range plan.Steps {
		for _, before := range step.After {
			ends[step.ID] = max(ends[step.ID], ends[before])
		}
		ends[step.ID] += took[step.ID]
		longest = max(longest, ends[step.ID])
	}
	return longest
}
