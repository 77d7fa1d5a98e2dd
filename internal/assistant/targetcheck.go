package assistant

import (
	"context"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/firewall"
	"github.com/lipari-deploy/lipari/internal/fleet"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/programs"
	"github.com/lipari-deploy/lipari/internal/report"
)

// CheckTarget returns an *UnusableTarget if the plan cannot run from this host, or says which quota
// it would exceed.
func (a *Assistant) CheckTarget(ctx context.Context, p *Plan) error {
	if err := p.obstacles(); err != nil {
		return err
	}
	// A removal is always tried: a full disk must not stand in the way of freeing it.
	if len(p.steps) == 0 || p.Report.Removal {
		return nil
	}
	if slices.ContainsFunc(p.wanted, func(t design.Target) bool { return t.Transport != "" }) {
		if err := fleet.Ready(a.options.Home); err != nil {
			return fmt.Errorf("cannot reach agents over XMPP: %w", err)
		}
	}
	for _, id := range p.targets.IDs() {
		t := p.targets[id]
		// A cloud has answered already, perhaps to credentials that a diagnosis cannot see.
		if !t.Cloud {
			if diagnosis := diagnose(ctx, t); !diagnosis.Usable {
				others := slices.DeleteFunc(a.Doctor(ctx), func(d report.Diagnosis) bool { return !d.Usable || d.Target == diagnosis.Target })
				return &UnusableTarget{Diagnosis: diagnosis, Others: others}
			}
		}
		if err := p.checkAgents(id); err != nil {
			return err
		}
		orders := p.newOrders(id)
		if len(orders) > 0 {
			if err := t.Provider.Admit(ctx, orders); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkAgents finds a missing agent before a machine is paid for.
func (p *Plan) checkAgents(id string) error {
	for _, m := range p.layout.Machines {
		if m.Target == id && m.Architecture != "" {
			if _, err := p.targets[id].Agents.ProgramHash(programs.Agent, m.Architecture); err != nil {
				return err
			}
		}
	}
	return nil
}

// newOrders lists the machines that a plan adds on one target. One that was ordered before may
// exist, and count against the quota already.
func (p *Plan) newOrders(id string) []launcher.Order {
	var deployment string
	if p.before.stored != nil {
		deployment = p.before.stored.ID
	}
	groups, _ := firewall.Policy{Target: id, Layout: p.layout, Inventory: p.before.inventory}.Wanted()
	var orders []launcher.Order
	for _, group := range groups {
		for _, name := range group.Machines {
			if p.before.inventory.Machines[name] == nil {
				order := p.layout.Machine(name).Order(deployment)
				order.Group = group.Name
				orders = append(orders, order)
			}
		}
	}
	return orders
}
