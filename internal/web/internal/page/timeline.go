package page

import (
	"cmp"
	"fmt"
	"time"

	"github.com/lipari-deploy/lipari/internal/progress"
)

// leastSpan keeps the first steps of a run from filling the whole timeline.
const leastSpan = 10 * time.Second

// lettersAcross is about how many fit along a lane.
const lettersAcross = 84

// A lane is one machine's row of the timeline.
type lane struct {
	progress.Machine
	steps []*progress.Step
}

func (f Frame) lanes() []lane {
	steps := map[string][]*progress.Step{}
	for _, step := range f.Run.Steps {
		if step.Notable() {
			steps[step.Machine] = append(steps[step.Machine], step)
		}
	}
	var lanes []lane
	for _, m := range f.Run.Machines() {
		if len(steps[m.Name]) > 0 {
			lanes = append(lanes, lane{m, steps[m.Name]})
		}
	}
	return lanes
}

// activity says what a machine is doing, or waiting for.
func (l lane) activity() string {
	switch l.State {
	case progress.Working:
		return dotted(l.Step.Title, l.Step.Activity)
	case progress.Waiting:
		return "waiting for: " + l.Awaited.Title
	case progress.Broken:
		return "failed: " + l.Step.Title
	}
	return string(l.State)
}

// span is the time that the timeline's width stands for.
func (f Frame) span() time.Duration {
	switch elapsed := f.Run.Elapsed(f.Now); {
	case f.Whole > 0:
		return f.Whole
	case f.Run.Over():
		return max(elapsed, time.Millisecond)
	default:
		return max(elapsed+elapsed/10, leastSpan)
	}
}

func (f Frame) percent(d time.Duration) string {
	return fmt.Sprintf("%.2f%%", 100*d.Seconds()/f.span().Seconds())
}

func (f Frame) left(s *progress.Step) string { return f.percent(s.Started.Sub(f.Run.Started)) }

// width leaves even the briefest step enough to be clicked.
func (f Frame) width(s *progress.Step) string { return f.percent(max(s.Elapsed(f.Now), f.span()/150)) }

// label is the longest name for a step that fits its bar, if any does.
func (f Frame) label(s *progress.Step) string {
	room := int(lettersAcross*s.Elapsed(f.Now)/f.span()) - 1
	for _, label := range []string{s.Title, cmp.Or(s.Instance, s.Do), cmp.Or(s.Service, s.Do)} {
		if len(label) <= room {
			return label
		}
	}
	return ""
}

// ticks are a few round times along the timeline.
func (f Frame) ticks() []time.Duration {
	interval := time.Second
	for _, seconds := range []time.Duration{2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600} {
		if f.span()/interval > 6 {
			interval = seconds * time.Second
		}
	}
	var ticks []time.Duration
	for at := time.Duration(0); at < f.span()*9/10; at += interval {
		ticks = append(ticks, at)
	}
	return ticks
}
