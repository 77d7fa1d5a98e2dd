package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/topology"
	"github.com/lipari-deploy/lipari/internal/units"
)

// A wish is something that a design asks for, and could do without.
type wish struct {
	words string
	at    diag.Position
	// drop takes it out of a copy of the design. Several wishes are dropped last first.
	drop func(*design.Design)
}

// Reasons answers "why this many machines?": it solves the design afresh without each of its rules
// and replica counts in turn. The dearest wish comes first.
func (a *Assistant) Reasons(ctx context.Context, d *design.Design) ([]report.Reason, error) {
	return a.reasons(ctx, Request{Design: d})
}

func (a *Assistant) reasons(ctx context.Context, r Request) ([]report.Reason, error) {
	whole, err := a.afresh(ctx, r, func(*design.Design) {})
	if err != nil {
		return nil, err
	}
	reasons := []report.Reason{}
	for _, w := range wishes(whole.layout.Topology) {
		without, err := a.afresh(ctx, r, w.drop)
		if err != nil {
			continue // other wishes lean on it, so it has no price of its own
		}
		reason := report.Reason{
			Wish: w.words, Cost: report.Money(max(0, whole.layout.Cents-without.layout.Cents)),
			Machines: len(whole.layout.Machines) - len(without.layout.Machines),
		}
		if w.at.Line > 0 {
			reason.At = w.at
		}
		reason.Text = w.words + " costs " + price(reason, whole.layout.Optimal && without.layout.Optimal)
		reasons = append(reasons, reason)
	}
	slices.SortStableFunc(reasons, func(a, b report.Reason) int { return int(b.Cost - a.Cost) })
	return reasons, ctx.Err()
}

func price(r report.Reason, proved bool) string {
	text := "nothing"
	if r.Cost > 0 {
		text = units.FormatCents(int64(r.Cost)) + " a month"
	}
	if !proved {
		text = "about " + text
	}
	switch {
	case r.Machines == 1:
		text += ", and takes 1 more machine"
	case r.Machines > 1:
		text += fmt.Sprintf(", and takes %d more machines", r.Machines)
	}
	return text
}

// afresh lays out a changed copy of a design as if nothing were running, and with no budget.
func (a *Assistant) afresh(ctx context.Context, r Request, change func(*design.Design)) (*Plan, error) {
	d, c := r.Design, *r.Design
	c.Budget, c.Services = design.Budget{}, slices.Clone(d.Services)
	c.Apart, c.Together, c.Rules = slices.Clone(d.Apart), slices.Clone(d.Together), slices.Clone(d.Rules)
	change(&c)
	stored, err := orNothing(read(ctx, a, func(s *store.Store) (*store.Deployment, error) { return s.Deployment(ctx, d.Name) }))
	if err != nil {
		return nil, err
	}
	return a.sketch(ctx, Request{Design: &c, Local: r.Local}, &deployment{stored: stored, revision: &store.Revision{}, inventory: inventory.New()})
}

func wishes(t *topology.Topology) []wish {
	d := t.Design
	titles := func(g design.Group) []string {
		var titles []string
		for _, ref := range g.Services {
			titles = append(titles, t.Service(ref.Name).Title())
		}
		return titles
	}
	var list []wish
	for i, g := range d.Apart {
		list = append(list, wish{"keeping " + strings.Join(titles(g), " apart from "), g.At, func(d *design.Design) { d.Apart = slices.Delete(d.Apart, i, i+1) }})
	}
	for i, g := range d.Together {
		list = append(list, wish{"keeping " + strings.Join(titles(g), " with "), g.At, func(d *design.Design) { d.Together = slices.Delete(d.Together, i, i+1) }})
	}
	for i, rule := range d.Rules {
		list = append(list, wish{"the rule '" + strings.Join(strings.Fields(rule.Text), " ") + "'", rule.At, func(d *design.Design) { d.Rules = slices.Delete(d.Rules, i, i+1) }})
	}
	if d.Survive.Loss != "" {
		list = append(list, wish{"surviving the loss of a " + d.Survive.Loss, d.Survive.At, func(d *design.Design) { d.Survive = design.Survive{} }})
	}
	for _, s := range t.Services {
		if least := s.Component.Replicas.Min; s.Replicas > least && !s.Raised {
			list = append(list, replicasWish(s, least))
		}
	}
	return list
}

func replicasWish(s *topology.Service, least int) wish {
	w := wish{words: fmt.Sprintf("running %d of %s instead of %d", s.Replicas, s.Title(), least)}
	if s.Listed != nil {
		w.at = s.Listed.ReplicasAt
	}
	w.drop = func(d *design.Design) { d.Entry(s.Name, s.Component.Name).Replicas = least }
	return w
}
