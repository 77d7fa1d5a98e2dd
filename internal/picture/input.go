// Package picture draws deployments and lifecycles, as SVG, DOT and plain text. The same input always
// gives the same bytes.
package picture

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/report"
)

// A Phase says how an instance or a machine is doing. The zero value says nothing, as in a plan.
type Phase string

// The phases.
const (
	Waiting Phase = "waiting"
	Working Phase = "working"
	Done    Phase = "done"
	Failed  Phase = "failed"
)

// Live is where an instance or a machine stands.
type Live struct {
	// State is the last one reached, if any.
	State string
	Phase Phase
}

// Input is what a picture shows.
type Input struct {
	Title     string
	Simulated bool
	Machines  []report.Machine
	Bindings  []report.Binding
	Public    []report.PublicPort
	// Live is by instance and MachineLive by machine. Either may be nil. Neither moves anything, so
	// a picture that is drawn again at each event stands still.
	Live, MachineLive map[string]Live
	// MarkNew points out the machines and instances that do not exist yet.
	MarkNew bool
}

// FromPlan shows what a plan leads to, or what a removal takes away.
func FromPlan(p *report.Plan) Input {
	in := Input{Title: p.Name, Simulated: p.Simulated, Machines: p.Machines, Bindings: p.Bindings, Public: p.PublicPorts, MarkNew: p.Existing}
	if p.Removal {
		in.Machines = p.Leaving
	}
	return in
}

// FromStatus shows a deployment with its health.
func FromStatus(s *report.Status) Input {
	in := Input{Title: s.Name, Simulated: s.Simulated, Machines: s.Machines, Bindings: s.Bindings,
		Live: map[string]Live{}, MachineLive: map[string]Live{}}
	// Until a run has finished, an instance without a fault may still be short of its goal.
	sound := Done
	if s.State == report.Changing || s.State == report.Failed {
		sound = ""
	}
	for _, m := range s.Machines {
		down := m.State != "" && m.State != "running" && s.State != report.Changing
		if down {
			in.MachineLive[m.Name] = Live{m.State, Failed}
		}
		for _, i := range m.Instances {
			in.Live[i.Name] = Live{i.State, sound}
			if down || i.Fault != "" && s.State != report.Changing {
				in.Live[i.Name] = Live{i.State, Failed}
			}
		}
	}
	for _, e := range s.Endpoints {
		in.Public = append(in.Public, report.PublicPort{Service: e.Service, Scheme: schemeOf(e.URL)})
	}
	return in
}

// FromRun shows a plan as far as some of its run's events have taken it.
func FromRun(p *report.Plan, events []report.Event) Input {
	phases := map[int]Phase{}
	for _, e := range events {
		if phase, moves := phaseAfter[e.Kind]; moves {
			phases[e.Step] = phase
		}
	}
	in := FromPlan(p)
	in.MarkNew, in.Live, in.MachineLive = false, map[string]Live{}, map[string]Live{}
	for _, step := range p.Steps {
		phase, begun := phases[step.ID]
		if !begun {
			phase = Waiting
		}
		switch {
		case step.Instance != "":
			in.Live[step.Instance] = in.Live[step.Instance].after(phase, step.To)
		case step.Do == "boot":
			in.MachineLive[step.Machine] = Live{}.after(phase, "running")
		case step.Do == "destroy":
			in.MachineLive[step.Machine] = Live{}.after(phase, "removed")
		case step.Provider != "":
			in.Live[step.Provider] = in.Live[step.Provider].after(phase, "")
		}
	}
	for _, m := range in.Machines {
		for _, i := range m.Instances {
			if _, touched := in.Live[i.Name]; touched {
				continue
			}
			in.Live[i.Name] = Live{i.State, Done}
			if p.Removal {
				in.Live[i.Name] = in.MachineLive[m.Name]
			}
		}
	}
	return in
}

var phaseAfter = map[report.EventKind]Phase{
	report.StepStarted: Working, report.StepDone: Done, report.StepFailed: Failed, report.StepSkipped: Waiting,
}

// byUrgency lists the phases, each of which hides those before it.
var byUrgency = []Phase{Done, Waiting, Working, Failed}

// after takes one more step into account, which leads to a state if that is not empty.
func (l Live) after(step Phase, state string) Live {
	if step == Done && state != "" {
		l.State = state
	}
	if slices.Index(byUrgency, step) > slices.Index(byUrgency, l.Phase) {
		l.Phase = step
	}
	return l
}
