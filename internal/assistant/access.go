package assistant

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"slices"

	"github.com/lipari-deploy/lipari/internal/accessexport"
	"github.com/lipari-deploy/lipari/internal/firewall"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/target"
)

// Access describes how other tools reach a deployment's machines. It holds the deployment's SSH key.
func (a *Assistant) Access(ctx context.Context, name string) (accessexport.Deployment, error) {
	d, targets, err := a.find(ctx, name)
	if err != nil {
		return accessexport.Deployment{}, err
	}
	self, err := os.Executable()
	if err != nil {
		return accessexport.Deployment{}, err
	}
	access := accessexport.Deployment{Name: d.stored.Name, PrivateKey: d.stored.PrivateKey.Reveal()}
	services := map[string][]string{}
	for _, i := range d.inventory.InstanceList() {
		services[i.Machine] = append(services[i.Machine], i.Service)
	}
	machines := slices.DeleteFunc(d.inventory.MachineList(), func(m *inventory.Machine) bool { return !m.Booted() || m.HostKey == "" && !m.Owned })
	if err := openToSSH(ctx, d, targets, machines...); err != nil {
		return access, err
	}
	for _, m := range machines {
		out := accessexport.Machine{Name: m.Name, Address: m.Address, User: m.User, HostKey: m.HostKey, Host: m.Address, Services: services[m.Name]}
		settings := d.stored.Targets[slices.IndexFunc(d.stored.Targets, func(t store.Target) bool { return t.ID() == m.Target })]
		switch out.Jump = settings.Settings["jump_host"]; {
		case m.Owned:
			out.Destination = m.Offer
		case !targets[m.Target].Cloud: // its network is the supervisor's own
			out.Tunnel = []string{"env", "LIPARI_HOME=" + a.options.Home, self, "ssh", "--stdio", d.stored.Name, m.Name}
		case out.Jump == "":
			out.Host = cmp.Or(m.PublicAddress, m.Address)
		}
		access.Machines = append(access.Machines, out)
	}
	if len(access.Machines) == 0 {
		return access, refuse("", "%s has no machine to log in to", d.stored.Name)
	}
	return access, a.record(ctx, report.ExportedAccess, d.stored.Name, "")
}

// DialSSH connects to the SSH port of a machine, or of that of an instance.
func (a *Assistant) DialSSH(ctx context.Context, name, machine string) (net.Conn, error) {
	d, t, m, err := a.findOpenMachine(ctx, name, machine)
	if err != nil {
		return nil, err
	}
	return t.Provider.Dial(ctx, m.Handle(d.stored.ID), firewall.SSHPort)
}

func (a *Assistant) findOpenMachine(ctx context.Context, name, machine string) (*deployment, *target.Target, *inventory.Machine, error) {
	d, targets, err := a.find(ctx, name)
	if err != nil {
		return nil, nil, nil, err
	}
	m, err := d.machine(normal(machine))
	if err != nil {
		return nil, nil, nil, err
	}
	return d, targets[m.Target], m, openToSSH(ctx, d, targets, m)
}

// openToSSH says why machines cannot be logged in to, or brings their public addresses up to date.
func openToSSH(ctx context.Context, d *deployment, targets target.Set, machines ...*inventory.Machine) error {
	if targets.Any().Simulated {
		return refuse("", "%s is simulated, so it has no machine to log in to", d.stored.Name)
	}
	listed := map[string][]launcher.Machine{}
	for _, m := range machines {
		t := targets[m.Target]
		switch {
		case m.Managed:
			return refuse("", "%s is managed, so it has no machine to log in to", m.Name)
		case !m.Booted():
			return errors.New("machine " + m.Name + " has not booted yet; run \"lipari up\"")
		case !t.Cloud:
			continue
		case len(t.AdminFrom) == 0:
			return refuse(`give the target "admin_from", and run "lipari up"`, "the machines of %s have no port open for SSH", d.stored.Name)
		case listed[m.Target] == nil:
			listed[m.Target], _ = t.Provider.List(ctx, d.stored.ID) // the recorded address may still be right
		}
		if at := slices.IndexFunc(listed[m.Target], func(found launcher.Machine) bool { return found.Name == m.Name }); at >= 0 {
			m.PublicAddress = listed[m.Target][at].PublicAddress
		}
	}
	return nil
}
