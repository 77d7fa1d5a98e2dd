// Package openstack supplies machines from a project of an OpenStack cloud.
package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/internal/memo"
	"github.com/lipari-deploy/lipari/internal/provider/openstack/internal/api"
	"github.com/lipari-deploy/lipari/internal/provider/openstack/internal/credentials"
)

// Options are the settings of a target. Each may be empty, and is then worked out or asked for.
type Options struct {
	// Cloud is an entry of clouds.yaml.
	Cloud, Region string
	// Network is one to reuse, and ExternalNetwork gives floating addresses. Each is a name or an id.
	Network, ExternalNetwork string
	// Access is how machines are reached: "floating", "provider" or "jump".
	Access string
	// JumpHost is a destination for the system's ssh.
	JumpHost string
	// Image is the name or id of a Debian 12 image with cloud-init.
	Image string
	// Image13 is the same for Debian 13.
	Image13 string
	// VolumeType is that of the volumes that hold data.
	VolumeType string
	// Prices gives the cents a month of each flavor that may be used, and under "volume-gb" those of
	// a gigabyte of volume. Without it, every flavor is priced by its size.
	Prices map[string]int64
}

// A Provider implements launcher.Provider.
type Provider struct {
	options Options

	session    memo.Value[*api.Session]
	networking memo.Value[networking]
	stock      memo.Value[stock]
	volumeType memo.Value[string]
	// refused is the last login that failed. It is not tried again, which could lock the account.
	refused struct {
		login string
		err   error
	}

	// machines and networks keep two calls from making the same thing.
	machines memo.Keyed[sync.Mutex]
	networks memo.Keyed[memo.Value[string]]
}

var _ launcher.Provider = (*Provider)(nil)

// New returns a provider. It reads nothing until it is used.
func New(options Options) *Provider { return &Provider{options: options} }

// Diagnose implements launcher.Provider.
func (p *Provider) Diagnose(context.Context) []launcher.Finding {
	finding := launcher.Finding{Subject: "credentials"}
	found, err := credentials.Find(p.options.Cloud)
	unclear, isUnclear := errors.AsType[*launcher.Unclear](err)
	switch {
	case err == nil:
		finding.OK, finding.Detail = true, found.Source
	case isUnclear && p.options.Cloud == "":
		finding.OK, finding.Detail = true, "clouds.yaml has "+strings.Join(unclear.Choices, ", ")
	case errors.Is(err, credentials.ErrNone):
		finding.Detail, finding.Remedy = credentials.ErrNone.Error(), credentials.Remedy
	default:
		finding.Detail, finding.Remedy = err.Error(), "correct that, or "+credentials.Remedy
	}
	return []launcher.Finding{finding}
}

func (p *Provider) logIn(ctx context.Context) (*api.Session, error) {
	return p.session.Get(func() (*api.Session, error) {
		found, err := credentials.Find(p.options.Cloud)
		if err != nil {
			return nil, err
		}
		found.Endpoint.Region = cmp.Or(p.options.Region, found.Endpoint.Region)
		auth := found.Auth
		login := fmt.Sprint(auth.IdentityEndpoint, auth.Username, auth.UserID, auth.DomainID, auth.DomainName,
			auth.ApplicationCredentialID, auth.ApplicationCredentialName, auth.Scope, found.Secret())
		if login == p.refused.login {
			return nil, p.refused.err
		}
		session, err := api.LogIn(ctx, found)
		if errors.Is(err, api.ErrRefused) {
			p.refused.login, p.refused.err = login, err
		}
		return session, err
	})
}

// within does one piece of work on a deployment, and words its error.
func (p *Provider) within(ctx context.Context, id, action string, work func(deployment) error) error {
	session, err := p.logIn(ctx)
	if err != nil {
		return err
	}
	return worded(action, work(deployment{session, id}))
}

func worded(action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s: %w", action, api.Explain(err))
}

// Scope implements launcher.Provider. It gives the project's id, since its name can change.
func (p *Provider) Scope(ctx context.Context) (string, error) {
	session, err := p.logIn(ctx)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("project %s in %s", session.Project, session.Region), nil
}

// Prepare implements launcher.Provider. It only logs in, so that a teardown needs no other setting.
func (p *Provider) Prepare(ctx context.Context, _ string) error {
	_, err := p.logIn(ctx)
	return err
}
