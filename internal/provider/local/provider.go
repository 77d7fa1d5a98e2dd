// Package local provides machines on this host: systemd-nspawn containers in a private network, run
// by a supervisor that outlives the command which started it.
package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
)

// Options say where a Provider keeps its files and gets its packages.
type Options struct {
	// Home holds the machines, in a folder for each deployment.
	Home string
	// Cache holds images, layers and packages. Several homes can share it.
	Cache string
	// Mirror is the URL of a Debian archive, optionally followed by a space and that of the security
	// archive. If it is empty, the host's own Debian mirror is used, or else mmdebstrap's default.
	Mirror string
}

// A Provider supplies local machines. It holds no state of its own.
type Provider struct{ options Options }

var _ launcher.Provider = (*Provider)(nil)

// New returns a provider. It touches nothing until it is used.
func New(options Options) *Provider {
	options.Mirror = strings.TrimSpace(options.Mirror)
	return &Provider{options}
}

// Offers returns what the function Offers does.
func (*Provider) Offers(context.Context) ([]launcher.Offer, error) { return Offers(), nil }

// Prepare starts the deployment's supervisor unless it runs. For any user but root that takes sudo,
// which may ask for a password on the terminal.
func (p *Provider) Prepare(ctx context.Context, deployment string) error {
	folder, err := p.folder(deployment)
	if err == nil && !answers(ctx, folder) {
		if err = unmet(p.examineHost()); err == nil {
			err = p.supervise(ctx, folder, "start", mayAsk)
		}
	}
	return explain(err, "run local machines")
}

// Boot returns a machine once its SSH server answers. An existing machine keeps its size, its layers
// and its authorized key, and is rebooted if it lacks a feature that the order asks for.
func (p *Provider) Boot(ctx context.Context, order launcher.Order, waiting func(cause string)) (launcher.Machine, error) {
	request := protocol.Request{Verb: protocol.Boot, Machine: order.Name, Order: protocol.Order{
		Size: order.Offer, System: order.System, Features: order.Features, AuthorizedKey: order.AuthorizedKey,
		Setup: order.Setup, Mirror: p.options.Mirror, Proxies: proxies(),
	}}
	var record protocol.Record
	folder, err := p.folder(order.Deployment)
	if err == nil {
		err = addLayers(&request.Order, folder, order.Layers)
	}
	if err == nil {
		_, err = p.insist(ctx, folder, request, waiting)
	}
	if err == nil {
		record, err = folder.ReadRecord(order.Name)
	}
	if err != nil {
		return launcher.Machine{}, explain(err, "boot "+order.Name)
	}
	return machineOf(folder, record, true), nil
}

// proxies returns the user's proxy variables, in the lower case that apt reads.
func proxies() []string {
	var variables []string
	for _, name := range protocol.ProxyVariables {
		if value := cmp.Or(os.Getenv(name), os.Getenv(strings.ToUpper(name))); value != "" {
			variables = append(variables, name+"="+value)
		}
	}
	return variables
}

func machineOf(folder protocol.Folder, record protocol.Record, running bool) launcher.Machine {
	return launcher.Machine{
		Deployment: folder.Deployment(), Name: record.Name,
		Address: record.Address, User: "root", HostKey: record.HostKey, Running: running,
	}
}

// List returns the machines in order of name. Without a supervisor, none is running.
func (p *Provider) List(ctx context.Context, deployment string) ([]launcher.Machine, error) {
	folder, err := p.folder(deployment)
	if err != nil {
		return nil, explain(err, "list the machines")
	}
	records, err := folder.ReadRecords()
	if err != nil || len(records) == 0 {
		return nil, err
	}
	answer, err := folder.Call(ctx, protocol.Request{Verb: protocol.List}, nil)
	if err != nil && !errors.Is(err, protocol.ErrNoSupervisor) {
		return nil, explain(err, "list the machines")
	}
	var machines []launcher.Machine
	for _, record := range records {
		machines = append(machines, machineOf(folder, record, slices.Contains(answer.Running, record.Name)))
	}
	slices.SortFunc(machines, func(a, b launcher.Machine) int { return cmp.Compare(a.Name, b.Name) })
	return machines, nil
}

// Destroy cuts a machine's power and removes its files.
func (p *Provider) Destroy(ctx context.Context, deployment, name string) error {
	folder, err := p.folder(deployment)
	if err == nil && exists(folder) {
		_, err = p.insist(ctx, folder, protocol.Request{Verb: protocol.Destroy, Machine: name}, nil)
	}
	return explain(err, "destroy "+name)
}

// Release removes the deployment's machines, supervisor and folder. If the supervisor is not running,
// that takes sudo, as in Prepare.
func (p *Provider) Release(ctx context.Context, deployment string) error {
	folder, err := p.folder(deployment)
	if err == nil {
		err = p.release(ctx, folder)
	}
	return explain(err, "remove the local machines")
}

func explain(err error, attempt string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s: %w", attempt, err)
}

// Scope implements launcher.Provider.
func (*Provider) Scope(context.Context) (string, error) { return "", nil }

// Admit implements launcher.Provider. Sizes are nominal, so there is no quota to check.
func (*Provider) Admit(context.Context, []launcher.Order) error { return nil }

// Secure implements launcher.Provider. Only the deployment's own machines are on its network, and
// only what is exposed can be reached from the host, so there is no firewall to set.
func (*Provider) Secure(context.Context, string, []launcher.Group) error { return nil }
