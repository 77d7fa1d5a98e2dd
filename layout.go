package lipari

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
)

// A Request asks for a layout or a plan.
type Request struct {
	Design *Design
	// Answers gives values that the design leaves open, by SERVICE.VARIABLE.
	Answers map[string]string
	// TimeLimit bounds the solver. It defaults to 10 seconds.
	TimeLimit time.Duration
}

func (r Request) inner() (assistant.Request, error) {
	if r.Design == nil || r.Design.inner == nil {
		return assistant.Request{}, errors.New("the request has no design; get one from ReadDesign or ParseDesign")
	}
	if r.TimeLimit < 0 {
		return assistant.Request{}, fmt.Errorf("the time limit cannot be %s; give more than 0, or 0 for the default", r.TimeLimit)
	}
	return assistant.Request{Design: r.Design.inner, Local: r.Design.local, Answers: r.Answers, TimeLimit: r.TimeLimit}, nil
}

// A Layout is the machines that a design takes, and what runs on each.
type Layout struct {
	Machines []Machine
	// Cents is the price of a month, in hundredths, with volumes and addresses.
	Cents int64
	// Optimal is false if the time limit came before the proof that no layout is cheaper.
	Optimal bool
	// Estimated means that a price is a guess.
	Estimated bool
}

// A Machine is one machine of a layout.
type Machine struct {
	Name, Offer, Zone string
	Cents             int64
	// Managed marks an entry that is no machine, but a cloud with the services that it prices by use.
	Managed   bool
	Instances []Instance
}

// An Instance is one replica of a service.
type Instance struct {
	Name, Service, Component string

	_ [0]func() // not comparable, so that it can gain a field of any type
}

// Solve finds the cheapest layout of a design, as if nothing were deployed. It asks the target for its
// offers, and changes nothing. Its error is a *[NoPlacement] if there is none.
func (a *Assistant) Solve(ctx context.Context, r Request) (*Layout, error) {
	request, err := r.inner()
	if err != nil {
		return nil, err
	}
	return call(ctx, a, func(ctx context.Context) (*Layout, error) {
		solved, err := a.inner.Solve(ctx, request)
		if err != nil {
			return nil, err
		}
		return new(layoutOf(solved)), ctx.Err() // a solver that is stopped gives its best so far
	})
}

func layoutOf(p *report.Plan) Layout {
	layout := Layout{Cents: int64(p.Cost), Optimal: p.Status == report.Optimal, Estimated: p.Estimated}
	for _, m := range p.Machines {
		machine := Machine{Name: m.Name, Offer: m.Offer, Zone: m.Zone, Cents: int64(m.Cost), Managed: m.Managed}
		for _, i := range m.Instances {
			machine.Instances = append(machine.Instances, Instance{Name: i.Name, Service: i.Service, Component: i.Component})
		}
		layout.Machines = append(layout.Machines, machine)
	}
	return layout
}
