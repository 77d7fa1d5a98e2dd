package crash

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

var hostNames = []string{"h1.invalid", "h2.invalid", "h3.invalid", "h4.invalid", "h5.invalid", "h6.invalid"}

// A provider keeps the contract of launcher.Provider over a stage's world.
type provider struct {
	*stage
	kind string
}

func (provider) Diagnose(context.Context) []launcher.Finding { return nil }

func (provider) Dial(context.Context, launcher.Machine, int) (net.Conn, error) {
	return nil, errors.ErrUnsupported
}

func (p provider) Scope(ctx context.Context) (string, error) { return "", p.ask(ctx, "scope", nil) }

func (p provider) Admit(ctx context.Context, _ []launcher.Order) error {
	return p.ask(ctx, "admit", nil)
}

func (p provider) Offers(ctx context.Context) ([]launcher.Offer, error) {
	offer := func(name string, cores, cents int64) launcher.Offer {
		return launcher.Offer{
			Name: name, Cents: cents, Architecture: "amd64", Systems: []string{"debian-12"}, Owned: p.kind == ownHosts,
			Resources: map[string]int64{"cpu": cores * 1000, "memory": 4 << 30, "disk": 20 << 30},
		}
	}
	offers := []launcher.Offer{offer("small", 1, 600), offer("large", 2, 1100)}
	if p.kind == ownHosts {
		offers = nil
		for _, name := range hostNames {
			offers = append(offers, offer(name, 4, 100))
		}
	}
	return offers, p.ask(ctx, "offers", nil)
}

func (p provider) Prepare(ctx context.Context, deployment string) error {
	var prepared bool
	p.locked(func() { _, prepared = p.world.networks[deployment] })
	if prepared {
		return p.ask(ctx, "prepare", nil)
	}
	return p.call(ctx, "prepare", func(w *world) error {
		w.networks[deployment] = nil
		return nil
	})
}

func (p provider) Secure(ctx context.Context, deployment string, groups []launcher.Group) error {
	return p.call(ctx, "secure", func(w *world) error {
		w.networks[deployment] = groups
		return nil
	})
}

// Boot has a moment at which the machine exists and is not running.
func (p provider) Boot(ctx context.Context, order launcher.Order, _ func(string)) (made launcher.Machine, err error) {
	key := order.Deployment + "/" + order.Name
	err = p.call(ctx, "boot "+order.Name, func(w *world) error {
		if w.machines[key] != nil {
			return nil
		}
		return p.create(w, key, order)
	}, func(w *world) error {
		m := w.machines[key]
		if !m.Running && p.kind == cloud {
			m.PublicAddress = w.fresh("192.0.2.%d")
		}
		m.Running = true
		if made = m.Machine; p.kind == cloud {
			made.HostKey = order.OneTimeHostKey.Public
		}
		return nil
	})
	return made, err
}

func (p provider) create(w *world, key string, order launcher.Order) error {
	groups, prepared := w.networks[order.Deployment]
	switch {
	case !prepared:
		return errors.New("the deployment has no network")
	case p.kind == cloud && !slices.ContainsFunc(groups, func(g launcher.Group) bool { return g.Name == order.Group }):
		return fmt.Errorf("there is no group %q", order.Group)
	case p.kind == cloud && order.OneTimeHostKey.Public == "":
		return errors.New("a new machine needs a host key")
	}
	m := &machine{disk: newDisk(), offer: order.Offer, exposed: map[int]bool{}, Machine: launcher.Machine{
		Deployment: order.Deployment, Name: order.Name, Address: w.fresh("198.18.0.%d"), HostKey: w.fresh("ssh-ed25519 key%d"),
	}}
	if p.kind == cloud {
		m.HostKey = order.OneTimeHostKey.Public
	}
	for _, other := range w.machines {
		if p.kind == ownHosts && other.offer == order.Offer {
			return fmt.Errorf("%s is taken, as %s", order.Offer, other.Name)
		}
	}
	if used := w.hosts[order.Offer]; used != nil {
		m.disk = used
		delete(w.hosts, order.Offer)
	}
	w.machines[key] = m
	return nil
}

func (p provider) List(ctx context.Context, deployment string) (listed []launcher.Machine, err error) {
	err = p.ask(ctx, "list", func(w *world) error {
		for _, m := range w.machines {
			if m.Deployment == deployment {
				listed = append(listed, m.Machine)
			}
		}
		return nil
	})
	return listed, err
}

func (p provider) Expose(ctx context.Context, handle launcher.Machine, port int) (host string, err error) {
	err = p.call(ctx, fmt.Sprint("expose ", handle.Name, " ", port), func(w *world) error {
		m := w.machines[handle.Deployment+"/"+handle.Name]
		if m == nil {
			return errNoMachine
		}
		m.exposed[port], host = true, m.host(port)
		return nil
	})
	return host, err
}

func (m *machine) host(port int) string {
	if m.PublicAddress != "" {
		return fmt.Sprint(m.PublicAddress, ":", port)
	}
	return fmt.Sprint(m.Address, ":", port)
}

func (p provider) Conceal(ctx context.Context, handle launcher.Machine, port int) error {
	return p.call(ctx, fmt.Sprint("conceal ", handle.Name, " ", port), func(w *world) error {
		if m := w.machines[handle.Deployment+"/"+handle.Name]; m != nil {
			delete(m.exposed, port)
		}
		return nil
	})
}

func (p provider) Destroy(ctx context.Context, deployment, name string) error {
	return p.call(ctx, "destroy "+name, func(w *world) error {
		p.remove(w, deployment+"/"+name)
		return nil
	})
}

func (p provider) remove(w *world, key string) {
	if m := w.machines[key]; m != nil && p.kind == ownHosts {
		w.finish(m)
		w.hosts[m.offer] = m.disk
	}
	delete(w.machines, key)
}

func (p provider) Release(ctx context.Context, deployment string) error {
	return p.call(ctx, "release", func(w *world) error {
		for key, m := range w.machines {
			if m.Deployment == deployment {
				p.remove(w, key)
			}
		}
		delete(w.networks, deployment)
		return nil
	})
}
