package assistant

import (
	"context"
	"io"
	"path/filepath"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/provider/hosts"
	"github.com/lipari-deploy/lipari/internal/systemssh"
	"github.com/lipari-deploy/lipari/internal/systemssh/ownhost"
	"github.com/lipari-deploy/lipari/internal/target"
)

// hostsTarget returns the target of the user's own hosts.
func (a *Assistant) hostsTarget(settings design.Target) *target.Target {
	// Each of a design's targets lists and releases only its own machines.
	options := hosts.Options{Home: filepath.Join(a.options.Home, settings.Kind, settings.ID())}
	for _, host := range settings.Hosts {
		options.Hosts = append(options.Hosts, hosts.Host{SSH: host.SSH, Address: host.Address, Zone: host.Zone, Cents: host.Cents})
	}
	provider := hosts.New(options)
	return &target.Target{
		Kind: settings.Kind, Summary: "Machines that you already have, and reach with ssh.",
		Provider: provider, Agents: ownhost.Agents(provider),
		Shell: func(ctx context.Context, _ target.Credentials, m *inventory.Machine, command string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
			return systemssh.Shell(ctx, m.Offer, command, stdin, stdout, stderr)
		},
	}
}
