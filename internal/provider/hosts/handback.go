package hosts

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/lipari-deploy/lipari/internal/systemssh"
	"github.com/lipari-deploy/lipari/internal/systemssh/ownhost"
)

// Destroy hands a host back: it removes the packages that the agent installed, the agent and the claim.
// It fails for a host that it cannot reach, unless that is no longer among the provider's hosts.
func (p *Provider) Destroy(ctx context.Context, deployment, name string) error {
	r, err := p.read(deployment, name)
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
	records, err := p.readAll(deployment)
	if err == nil {
		err = each(len(records), func(i int) error { return p.handBack(ctx, records[i]) })
	}
	if err != nil {
		return err
	}
	folder, err := p.path(deployment)
	if err != nil {
		return err
	}
	return os.RemoveAll(folder)
}

func (p *Provider) handBack(ctx context.Context, r record) error {
	err := ownhost.HandBack(ctx, r.SSH, r.owner())
	failure, shutOut := errors.AsType[*systemssh.Failure](err)
	switch {
	case err == nil, shutOut && failure.Cause == systemssh.Unreachable && p.dropped(r.SSH):
		return p.forget(r)
	case shutOut:
		path, _ := p.path(r.Deployment, r.Name)
		return fmt.Errorf("%w, and try again; if the host is gone for good, delete %s first", err, path)
	}
	return err
}

// dropped tells whether the user has taken a host off the list.
func (p *Provider) dropped(destination string) bool {
	hosts := p.options.Hosts
	return len(hosts) > 0 && !slices.ContainsFunc(hosts, func(host Host) bool { return host.SSH == destination })
}
