// Package patch makes the tasks by which a machine tells its pending updates, takes them and reboots.
package patch

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/render"
)

var (
	//go:embed updates.sh
	updatesScript string
	//go:embed keep.sh
	keepScript string
	//go:embed updates.service
	serviceUnit []byte
	//go:embed updates.timer
	timerUnit []byte
)

const (
	timer = "lipari-updates.timer"
	// owed is made before a machine is touched. It is in memory, so only a reboot ends it.
	owed = "/run/lipari-reboot-required"
)

func updates(do string) *agent.Script {
	return &agent.Script{Name: "updates.sh", Text: updatesScript, Env: map[string]string{"DO": do}}
}

// Watch has a timer fetch the package lists, so that the reading "updates" need not.
func Watch() render.Work {
	work := render.Work{Readings: []agent.Reading{{Name: "updates", Run: *updates("reading")}}}
	work.Undo.Actions = []agent.Action{{Service: &agent.Service{Unit: timer, State: agent.Stopped}}}
	for _, file := range []agent.File{
		{Path: "/usr/local/libexec/lipari-updates", Content: []byte(updatesScript)},
		{Path: "/etc/systemd/system/lipari-updates@.service", Content: serviceUnit},
		{Path: "/etc/systemd/system/" + timer, Content: timerUnit},
	} {
		work.Task.Actions = append(work.Task.Actions, agent.Action{File: &file})
		work.Undo.Actions = append(work.Undo.Actions, agent.Action{File: &agent.File{Path: file.Path, Absent: true}})
	}
	work.Task.Actions = append(work.Task.Actions, agent.Action{Service: &agent.Service{Unit: timer, State: agent.Running}})
	work.Undo.Actions = append(work.Undo.Actions, agent.Action{Run: updates("forget")})
	work.Task.Checks = []agent.Check{{Unit: timer}}
	work.Task.Timeout, work.Undo.Timeout = 2*time.Minute, 2*time.Minute
	return work
}

// Pending is what a machine has yet to take.
type Pending struct {
	// Security and Other name packages. Held counts those that apt keeps back.
	Security, Other []string
	Held            int
	// Reboot says why it needs one even without them, or is empty.
	Reboot string
	// Failure says why the lists could not be fetched, or is empty.
	Failure string
}

// Packages lists them all, those for security first.
func (p Pending) Packages() []string { return slices.Concat(p.Security, p.Other) }

// Survey fetches the package lists and changes nothing else. ReadSurvey takes its outputs.
func Survey() agent.Task {
	return agent.Task{Actions: []agent.Action{{Run: updates("survey")}}, Timeout: 10 * time.Minute}
}

// ReadSurvey reads the outputs of a Survey.
func ReadSurvey(outputs map[string]string) Pending {
	held, _ := strconv.Atoi(outputs["held"])
	return Pending{
		Security: strings.Fields(outputs["security"]), Other: strings.Fields(outputs["other"]), Held: held,
		Reboot: outputs["reboot"], Failure: outputs["failure"],
	}
}

// Install takes all updates, and leaves the managed files as they are, or absent if they are.
func Install(managed []string) *render.Work {
	var paths strings.Builder
	for _, path := range managed {
		paths.WriteString(path + "\n")
	}
	files := func(do string) agent.Action {
		return agent.Action{Run: &agent.Script{Name: "keep.sh", Text: keepScript, Env: map[string]string{"DO": do}, Stdin: paths.String()}}
	}
	return &render.Work{Task: agent.Task{Timeout: time.Hour, Actions: []agent.Action{
		{File: &agent.File{Path: owed}}, files("keep"), {Packages: &agent.Packages{Upgrade: true}}, files("restore"),
	}}}
}

// Reboot ends before the machine goes down, so that its result is recorded and never asked for twice.
func Reboot() *render.Work {
	const script = "exec systemd-run --quiet --collect --on-active=1 --timer-property=AccuracySec=100ms systemctl reboot"
	return &render.Work{Task: agent.Task{Timeout: time.Minute, Actions: []agent.Action{
		{File: &agent.File{Path: owed}}, {Run: &agent.Script{Name: "reboot", Text: script}},
	}}}
}

// Rebooted passes once the machine has booted since Reboot.
func Rebooted() agent.Check {
	return agent.Check{Run: &agent.Script{Name: "rebooted", Text: "test ! -e " + owed}}
}
