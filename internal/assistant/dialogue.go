package assistant

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/builder"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// converse replays a stored draft: the builder's questions, and then the filler's.
func (a *Assistant) converse(ctx context.Context, stored *store.Draft) (*Draft, error) {
	build, err := a.builderOf(ctx, stored)
	if err != nil {
		return nil, err
	}
	out := build(stored.Answers)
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
	if d.Question != nil && d.Question.ID == builder.TargetQuestion {
		answers := maps.Clone(stored.Answers)
		a.compareTargets(ctx, d.Question, func(kind string) *design.Design {
			answers[builder.TargetQuestion] = kind
			return build(answers).Design
		})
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

// builderOf returns the function from a draft's answers to its design.
func (a *Assistant) builderOf(ctx context.Context, stored *store.Draft) (func(answers map[string]string) builder.Output, error) {
	if stored.Finished {
		return func(map[string]string) builder.Output { return builder.Output{Design: startOf(stored)} }, nil
	}
	start := startOf(stored)
	in := builder.Input{Catalog: a.catalogOf(start), Start: start, Revisit: stored.Revisit}
	var err error
	in.Facts, err = a.facts(ctx, in.Start)
	return func(answers map[string]string) builder.Output {
		in.Answers = answers
		return builder.Build(in)
	}, err
}

// startOf returns the design that a draft began from. It may be partial, which is no fault here.
func startOf(stored *store.Draft) *design.Design {
	if stored.Start == "" {
		return nil
	}
	file := "" // from which no name can be taken
	if stored.Finished {
		file = stored.File
	}
	start, _ := design.Parse(file, []byte(stored.Start))
	if start != nil {
		start.File, start.Bundle = stored.File, stored.Bundle
	}
	return start
}

// askValues applies the answers that are values, and asks for the first that nothing supplies.
// Answers go into the design, unless they are secret or are for its inputs.
func (a *Assistant) askValues(d *Draft, answers map[string]string, previous *filler.Values) {
	// Faults of the design are reported when it is planned.
	catalog := a.catalogOf(d.Design)
	t, _ := topology.Resolve(catalog, d.Design)
	values, missing, _ := filler.Fill(t, filler.Sources{Previous: previous})
	for _, q := range missing {
		if answer, err := q.Accept(answers[q.ID]); err != nil {
			d.Question = &q
			break
		} else if q.Kind == design.AskSecret {
			d.Answered = append(d.Answered, Answered{Question: q})
		} else {
			d.Answered = append(d.Answered, Answered{q, answer})
		}
	}
	for _, v := range values.All() {
		if answer, err := v.Question.Accept(answers[v.Name]); err == nil && v.Question.ID != "" {
			d.set(t, v, answer)
		}
	}
	t, _ = topology.Resolve(catalog, d.Design)
	values, _, _ = filler.Fill(t, filler.Sources{Previous: previous, Answers: d.Answers})
	for i, described := range describeValues(values) {
		if q := values.All()[i].Question; q.ID != "" {
			d.Fields = append(d.Fields, Field{q, described})
		}
	}
}

// set gives a variable a value, in place of any that the design has.
func (d *Draft) set(t *topology.Topology, v filler.Value, answer string) {
	service, key, _ := strings.Cut(v.Name, ".")
	entry := d.Design.Service(service)
	if entry != nil && slices.ContainsFunc(entry.Set, func(s design.Setting) bool { return s.Name == key }) {
		entry.Set = slices.DeleteFunc(entry.Set, func(s design.Setting) bool { return s.Name == key })
		d.Design.Source = nil
	}
	if v.Secret || t.Service(service) == nil {
		d.Answers[v.Name] = answer
		return
	}
	entry = d.Design.Entry(service, t.Service(service).Component.Name)
	entry.Set, d.Design.Source = append(entry.Set, design.Setting{Name: key, Value: answer}), nil
}
