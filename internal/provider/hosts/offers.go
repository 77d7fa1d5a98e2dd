package hosts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/systemssh/ownhost"
)

// parallel stays under the 10 logins that sshd lets begin at once, since hosts may share a jump host.
const parallel = 8

// each does something for every index, side by side, and joins the errors.
func each(count int, do func(i int) error) error {
	failures := make([]error, count)
	var group errgroup.Group
	group.SetLimit(parallel)
	for i := range count {
		group.Go(func() error {
			failures[i] = do(i)
			return nil
		})
	}
	return errors.Join(group.Wait(), errors.Join(failures...))
}

// Offers has one for each host. Its error names every host that cannot be reached or used.
func (p *Provider) Offers(ctx context.Context) ([]launcher.Offer, error) {
	measured, err := p.measureAll(ctx)
	if err != nil {
		return nil, err
	}
	offers := make([]launcher.Offer, len(measured))
	for i, facts := range measured {
		host := p.options.Hosts[i]
		offers[i] = launcher.Offer{
			Name: host.SSH, Cents: host.Cents, Owned: true,
			Resources:    map[string]int64{"cpu": facts.Cores * 1000, "memory": facts.Memory, "disk": facts.Disk},
			Architecture: facts.Architecture, Systems: []string{facts.System}, Features: slices.Clone(facts.Features),
		}
		if host.Zone != "" {
			offers[i].Zones = []string{host.Zone}
		}
	}
	return offers, nil
}

func (p *Provider) measureAll(ctx context.Context) ([]ownhost.Facts, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.measured != nil {
		return p.measured, nil
	}
	hosts := p.options.Hosts
	if len(hosts) == 0 {
		return nil, &launcher.Unclear{Setting: "hosts", Question: "Which hosts may Lipari use?", Help: "Name each as you would to ssh."}
	}
	measured := make([]ownhost.Facts, len(hosts))
	err := each(len(hosts), func(i int) (err error) {
		measured[i], err = measure(ctx, hosts[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	holders := map[string]string{}
	for i, facts := range measured {
		if other, twice := holders[facts.Address]; twice {
			return nil, fmt.Errorf("cannot use both %s and %s: they have the same address, %s; list a host once, or give each its own \"address\"",
				other, hosts[i].SSH, facts.Address)
		}
		holders[facts.Address] = hosts[i].SSH
	}
	p.measured = measured
	return measured, nil
}

// measure returns the facts of a usable host, with the address that the user gave.
func measure(ctx context.Context, host Host) (ownhost.Facts, error) {
	facts, err := ownhost.Measure(ctx, host.SSH)
	if err != nil {
		return facts, err
	}
	if err := facts.Usable(); err != nil {
		return facts, fmt.Errorf("cannot use %s: %w", host.SSH, err)
	}
	facts.Address = cmp.Or(host.Address, facts.Address)
	if _, err := netip.ParseAddr(facts.Address); err != nil {
		return facts, fmt.Errorf("cannot use %s: its IP address is not known; give it as the host's \"address\"", host.SSH)
	}
	return facts, nil
}
