package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/topology"
	"github.com/lipari-deploy/lipari/internal/units"
)

// layOut gives a plan its layout. The solver may need more replicas than the design asks for, which
// wakes further requirements.
func (a *Assistant) layOut(ctx context.Context, p *Plan, t *topology.Topology, r Request) error {
	for replicated := []string(nil); ; {
		if err := place(ctx, p, t, cmp.Or(r.TimeLimit, defaultTimeLimit)); err != nil {
			return err
		}
		woken := wokenServices(p.layout)
		if len(woken) == 0 {
			p.replicated = replicated
			return checkBudget(p)
		}
		replicated = append(replicated, woken...)
		var err error
		if t, err = a.fill(p, r, replicated); err != nil {
			return err
		}
	}
}

func place(ctx context.Context, p *Plan, t *topology.Topology, limit time.Duration) error {
	offers, err := p.offers(ctx, t)
	if err != nil {
		return err
	}
	terms, err := p.volumeTerms(ctx, t)
	if err != nil {
		return err
	}
	solving, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	gone := p.seen.Lost()
	maps.Copy(gone, p.vacated)
	p.layout, err = placement.Place(solving, placement.Input{
		Topology: t, Offers: offers, Running: p.before.inventory, Lost: gone, Clouds: p.clouds(), Identity: p.values.Identity,
		Volumes: terms, LostVolumes: p.seen.LostVolumes,
	})
	if err == nil {
		return p.addAddresses(ctx)
	}
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return &Undecided{limit}
	}
	return asNoPlacement(err)
}

func wokenServices(l *placement.Layout) []string {
	var names []string
	for _, s := range l.Topology.Services {
		if len(s.Dormant) > 0 && len(l.Replicas(s.Name)) > 1 {
			names = append(names, s.Name)
		}
	}
	return names
}

func checkBudget(p *Plan) error {
	budget := p.design.Budget
	if budget.Cents == 0 || p.layout.Cents <= budget.Cents {
		return nil
	}
	return &NoPlacement{Causes: []string{
		placement.Cite(budget.At, "budget: "+units.FormatCents(budget.Cents)),
		fmt.Sprintf("the cheapest placement found costs %s a month", units.FormatCents(p.layout.Cents)),
	}}
}

// Solve finds the cheapest machines for a design as if nothing were deployed. Its plan has no steps,
// and it needs no value that plays no part in a layout.
func (a *Assistant) Solve(ctx context.Context, r Request) (*report.Plan, error) {
	nothing := &deployment{revision: &store.Revision{}, inventory: inventory.New()}
	var err error
	if r.Design, err = a.reshape(ctx, r, nothing); err != nil {
		return nil, err
	}
	r.layoutOnly = true
	p, t, err := a.prepare(ctx, r, nothing)
	if err == nil {
		err = a.layOut(ctx, p, t, r)
	}
	if err != nil {
		return nil, err
	}
	return describe(p), nil
}
