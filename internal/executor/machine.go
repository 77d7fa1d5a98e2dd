package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/launcher"
)

// Deadlines of the steps that a provider carries out. A first boot may have to build an image.
const (
	bootTimeout     = 30 * time.Minute
	connectTimeout  = 3 * time.Minute
	providerTimeout = 5 * time.Minute
)

// call puts the step on record, and then calls the provider under a deadline.
func (e *execution) call(ctx context.Context, timeout time.Duration, do func(context.Context, launcher.Provider) error) error {
	if err := e.Journal.Flush(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := do(ctx, e.Target.Provider)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("not done after %s: %w", timeout, err)
	}
	return err
}

func (e *execution) boot(ctx context.Context) error {
	m := e.machine(e.step.Machine)
	var made launcher.Machine
	err := e.call(ctx, bootTimeout, func(ctx context.Context, p launcher.Provider) (err error) {
		order := launcher.Order{
			Deployment: e.Credentials.Deployment, Name: m.Name, Offer: m.Offer, System: m.System,
			Features: m.Features, AuthorizedKey: e.Credentials.AuthorizedKey,
		}
		if err := e.Target.Agents.Enrol(ctx, e.Credentials, m, &order); err != nil {
			return err
		}
		made, err = p.Boot(ctx, order, e.waiting)
		return err
	})
	if err != nil {
		return err
	}
	if !m.Booted() {
		m.Address, m.User, m.HostKey = made.Address, made.User, made.HostKey
		e.locked(func() {
			e.inv.Machines[m.Name] = m
			e.Journal.Put(m)
		})
	}
	_, err = e.connect(ctx, m.Name)
	return err
}

func (e *execution) destroy(ctx context.Context) error {
	m := e.machine(e.step.Machine)
	e.sessions.drop(m.Name)
	err := e.call(ctx, providerTimeout, func(ctx context.Context, p launcher.Provider) error {
		return errors.Join(p.Destroy(ctx, e.Credentials.Deployment, m.Name), e.Target.Agents.Revoke(ctx, e.Credentials, m.Name))
	})
	if err != nil {
		return err
	}
	e.locked(func() {
		// In a removal the instances are still listed. The machine's record stays with them, so
		// that after a crash it shows as lost.
		for _, i := range e.inv.Instances {
			if i.Machine == m.Name {
				return
			}
		}
		delete(e.inv.Machines, m.Name)
		e.Journal.Delete(m)
	})
	return nil
}

func (e *execution) release(ctx context.Context) error {
	return e.call(ctx, providerTimeout, func(ctx context.Context, p launcher.Provider) error {
		return errors.Join(p.Release(ctx, e.Credentials.Deployment), e.Target.Agents.Revoke(ctx, e.Credentials, ""))
	})
}

func (e *execution) expose(ctx context.Context) error {
	endpoints := e.Renderer.Layout.Endpoints
	endpoint := *endpoints[slices.IndexFunc(endpoints, func(other *inventory.Endpoint) bool { return other.Key() == e.step.Key })]
	record := func(endpoint inventory.Endpoint) {
		e.locked(func() {
			e.inv.Endpoints[endpoint.Key()] = &endpoint
			e.Journal.Put(&endpoint)
		})
	}
	record(endpoint)
	return e.call(ctx, providerTimeout, func(ctx context.Context, p launcher.Provider) (err error) {
		endpoint.Host, err = p.Expose(ctx, e.machine(endpoint.Machine).Handle(e.Credentials.Deployment), endpoint.Port)
		if err == nil {
			record(endpoint)
		}
		return err
	})
}

func (e *execution) conceal(ctx context.Context) error {
	var endpoint *inventory.Endpoint
	e.locked(func() { endpoint = e.inv.Endpoints[e.step.Key] })
	if !e.step.Offline {
		err := e.call(ctx, providerTimeout, func(ctx context.Context, p launcher.Provider) error {
			return p.Conceal(ctx, e.machine(endpoint.Machine).Handle(e.Credentials.Deployment), endpoint.Port)
		})
		if err != nil {
			return err
		}
	}
	e.locked(func() {
		delete(e.inv.Endpoints, endpoint.Key())
		e.Journal.Delete(endpoint)
	})
	return nil
}
