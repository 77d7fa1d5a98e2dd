package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/sshlink"
	"github.com/lipari-deploy/lipari/internal/target"
)

func (e *execution) boot(ctx context.Context) error {
	m := e.machine(e.step.Machine)
	if e.Targets[m.Target].Cloud && m.Address == "" && m.OneTimeKey == nil {
		private, public, err := sshlink.NewKey()
		if err != nil {
			return err
		}
		m.OneTimeKey = &inventory.KeyPair{Private: string(private), Public: public}
		e.recordMachine(m)
	}
	made, err := e.order(ctx, m)
	if err != nil {
		return err
	}
	if m.Address != made.Address && !m.Booted() {
		m.Address, m.Image, m.User, m.HostKey, m.NextHostKey = made.Address, made.Image, made.User, made.HostKey, ""
	}
	m.PublicAddress = made.PublicAddress
	e.recordMachine(m)
	if _, err := e.connect(ctx, m.Name); err != nil || m.OneTimeKey == nil {
		return err
	}
	return e.replaceHostKey(ctx, m)
}

// recordMachine stores a machine as it is now.
func (e *execution) recordMachine(m *inventory.Machine) {
	stored := *m
	e.locked(func() {
		records := []inventory.Record{&stored}
		if e.inv.Machines[m.Name].PublicAddress != m.PublicAddress {
			records = append(records, e.forgetEndpoints(m.Name)...)
		}
		e.inv.Machines[m.Name] = &stored
		e.Journal.Put(records...)
	})
}

// order boots the machine in its zone, or else in each other one that has its offer.
func (e *execution) order(ctx context.Context, m *inventory.Machine) (made launcher.Machine, err error) {
	layers, err := e.layersOf(m)
	if err != nil {
		return made, err
	}
	untried := slices.DeleteFunc(slices.Clone(m.Zones), func(zone string) bool { return zone == m.Zone })
	for {
		err = e.call(ctx, m.Target, bootTimeout, func(ctx context.Context, t *target.Target) error {
			order := m.Order(e.Credentials.Deployment)
			order.AuthorizedKey, order.Group, order.Layers = e.Credentials.AuthorizedKey, e.groupOf(m), layers
			err := t.Agents.Enrol(ctx, e.Credentials, m, &order)
			if err == nil {
				made, err = t.Provider.Boot(ctx, order, e.waiting)
			}
			return err
		})
		// A machine that exists has its disks in one zone.
		if !errors.As(err, new(*launcher.NoCapacity)) || m.Address != "" {
			return made, err
		}
		// A policy was verified with the machine in this zone.
		if d := e.Renderer.Layout.Topology.Design; len(untried) == 0 || d.Survive.Loss == "zone" || d.Policy != nil {
			m.Unavailable = true
			e.recordMachine(m)
			return made, fmt.Errorf("%w; the next \"lipari up\" solves again without %s, and shows the new price", err, m.Offer)
		}
		m.Zone, untried = untried[0], untried[1:]
		e.recordMachine(m)
		e.waiting(fmt.Sprintf("%v; trying zone %s instead", err, m.Zone))
	}
}

func (e *execution) layersOf(m *inventory.Machine) (layers []launcher.Layer, err error) {
	if e.Targets[m.Target].Cache == nil {
		return nil, nil
	}
	e.locked(func() {
		if e.layers == nil {
			e.layers, err = e.Renderer.Layers()
		}
		layers = e.layers[m.Name]
	})
	return layers, err
}

func (e *execution) groupOf(m *inventory.Machine) (name string) {
	e.locked(func() {
		if f := e.inv.Firewalls[m.Target]; f != nil {
			for _, group := range f.Groups {
				if slices.Contains(group.Machines, m.Name) {
					name = group.Name
				}
			}
		}
	})
	return name
}
