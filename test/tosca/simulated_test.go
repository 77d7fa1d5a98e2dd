package tosca_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
)

// A rehearsal is an assistant whose machines are simulated.
type rehearsal struct {
	testing.TB
	*assistant.Assistant
}

func rehearse(t testing.TB, catalogs ...string) rehearsal {
	t.Setenv("LIPARI_SIMULATED_PACE", "0")
	a, err := assistant.Open(t.Context(), assistant.Options{Home: t.TempDir(), Cache: t.TempDir(), Catalogs: catalogs})
	must(t, err)
	t.Cleanup(func() { a.Close() })
	return rehearsal{t, a}
}

func simulate(d *design.Design) *design.Design {
	d.Target, d.Targets, d.Source = design.Target{Kind: "simulated"}, nil, nil
	for i := range d.Services {
		d.Services[i].Target = ""
	}
	return d
}

// tryPlan takes answers as names and values in turn.
func (r rehearsal) tryPlan(file string, answers ...string) (*assistant.Plan, error) {
	d, err := r.ReadDesign(file)
	if err != nil {
		return nil, err
	}
	request := assistant.Request{Design: simulate(d), Local: true, Answers: map[string]string{}}
	for i := 0; i < len(answers); i += 2 {
		request.Answers[answers[i]] = answers[i+1]
	}
	return r.Plan(r.Context(), request)
}

func (r rehearsal) plan(file string, answers ...string) *assistant.Plan {
	r.Helper()
	p, err := r.tryPlan(file, answers...)
	must(r, err)
	return p
}

var running = regexp.MustCompile(`^running (\w+)\.\w+ \(simulated\)`)

// run returns the scripts that each step ran, as INSTANCE.OPERATION, in order.
func (r rehearsal) run(p *assistant.Plan) map[int][]string {
	r.Helper()
	run, err := r.Start(r.Context(), p, assistant.RunOptions{})
	must(r, err)
	must(r, run.Wait())
	ran := map[int][]string{}
	for e, err := range r.Follow(r.Context(), run.ID, 0) {
		must(r, err)
		if found := running.FindStringSubmatch(e.Text); found != nil && e.Kind == report.StepWaiting {
			step := p.Report.Steps[e.Step-1]
			ran[e.Step] = append(ran[e.Step], step.Instance+step.Provider+"."+found[1])
		}
	}
	return ran
}

func comesAfter(steps []report.Step, later, earlier int) bool {
	return later > earlier && slices.ContainsFunc(steps[later-1].After, func(id int) bool { return id == earlier || comesAfter(steps, id, earlier) })
}

// runsInOrder holds only if the plan allows no other order of the operations.
func (r rehearsal) runsInOrder(p *assistant.Plan, operations string) {
	r.Helper()
	ran, lastStep, lastIndex := r.run(p), 0, 0
	for operation := range strings.FieldsSeq(operations) {
		step, index := 0, 0
		for id, scripts := range ran {
			if at := slices.Index(scripts, operation); at >= 0 {
				step, index = id, at
			}
		}
		inOrder := lastStep == 0 || step == lastStep && index > lastIndex || comesAfter(p.Report.Steps, step, lastStep)
		if step == 0 || !inOrder {
			r.Fatalf("%s is missing or may come too early, in %v", operation, ran)
		}
		lastStep, lastIndex = step, index
	}
}

func instancesByMachine(p *assistant.Plan) []string {
	var machines []string
	for _, m := range p.Report.Machines {
		words := []string{m.Offer}
		for _, i := range m.Instances {
			words = append(words, i.Name)
		}
		machines = append(machines, strings.Join(words, " "))
	}
	return machines
}
