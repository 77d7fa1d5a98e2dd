// Package aws supplies machines from Amazon EC2, and keeps the resources of managed components.
package aws

import (
	"context"
	"fmt"
	"net"
	"sync"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/internal/memo"
)

// Options are the settings of a target.
type Options struct {
	// Region must be given. Profile overrides that of the environment.
	Region, Profile string
	// Subnets are ids within one VPC. Without them, machines go into the default VPC.
	Subnets []string
	// Burstable allows the instance types whose processors run on credits.
	Burstable bool
	// DiskGiB is the size of each new machine's disk. Without it, the size follows the memory.
	DiskGiB int
	// Prices holds cents a month by instance type, without the disk and the address.
	Prices map[string]int64
	// Cache is a folder for prices and for notes of recent launches. It may be empty.
	Cache string
}

// A Provider is a launcher.Provider for one region of one account.
type Provider struct {
	options Options
	account memo.Value[*account]
	scope   memo.Value[string]
	network memo.Value[network]
	types   memo.Value[map[string]instanceType]
	offers  memo.Value[[]launcher.Offer]
	images  memo.Keyed[memo.Value[types.Image]]
	// volumeRate is in dollars for a GiB each month, or 0 if AWS does not tell.
	volumeRate memo.Value[float64]
	// machines serialises the changes to one machine, and firewalls those to one deployment's groups.
	machines, firewalls memo.Keyed[sync.Mutex]
}

var _ launcher.Provider = (*Provider)(nil)

// New returns a provider. It reads nothing and contacts nothing.
func New(options Options) *Provider {
	return &Provider{options: options}
}

func (p *Provider) connect(ctx context.Context) (*account, error) {
	return p.account.Get(func() (*account, error) { return openAccount(ctx, p.options) })
}

// Scope names the account and the region.
func (p *Provider) Scope(ctx context.Context) (string, error) {
	return p.scope.Get(func() (string, error) {
		a, err := p.connect(ctx)
		if err != nil {
			return "", err
		}
		identity, err := a.sts.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
		if err != nil {
			return "", a.cannot("identify the AWS account", err)
		}
		return fmt.Sprintf("account %s in %s", sdk.ToString(identity.Account), a.region), nil
	})
}

// Prepare checks the credentials.
func (p *Provider) Prepare(ctx context.Context, _ string) error {
	_, err := p.Scope(ctx)
	return err
}

// Dial connects to the machine's public address, or to its private one if it has no other.
func (p *Provider) Dial(ctx context.Context, machine launcher.Machine, port int) (net.Conn, error) {
	return machine.Dial(ctx, port)
}

// Expose only names the address: it is Secure that opens ports.
func (p *Provider) Expose(_ context.Context, machine launcher.Machine, port int) (string, error) {
	return machine.Endpoint(port)
}

// Conceal does nothing: it is Secure that closes ports.
func (p *Provider) Conceal(context.Context, launcher.Machine, int) error {
	return nil
}
