package page

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/policy"
	"github.com/lipari-deploy/lipari/internal/scenario"
)

const (
	// maxDrawn bounds the workers in a picture, and maxSlots the capacity that is drawn slot by slot.
	maxDrawn = 9
	maxSlots = 12
	hues     = 5
)

// A Moment is the cluster after some steps of a property's trace.
type Moment struct{ Property, Step int }

func (m Moment) at(step int) string { return fmt.Sprintf("%d:%d", m.Property, step) }

// A Scene is a picture of the workers at a moment.
type Scene struct {
	Moment
	result  *policy.Result
	workers []*drawnWorker
	// hidden counts the workers that are not drawn.
	hidden int
}

type drawnWorker struct {
	name           string
	labels         []string
	capacity, load int
	held           []drawnFunction
	// current marks the worker of the last step.
	current bool
}

type drawnFunction struct {
	scenario.Function
	count, hue int
}

// NewScene draws a moment, or if there is no such moment, the end of the first counterexample. It
// returns nil if there is none of those either.
func NewScene(s *policy.Scenario, r *policy.Report, wanted *Moment) *Scene {
	if wanted == nil || wanted.Property < 0 || wanted.Property >= len(r.Results) || r.Results[wanted.Property].Trace == nil {
		first := slices.IndexFunc(r.Results, func(result policy.Result) bool { return !result.Holds && result.Trace != nil })
		if first < 0 {
			return nil
		}
		wanted = &Moment{first, len(r.Results[first].Trace)}
	}
	scene := &Scene{Moment: *wanted, result: &r.Results[wanted.Property]}
	scene.Step = min(max(scene.Step, 0), len(scene.result.Trace))
	directory := s.Directory()
	for _, selected := range scene.cast(s, directory) {
		scene.workers = append(scene.workers, scene.draw(s, directory, selected))
	}
	scene.hidden = r.Workers - len(scene.workers)
	return scene
}

// cast chooses the workers to draw: that of this step, those that the trace ends on, then the first.
func (s *Scene) cast(all *policy.Scenario, directory *scenario.Directory) []scenario.Selection {
	var chosen []scenario.Selection
	add := func(selected scenario.Selection) {
		if selected.Member = max(selected.Member, 0); len(chosen) < maxDrawn && !slices.Contains(chosen, selected) {
			chosen = append(chosen, selected)
		}
	}
	trace := s.result.Trace
	if s.Step > 0 {
		add(directory.Named(trace[s.Step-1].Worker)[0])
	}
	for i := len(trace) - 1; i >= 0 && len(chosen) < maxDrawn; i-- {
		add(directory.Named(trace[i].Worker)[0])
	}
	for member := range maxDrawn {
		for entry := range all.Workers {
			if member < all.Workers[entry].Size() {
				add(scenario.Selection{Entry: entry, Member: member})
			}
		}
	}
	slices.SortFunc(chosen, func(a, b scenario.Selection) int {
		return slices.Compare([]int{a.Entry, a.Member}, []int{b.Entry, b.Member})
	})
	return chosen
}

func (s *Scene) draw(all *policy.Scenario, directory *scenario.Directory, selected scenario.Selection) *drawnWorker {
	entry := &all.Workers[selected.Entry]
	w := &drawnWorker{name: entry.Member(selected.Member), labels: entry.Labels, capacity: entry.Capacity}
	counts := map[string]int{}
	for _, running := range all.Initial {
		found := directory.Find(running.Worker.Text)
		if slices.Contains(found, selected) || slices.Contains(found, scenario.Selection{Entry: selected.Entry, Member: scenario.Whole}) {
			counts[running.Function.Text] += running.Count
		}
	}
	for _, step := range s.result.Trace[:s.Step] {
		if w.current = step.Worker == w.name; w.current && step.Op == "schedule" {
			counts[step.Function]++
		} else if w.current {
			counts[step.Function]--
		}
	}
	tags := all.Tags()
	for _, f := range all.Functions {
		if n := counts[f.Name]; n > 0 {
			w.held, w.load = append(w.held, drawnFunction{f, n, slices.Index(tags, f.Tag) % hues}), w.load+n*f.Size
		}
	}
	return w
}

// slots has the class of each unit of capacity.
func (w *drawnWorker) slots() []string {
	var classes []string
	for _, f := range w.held {
		classes = append(classes, slices.Repeat([]string{f.class()}, f.count*f.Size)...)
	}
	return append(classes, make([]string, w.capacity-w.load)...)
}

func (f drawnFunction) class() string { return fmt.Sprintf("held hue-%d", f.hue) }

func (f drawnFunction) caption() string {
	return f.Name + when(f.count > 1, fmt.Sprintf(" × %d", f.count))
}

func (s *Scene) last() int { return len(s.result.Trace) }

// caption tells the step that was just taken.
func (s *Scene) caption() string {
	if s.Step == 0 {
		return "The workers as they start."
	}
	step := s.result.Trace[s.Step-1]
	if step.Text != "" {
		return step.Text
	}
	return strings.TrimSpace(fmt.Sprintf("%s: %s on %s %s", step.Op, step.Function, step.Worker, when(step.Block != "", "by block "+step.Block)))
}

func (s *Scene) ending() string { return s.result.Explanation[len(s.result.Explanation)-1] }
