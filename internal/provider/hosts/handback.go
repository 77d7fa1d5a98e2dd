package hosts

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/lipari-deploy/lipari/internal/systemssh"
	"github.com/lipari-deploy/lipari/internal/systemssh/ownhost"
)

// Destroy hands a host back: it removes the packages that the agent installed, the agent and the claim.
// It fails for a host that it cannot reach, unless that is no longer among the provider's hosts.
func (p *Provider) Destroy(ctx context.Context, deployment, name string) error {
	r, err := p.read(ctx, deployment, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return p.handBack(ctx, r)
}

// Release hands back all the deployment's hosts that it can, as Destroy does.
func (p *Provider) Release(ctx context.Context, deployment string) error {
	records, err := p.options.Register.Records(ctx, deployment)
	if err != nil {
		return err
	}
	return each(len(records), func(i int) error { return p.handBack(ctx, records[i]) })
}

func (p *Provider) handBack(ctx context.Context, r Record) error {
	err := ownhost.HandBack(ctx, r.SSH, r.owner())
	failure, shutOut := errors.AsType[*systemssh.Failure](err)
	switch {
	case err == nil, shutOut && failure.Cause == systemssh.Unreachable && p.dropped(r.SSH):
		return p.options.Register.Forget(context.WithoutCancel(ctx), r)
	case shutOut:
		return fmt.Errorf("%w, and try again; if the host is gone for good, %s first", err, p.options.Register.ByHand(r))
	}
	return err
}

// dropped tells whether the user has taken a host off the list.
func (p *Provider) dropped(destination string) bool {
	hosts := p.options.Hosts
	return len(hosts) > 0 && !slices.ContainsFunc(hosts, func(host Host) bool { return host.SSH == destination })
}
