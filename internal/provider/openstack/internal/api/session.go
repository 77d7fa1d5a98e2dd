// Package api talks to an OpenStack cloud safely: it logs in, repeats only what can be repeated,
// reads every page, and explains refusals.
package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/openstack/internal/credentials"
)

// A Session is logged in to one project and region. It renews its token when that is refused.
type Session struct {
	Compute, Network, Image *gophercloud.ServiceClient
	Project, Region         string

	client   *gophercloud.ProviderClient
	catalog  *tokens.ServiceCatalog
	endpoint gophercloud.EndpointOpts
}

// ErrRefused says that the cloud did not accept the credentials.
var ErrRefused = errors.New("the cloud refused the credentials")

// token is what logging in returns, whether it makes a token or checks a given one.
type token interface {
	ExtractProject() (*tokens.Project, error)
	ExtractServiceCatalog() (*tokens.ServiceCatalog, error)
}

// LogIn opens a session. If the region is unclear, its error is a *launcher.Unclear.
func LogIn(ctx context.Context, c credentials.Credentials) (*Session, error) {
	s := &Session{endpoint: c.Endpoint}
	err := s.authenticate(ctx, c)
	if err == nil {
		err = s.chooseRegion()
	}
	if err == nil {
		err = s.findServices(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot log in to OpenStack with %s: %w", c.Source, err)
	}
	return s, nil
}

func (s *Session) authenticate(ctx context.Context, c credentials.Credentials) (err error) {
	if s.client, err = openstack.NewClient(c.Auth.IdentityEndpoint); err != nil {
		return err
	}
	s.client.HTTPClient = http.Client{Transport: newTransport(c.TLS)}
	s.client.UserAgent.Prepend("lipari")
	err = openstack.AuthenticateV3(ctx, s.client, &c.Auth, gophercloud.EndpointOpts{})
	unknown := Is(err, http.StatusNotFound) && c.Auth.Password == "" && strings.Contains(said(err), "Could not find")
	if Is(err, http.StatusUnauthorized) || unknown {
		return fmt.Errorf("%w; check the password or secret, that it has not expired, and that the user has a role in the project", ErrRefused)
	} else if err != nil {
		// Keystone can quote a request that it finds malformed.
		return errors.New(strings.ReplaceAll(Explain(err).Error(), c.Secret(), "[secret]"))
	}
	result, ok := s.client.GetAuthResult().(token)
	if !ok {
		return errors.New("the cloud sent no token")
	}
	project, err := result.ExtractProject()
	if err != nil || project == nil {
		return errors.New("they name no project; add project_id or project_name")
	}
	s.Project = project.ID
	s.catalog, err = result.ExtractServiceCatalog()
	return err
}

func (s *Session) chooseRegion() error {
	var regions []string
	for _, entry := range s.catalog.Entries {
		for _, endpoint := range entry.Endpoints {
			if entry.Type == "compute" && !slices.Contains(regions, endpoint.Region) {
				regions = append(regions, endpoint.Region)
			}
		}
	}
	slices.Sort(regions)
	switch wanted := s.endpoint.Region; {
	case len(regions) == 0:
		return errors.New("the cloud's catalog has no compute service")
	case wanted == "" && len(regions) == 1:
		s.endpoint.Region = regions[0]
	case wanted == "":
		return &launcher.Unclear{Setting: "region", Question: "Which region of the cloud should hold the machines?", Choices: regions}
	case !slices.Contains(regions, wanted):
		return &launcher.Unclear{Setting: "region", Question: fmt.Sprintf("The cloud has no region %q. Which is meant?", wanted), Choices: regions}
	}
	s.Region = s.endpoint.Region
	return nil
}

// findServices takes the catalog at its word. Asking each service for its versions would cost
// requests, and would stop a teardown while a service that it does not need is down.
func (s *Session) findServices(ctx context.Context) (err error) {
	s.client.EndpointLocator = func(options gophercloud.EndpointOpts) (string, error) {
		options.Version = 0
		address, err := openstack.V3Endpoint(ctx, s.client, s.catalog, options)
		if err != nil {
			return "", fmt.Errorf("the catalog has no %s endpoint of the %s service in %s", options.Availability, options.Type, options.Region)
		}
		return address, nil
	}
	if s.Compute, err = openstack.NewComputeV2(s.client, s.endpoint); err != nil {
		return err
	}
	if s.Network, err = openstack.NewNetworkV2(s.client, s.endpoint); err != nil {
		return err
	}
	s.Image, err = openstack.NewImageV2(s.client, s.endpoint)
	return err
}

// Volumes returns the block storage service, or nil if the region has none.
func (s *Session) Volumes() *gophercloud.ServiceClient {
	client, err := openstack.NewBlockStorageV3(s.client, s.endpoint)
	if err != nil {
		return nil
	}
	return client
}
