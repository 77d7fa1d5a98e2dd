package assistant

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lipari-deploy/lipari/internal/builder"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/units"
)

// probeTimeout bounds how long a dialogue waits for a cloud.
const probeTimeout = 20 * time.Second

// facts gathers what the builder needs to know of this home and its targets.
func (a *Assistant) facts(ctx context.Context, start *design.Design) (builder.Facts, error) {
	names, err := a.Names(ctx)
	facts := builder.Facts{Taken: names, Unclear: func(t design.Target) *design.Question { return a.unclearSetting(ctx, t) }}
	if start != nil && len(start.AllTargets()) > 0 {
		return facts, err
	}
	for _, d := range a.recentDiagnoses(ctx) {
		if d.Usable || d.Target == localKind {
			facts.Targets = append(facts.Targets, builder.Target{
				Kind: d.Target, Summary: d.Summary, Obstacle: obstacle(d),
				Fallback: d.Target == simulatedKind || d.Target == hostsKind,
			})
		}
	}
	return facts, err
}

// unclearSetting returns the question that a cloud has about its settings, or nil. Any other fault
// shows when the design is planned.
func (a *Assistant) unclearSetting(ctx context.Context, settings design.Target) *design.Question {
	t, err := a.target(settings, nil)
	if err != nil || !t.Cloud {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	_, err = t.Provider.Offers(ctx)
	unclear, asked := errors.AsType[*launcher.Unclear](err)
	if !asked {
		return nil
	}
	q := &design.Question{ID: unclear.Setting, Kind: design.AskText, Text: unclear.Question, Help: unclear.Help, Default: unclear.Default}
	for _, choice := range unclear.Choices {
		q.Kind, q.Default = design.AskOne, unclear.Choices[0]
		q.Choices = append(q.Choices, design.Choice{Value: choice, Label: choice})
	}
	return q
}

// compareTargets adds the design's monthly cost on each target to the question that offers them.
func (a *Assistant) compareTargets(ctx context.Context, q *design.Question, on func(kind string) *design.Design) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	for i, choice := range q.Choices {
		if choice.Value == hostsKind || choice.Value == simulatedKind {
			continue
		}
		p, err := a.afresh(ctx, Request{Design: on(choice.Value)}, func(*design.Design) {})
		if err != nil || p.layout.Topology.OnMachines() != p.layout.Topology {
			continue
		}
		cost := fmt.Sprintf(" This design costs %s a month there", units.FormatCents(p.layout.Cents))
		if estimated(p.layout.Machines) {
			cost += ", by an estimate"
		}
		q.Choices[i].Help += cost + "."
	}
}
