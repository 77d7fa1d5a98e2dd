package executor

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strconv"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/target"
)

func (e *execution) associate(ctx context.Context) error {
	addresses := e.Renderer.Layout.Addresses
	wanted := *addresses[slices.IndexFunc(addresses, func(a *inventory.Address) bool { return a.Name == e.step.Key })]
	if e.step.Quiet {
		wanted.Settled = true
		e.recordAddress(wanted)
		return nil
	}
	intent := wanted
	e.locked(func() {
		// Until the move is known to be done, the next plan must reckon with the machine that had it.
		if known := e.inv.Addresses[wanted.Name]; known != nil {
			intent.Machine = known.Machine
		}
		if wanted.Forwarded {
			e.Journal.Put(slices.Concat(e.forgetEndpoints(intent.Machine), e.forgetEndpoints(wanted.Machine))...)
		}
	})
	e.recordAddress(intent)
	return e.call(ctx, wanted.Target, bootTimeout, func(ctx context.Context, t *target.Target) (err error) {
		order := launcher.AddressOrder{Deployment: e.Credentials.Deployment, Name: wanted.Name, Machine: wanted.Machine}
		if intent.Machine != wanted.Machine {
			order.From = intent.Machine
		}
		if wanted.IP, err = t.Addresses.Attach(ctx, order, e.waitingFor); err == nil {
			err = e.relist(ctx, t, intent.Machine, wanted.Machine)
		}
		if wanted.Settled = true; err == nil {
			e.recordAddress(wanted)
		}
		return err
	})
}

func (e *execution) relinquish(ctx context.Context) error {
	var old inventory.Address
	e.locked(func() { old = *e.inv.Addresses[e.step.Key] })
	old.Settled = false
	e.recordAddress(old)
	err := e.call(ctx, old.Target, releaseTimeout, func(ctx context.Context, t *target.Target) error {
		if err := t.Addresses.Relinquish(ctx, e.Credentials.Deployment, old.Name, e.waitingFor); err != nil || e.step.Machine == "" {
			return err
		}
		return e.relist(ctx, t, e.step.Machine)
	})
	if err == nil {
		e.locked(func() {
			delete(e.inv.Addresses, old.Name)
			e.Journal.Delete(&old)
		})
	}
	return err
}

func (e *execution) recordAddress(a inventory.Address) {
	e.locked(func() {
		e.inv.Addresses[a.Name] = &a
		e.Journal.Put(&a)
	})
}

// relist records the public addresses that machines have now, together with those of their endpoints.
// A connection to the old address is dead without a word, so it is closed: a task that was being
// followed over it is taken up again at the new one.
func (e *execution) relist(ctx context.Context, t *target.Target, machines ...string) error {
	listed, err := t.Provider.List(ctx, e.Credentials.Deployment)
	for _, found := range listed {
		moved := false
		e.locked(func() {
			known := e.inv.Machines[found.Name]
			if moved = known != nil && slices.Contains(machines, found.Name) && known.PublicAddress != found.PublicAddress; !moved {
				return
			}
			m := *known
			m.PublicAddress, e.inv.Machines[m.Name] = found.PublicAddress, &m
			records := []inventory.Record{&m}
			for _, endpoint := range e.inv.Endpoints {
				if endpoint.Machine == m.Name && endpoint.Host != "" {
					endpoint.Host = net.JoinHostPort(cmp.Or(m.PublicAddress, m.Address), strconv.Itoa(endpoint.Port))
					records = append(records, endpoint)
				}
			}
			e.Journal.Put(records...)
		})
		if moved {
			e.sessions.drop(found.Name)
		}
	}
	return err
}
