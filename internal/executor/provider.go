package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/firewall"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/target"
)

// Deadlines of the steps that a provider carries out. A first boot may have to build an image.
const (
	bootTimeout     = 30 * time.Minute
	connectTimeout  = 3 * time.Minute
	providerTimeout = 10 * time.Minute
	releaseTimeout  = 20 * time.Minute
)

// call puts the step on record, and then calls a target under a deadline.
func (e *execution) call(ctx context.Context, id string, timeout time.Duration, do func(context.Context, *target.Target) error) error {
	if err := e.Journal.Flush(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := do(ctx, e.Targets[id])
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("not done after %s: %w", timeout, err)
	}
	return err
}

func (e *execution) secure(ctx context.Context) error {
	record := &inventory.Firewall{Target: e.step.Key}
	var groups []inventory.Group
	e.locked(func() {
		policy := firewall.Policy{Target: e.step.Key, AdminFrom: e.Targets[e.step.Key].AdminFrom, Layout: e.Renderer.Layout, Inventory: e.inv}
		record.Groups = policy.Transitional()
		if groups = record.Groups; e.step.Leave {
			groups, _ = policy.Wanted()
		}
		e.inv.Firewalls[record.Target] = record
		e.Journal.Put(record)
	})
	err := e.call(ctx, e.step.Key, providerTimeout, func(ctx context.Context, t *target.Target) error {
		return t.Provider.Secure(ctx, e.Credentials.Deployment, firewall.ForProvider(groups))
	})
	if err == nil {
		e.locked(func() {
			record.Groups, record.Settled = groups, true
			e.Journal.Put(record)
		})
	}
	return err
}

func (e *execution) destroy(ctx context.Context) error {
	m := e.machine(e.step.Machine)
	e.sessions.drop(m.Name)
	err := e.call(ctx, m.Target, providerTimeout, func(ctx context.Context, t *target.Target) error {
		if m.Managed {
			return nil
		}
		// The removal of the deployment revokes all credentials, so this need not hold up the rest.
		if err := t.Agents.Revoke(ctx, e.Credentials, m.Name); err != nil {
			e.waiting(fmt.Sprintf("going on, though the agent's credential could not be revoked: %v", err))
		}
		return t.Provider.Destroy(ctx, e.Credentials.Deployment, m.Name)
	})
	if err != nil {
		return err
	}
	e.locked(func() {
		e.forgetDuties(m.Name)
		// In a removal the instances are still listed. The machine's record stays with them, so
		// that after a crash it shows as lost.
		for _, i := range e.inv.Instances {
			if i.Machine == m.Name {
				return
			}
		}
		for key, endpoint := range e.inv.Endpoints {
			if endpoint.Machine == m.Name {
				delete(e.inv.Endpoints, key)
				e.Journal.Delete(endpoint)
			}
		}
		delete(e.inv.Machines, m.Name)
		e.Journal.Delete(m)
	})
	return nil
}

func (e *execution) release(ctx context.Context) error {
	return e.call(ctx, e.step.Key, releaseTimeout, func(ctx context.Context, t *target.Target) error {
		err := t.Provider.Release(ctx, e.Credentials.Deployment)
		e.locked(func() {
			e.Journal.Delete(&inventory.Firewall{Target: e.step.Key})
			delete(e.inv.Firewalls, e.step.Key)
		})
		if len(e.Renderer.Layout.Machines) > 0 {
			return err // the agents on other targets stay
		}
		return errors.Join(err, t.Agents.Revoke(ctx, e.Credentials, ""))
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
	m := e.machine(endpoint.Machine)
	return e.call(ctx, m.Target, providerTimeout, func(ctx context.Context, t *target.Target) (err error) {
		endpoint.Host, err = t.Provider.Expose(ctx, m.Handle(e.Credentials.Deployment), endpoint.Port)
		if err == nil {
			record(endpoint)
		}
		return err
	})
}

func (e *execution) conceal(ctx context.Context) error {
	var endpoint *inventory.Endpoint
	e.locked(func() {
		// From here on it does not count as open, in case it is wanted again after a crash.
		endpoint = e.inv.Endpoints[e.step.Key]
		endpoint.Host = ""
		e.Journal.Put(endpoint)
	})
	m := e.machine(endpoint.Machine)
	err := e.call(ctx, m.Target, providerTimeout, func(ctx context.Context, t *target.Target) error {
		return t.Provider.Conceal(ctx, m.Handle(e.Credentials.Deployment), endpoint.Port)
	})
	switch {
	case err != nil && e.step.Lenient && ctx.Err() == nil:
		return nil // the port goes with its machine, and so does the record
	case err != nil:
		return err
	}
	e.locked(func() {
		delete(e.inv.Endpoints, endpoint.Key())
		e.Journal.Delete(endpoint)
	})
	return nil
}
