package assistant

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/sshlink"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/target"
)

// A deployment is all that the store knows under one name.
type deployment struct {
	// stored is nil if there is no deployment of that name.
	stored    *store.Deployment
	revision  *store.Revision
	inventory *inventory.Inventory
	// lastRun has ID 0 if there was none. decisive is the one that says whether the deployment is whole.
	lastRun, decisive report.Run
}

func (d *deployment) credentials() target.Credentials {
	return target.Credentials{Deployment: d.stored.ID, PrivateKey: d.stored.PrivateKey, AuthorizedKey: d.stored.AuthorizedKey}
}

// design returns the design of the last revision, or nil.
func (d *deployment) design() *design.Design {
	// It was valid when it was stored.
	parsed, _ := design.Parse("", []byte(d.revision.Design))
	if parsed != nil {
		parsed.Name, parsed.File = d.stored.Name, "design"
	}
	return parsed
}

func (d *deployment) targets() []store.Target {
	if d.stored == nil {
		return nil
	}
	return slices.Clone(d.stored.Targets)
}

// load returns what is known under a name, which may be nothing. The last run is read first, so
// that a change made meanwhile shows as a newer run.
func (a *Assistant) load(ctx context.Context, name string) (*deployment, error) {
	d := &deployment{revision: &store.Revision{}, inventory: inventory.New()}
	_, err := orNothing(read(ctx, a, func(s *store.Store) (_ *deployment, err error) {
		if d.lastRun, err = orNothing(s.LastRun(ctx, name)); err != nil {
			return nil, err
		}
		if d.decisive, err = decisiveRun(ctx, s, d.lastRun); err != nil {
			return nil, err
		}
		if d.stored, err = s.Deployment(ctx, name); err != nil {
			return nil, err
		}
		for i, t := range d.stored.Targets {
			d.stored.Targets[i].Elsewhere = a.team != nil && t.Home != "" && t.Home != a.team.home
		}
		if d.inventory, err = s.Inventory(ctx, d.stored.ID); err != nil {
			return nil, err
		}
		revision, err := s.Revision(ctx, d.stored.ID)
		if err == nil {
			d.revision = revision
		}
		return d, err
	}))
	return d, err
}

// find is load for a deployment that must exist, with its targets.
func (a *Assistant) find(ctx context.Context, name string) (*deployment, target.Set, error) {
	d, err := a.load(ctx, normal(name))
	if err != nil {
		return nil, nil, err
	}
	if d.stored == nil {
		return nil, nil, a.unknown(ctx, name)
	}
	targets := target.Set{}
	return d, targets, a.openTargets(targets, d.stored.Targets)
}

func (a *Assistant) unknown(ctx context.Context, name string) error {
	names, err := a.Names(ctx)
	if err != nil {
		return err
	}
	suggestion := diag.Suggest(name, names)
	if len(names) == 0 {
		suggestion = "there are none yet"
	}
	return refuse(suggestion, "there is no deployment %q", name)
}

// normal spells a name that a person typed as it is stored.
func normal(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// Names lists the deployments.
func (a *Assistant) Names(ctx context.Context) ([]string, error) {
	return orNothing(read(ctx, a, func(s *store.Store) ([]string, error) { return s.Names(ctx) }))
}

// MachineNames lists a deployment's machines.
func (a *Assistant) MachineNames(ctx context.Context, name string) ([]string, error) {
	d, _, err := a.find(ctx, name)
	if err != nil {
		return nil, err
	}
	return d.machineNames(), nil
}

func (d *deployment) machineNames() []string {
	var names []string
	for _, m := range d.inventory.MachineList() {
		names = append(names, m.Name)
	}
	return names
}

// SecretNames lists what Secret takes.
func (a *Assistant) SecretNames(ctx context.Context, name string) ([]string, error) {
	d, _, err := a.find(ctx, name)
	if err != nil {
		return nil, err
	}
	return append(secretNames(d.revision.Values), d.secretOutputs()...), nil
}

func secretNames(values *filler.Values) []string {
	var names []string
	for _, v := range values.All() {
		if v.Secret {
			names = append(names, v.Name)
		}
	}
	return names
}

// Secret reveals the value of SERVICE.VARIABLE.
func (a *Assistant) Secret(ctx context.Context, name, variable string) (string, error) {
	d, _, err := a.find(ctx, name)
	if err != nil {
		return "", err
	}
	text, found := d.output(normal(variable))
	if !found {
		value, known := d.revision.Values.Get(normal(variable))
		if !known {
			return "", refuse(diag.Suggest(variable, secretNames(d.revision.Values)), "%s has no secret %q", name, variable)
		}
		text = value.Text.Reveal()
	}
	if err := a.record(ctx, report.RevealedSecret, d.stored.Name, normal(variable)); err != nil {
		return "", err
	}
	return text, nil
}

// Shell runs a command, or with none a login shell, as root on a machine or on that of an instance.
func (a *Assistant) Shell(ctx context.Context, name, machine, command string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	d, t, m, err := a.findOpenMachine(ctx, name, machine)
	if err != nil {
		return 0, err
	}
	// The command is left out, since it may hold a secret.
	if err := a.record(ctx, report.OpenedShell, d.stored.Name, m.Name); err != nil {
		return 0, err
	}
	if t.Shell != nil {
		return t.Shell(ctx, d.credentials(), m, command, stdin, stdout, stderr)
	}
	host, err := target.SSHHost(t.Provider, d.credentials(), m)
	if err != nil {
		return 0, err
	}
	return sshlink.Shell(ctx, host, command, stdin, stdout, stderr)
}

// machine finds one by its name, an instance's, or that of a service, which means its oldest replica.
func (d *deployment) machine(name string) (*inventory.Machine, error) {
	if m := d.inventory.Machines[name]; m != nil {
		return m, nil
	}
	instances := d.inventory.InstanceList()
	if at := slices.IndexFunc(instances, func(i *inventory.Instance) bool { return i.Name == name || i.Service == name }); at >= 0 {
		return d.inventory.Machines[instances[at].Machine], nil
	}
	known := d.machineNames()
	for _, i := range instances {
		known = append(known, i.Name)
	}
	return nil, refuse(diag.Suggest(name, known), "%s has no machine or instance %q", d.stored.Name, name)
}
