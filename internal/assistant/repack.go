package assistant

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/report"
)

const (
	// offerTimeLimit bounds the search for a re-packing that nobody has asked for.
	offerTimeLimit = time.Second
	// repackEffort, divided by the number of machines, bounds how many are tried.
	repackEffort = 400
)

// repack looks for machines that are worth emptying. If the request asks for that, the plan takes
// the result. Otherwise it is returned as an offer, or nil if there is none.
func (a *Assistant) repack(ctx context.Context, p *Plan, r Request) *report.Repack {
	if len(p.before.inventory.Machines) == 0 {
		return nil
	}
	limit := offerTimeLimit
	if r.Repack {
		limit = cmp.Or(r.TimeLimit, defaultTimeLimit)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	best := cheapestRepacking(ctx, p)
	if best == p {
		return nil
	}
	if r.Repack {
		*p = *best
		return nil
	}
	offer := &report.Repack{Saving: report.Money(p.layout.Cents - best.layout.Cents), Machines: len(slices.DeleteFunc(slices.Clone(best.layout.Machines), func(m *inventory.Machine) bool { return m.Managed })), Moves: []string{}}
	for _, i := range p.layout.Instances {
		if best.vacated[i.Machine] {
			offer.Moves = append(offer.Moves, i.Name)
		}
	}
	return offer
}

// cheapestRepacking empties as many machines as can be without losing data, and then keeps each
// that costs nothing to keep, so that few instances move.
func cheapestRepacking(ctx context.Context, p *Plan) *Plan {
	kept := slices.DeleteFunc(slices.Clone(p.layout.Machines), func(m *inventory.Machine) bool {
		return m.Owned || m.Cents == 0 || p.before.inventory.Machines[m.Name] == nil
	})
	if len(kept) == 0 {
		return p
	}
	all := map[string]bool{}
	for _, m := range kept {
		all[m.Name] = true
	}
	if fresh := vacating(ctx, p, all); fresh == nil || fresh.layout.Cents >= p.layout.Cents {
		return p
	}
	// What holds data is asked last and oldest last, since the oldest may have the only whole copy.
	movable, losses := stateless(p, all), dataLoss(p)
	trials := max(2, repackEffort/len(kept))
	best := cmp.Or(vacating(ctx, p, movable), p)
	holders := slices.DeleteFunc(slices.Clone(kept), func(m *inventory.Machine) bool { return movable[m.Name] })
	for _, m := range slices.Backward(holders[max(0, len(holders)-trials):]) {
		if tried := vacating(ctx, p, toggled(best.vacated, m.Name)); tried != nil && losesOnly(tried, losses) {
			best = tried
		}
	}
	for _, m := range kept[:min(len(kept), trials)] {
		if !best.vacated[m.Name] {
			continue
		}
		if tried := vacating(ctx, p, toggled(best.vacated, m.Name)); tried != nil && tried.layout.Cents <= best.layout.Cents {
			best = tried
		}
	}
	if best.layout.Cents >= p.layout.Cents || !losesOnly(best, losses) {
		return p
	}
	return best
}

// losesOnly reports whether a plan loses no data besides the given.
func losesOnly(p *Plan, losses []string) bool {
	return !slices.ContainsFunc(dataLoss(p), func(loss string) bool { return !slices.Contains(losses, loss) })
}

// vacating lays a plan out again without some machines, or returns nil.
func vacating(ctx context.Context, p *Plan, machines map[string]bool) *Plan {
	tried := *p
	tried.vacated = machines
	if place(ctx, &tried, p.layout.Topology, defaultTimeLimit) != nil || len(wokenServices(tried.layout)) > 0 {
		return nil
	}
	return &tried
}

// stateless picks the machines on which no instance holds data.
func stateless(p *Plan, machines map[string]bool) map[string]bool {
	picked := maps.Clone(machines)
	for _, i := range p.layout.Instances {
		if len(i.Data) > 0 {
			delete(picked, i.Machine)
		}
	}
	return picked
}

func toggled(set map[string]bool, name string) map[string]bool {
	other := map[string]bool{name: true}
	maps.Copy(other, set)
	if set[name] {
		delete(other, name)
	}
	return other
}
