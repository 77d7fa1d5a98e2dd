package live

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/progress"
	"github.com/lipari-deploy/lipari/internal/report"
)

// A frame is one picture of a run.
type frame struct {
	run           *progress.Run
	now           time.Time
	width, height int
	stopping      bool
}

// urgency orders the machines when there is not a line for each.
var urgency = []progress.MachineState{
	progress.Broken, progress.Working, progress.Waiting, progress.Queued, progress.Stopped, progress.Finished,
}

func (f frame) lines() []text.Line {
	title := text.Dotted(text.Strong(view.Heading(f.run)), view.Simulated(f.run.Simulated))
	if title.Width() > f.width && f.run.Simulated {
		title = text.Dotted(text.Caution("simulated"), text.Strong(view.Heading(f.run)))
	}
	var gap []text.Line
	if f.height >= 12 {
		gap = []text.Line{{}}
	}
	lines := slices.Concat([]text.Line{title}, gap, f.machines(f.height-2-2*len(gap)), gap, []text.Line{f.bar()})
	for i, line := range lines {
		lines[i] = line.Fit(f.width)
	}
	return lines
}

func (f frame) machines(room int) []text.Line {
	if room <= 0 {
		return nil
	}
	// Steps that belong to no machine get a line only while there is something to say of them.
	shown := slices.DeleteFunc(f.run.Machines(), func(m progress.Machine) bool {
		return m.Name == "" && m.State != progress.Working && m.State != progress.Broken
	})
	var hidden []progress.Machine
	if len(shown) > room {
		slices.SortStableFunc(shown, func(a, b progress.Machine) int {
			return slices.Index(urgency, a.State) - slices.Index(urgency, b.State)
		})
		shown, hidden = shown[:room-1], shown[room-1:]
	}
	nameWidth, countWidth := 0, 0
	for _, m := range shown {
		nameWidth = max(nameWidth, len(m.Name))
		countWidth = max(countWidth, 2*len(strconv.Itoa(m.Counts.Total))+1)
	}
	var lines []text.Line
	for _, m := range shown {
		lines = append(lines, f.machine(m, nameWidth, countWidth))
	}
	if len(hidden) > 0 {
		lines = append(lines, census(hidden))
	}
	return lines
}

func (f frame) machine(m progress.Machine, nameWidth, countWidth int) text.Line {
	mark, doing := f.activity(m)
	left := text.Join(mark, text.Spaces(1), text.Strong(m.Name).Pad(nameWidth+2), doing)
	if f.width < 50 {
		return left
	}
	var took, count text.Line
	if m.State == progress.Working {
		took = text.Faint(" " + view.Clock(m.Step.Elapsed(f.now)))
	}
	if m.Counts.Total > 0 {
		count = text.Faintf("%d/%d", m.Counts.Done, m.Counts.Total)
	}
	right := text.Join(took, count.AlignRight(countWidth+2))
	room := f.width - right.Width()
	return text.Join(left.Fit(room).Pad(room), right)
}

func (f frame) activity(m progress.Machine) (mark, doing text.Line) {
	switch m.State {
	case progress.Working:
		return f.spinner(), text.Dotted(text.Plain(m.Step.Title), text.Faint(m.Step.Activity), text.Faint(m.Step.Output))
	case progress.Waiting:
		return text.Faint("○"), text.Faint(view.WaitCause(m))
	case progress.Queued:
		return text.Faint("○"), text.Faint("waits for its turn: " + m.Step.Title)
	case progress.Broken:
		return text.Bad("✗"), text.Join(text.Bad("failed: "), text.Plain(m.Step.Title))
	case progress.Stopped:
		return text.Caution("-"), text.Faint("stopped at: " + m.Step.Title)
	}
	if slices.ContainsFunc(f.run.Plan.Leaving, func(leaving report.Machine) bool { return leaving.Name == m.Name }) {
		return text.Good("✓"), text.Plain("removed")
	}
	var instances []text.Line
	for _, i := range m.Instances {
		instances = append(instances, text.Join(text.Plain(i.Name), text.Faint(" "+i.State)))
	}
	return text.Good("✓"), text.Separate(text.Plain(", "), instances...)
}

func (f frame) spinner() text.Line {
	phases := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return text.Accent(string(phases[int(f.run.Elapsed(f.now)/frameInterval)%len(phases)]))
}

func census(machines []progress.Machine) text.Line {
	numbers := map[progress.MachineState]int{}
	for _, m := range machines {
		numbers[m.State]++
	}
	var parts []string
	for _, state := range urgency {
		if numbers[state] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", numbers[state], state))
		}
	}
	return text.Faintf("  %d more: %s", len(machines), strings.Join(parts, ", "))
}

func (f frame) bar() text.Line {
	counts := f.run.Counts()
	var failures, hint text.Line
	if counts.Failed > 0 {
		failures = text.Bad(fmt.Sprintf("%d failed", counts.Failed))
	}
	switch {
	case f.run.Over():
	case f.stopping:
		hint = text.Caution("stopping; ctrl+c leaves at once")
	case f.width >= 60:
		hint = text.Faint("ctrl+c stops")
	}
	figures := text.Dotted(text.Plainf("%d/%d steps", counts.Done, counts.Total), failures, text.Plain(view.Clock(f.run.Elapsed(f.now))), hint)
	length := max(min(f.width/3, 40), 1)
	filled := length * counts.Done / cmp.Or(counts.Total, 1)
	return text.Join(text.Accent(strings.Repeat("█", filled)), text.Faint(strings.Repeat("░", length-filled)), text.Spaces(2), figures)
}
