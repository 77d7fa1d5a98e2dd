package assistant

import (
	"context"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/builder"
	"github.com/lipari-deploy/lipari/design"
	"github.com/lipari-deploy/lipari/filler"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// converse replays a stored draft: the builder's questions, and then the filler's.
func (a *Assistant) converse(ctx context.Context, stored *store.Draft) (*Draft, error) {
	in := builder.Input{Catalog: a.catalog, Start: startOf(stored), Revisit: stored.Revisit, Answers: stored.Answers}
	var err error
	if in.Facts, err = a.facts(ctx, in.Start); err != nil {
		return nil, err
	}
	out := builder.Build(in)
	d := &Draft{ID: stored.ID, Updated: stored.Updated, Question: out.Next, Design: out.Design, Answers: map[string]string{}}
	for _, q := range out.Answered {
		d.Answered = append(d.Answered, Answered{q, stored.Answers[q.ID]})
	}
	if d.Question == nil {
		running, err := a.load(ctx, d.Design.Name)
		if err != nil {
			return nil, err
		}
		a.askValues(d, stored.Answers, running.revision.Values)
	}
	if d.Question != nil {
		if withdrawn, found := stored.Withdrawn[d.Question.ID]; found {
			if _, err := d.Question.Accept(withdrawn); err == nil {
				d.Question.Default = withdrawn
			}
		}
	}
	return d, nil
}

// startOf returns the design that a draft began from. It may be partial, which is no fault here.
func startOf(stored *store.Draft) *design.Design {
	if stored.Start == "" {
		return nil
	}
	start, _ := design.Parse("", []byte(stored.Start))
	if start != nil {
		start.File = stored.File
	}
	return start
}

func (a *Assistant) facts(ctx context.Context, start *design.Design) (builder.Facts, error) {
	names, err := a.Names(ctx)
	facts := builder.Facts{Taken: names}
	if start == nil || start.Target.Kind == "" {
		for _, d := range a.recentDiagnoses(ctx) {
			facts.Targets = append(facts.Targets, builder.Target{
				Kind: d.Target, Summary: d.Summary, Obstacle: obstacle(d), Rehearsal: d.Target == simulatedKind,
			})
		}
	}
	return facts, err
}

// askValues asks for the values that nothing else supplies. Answers go into the design, unless
// they are secret.
func (a *Assistant) askValues(d *Draft, answers map[string]string, previous *filler.Values) {
	// Faults of the design are reported when it is planned.
	t, _ := topology.Resolve(a.catalog, d.Design)
	_, questions, _ := filler.Fill(t, filler.Sources{Previous: previous})
	for _, q := range questions {
		answer, err := q.Accept(answers[q.ID])
		if err != nil {
			d.Question = &q
			return
		}
		if q.Kind == design.AskSecret {
			d.Answers[q.ID], answer = answer, ""
		} else {
			service, key, _ := strings.Cut(q.ID, ".")
			set(d.Design, t.Service(service), design.Setting{Name: key, Value: answer})
		}
		d.Answered = append(d.Answered, Answered{q, answer})
	}
}

func set(d *design.Design, s *topology.Service, setting design.Setting) {
	if d.Service(s.Name) == nil {
		d.Services = append(slices.Clip(d.Services), design.Service{Name: s.Name, Component: s.Component.Name})
	}
	entry := d.Service(s.Name)
	entry.Set = append(entry.Set, setting)
}
