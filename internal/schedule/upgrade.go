package schedule

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/patch"
	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/report"
)

// The verbs of an upgrade, besides Drain and Resume.
const (
	Patch  = "patch"  // install a machine's updates
	Reboot = "reboot" // reboot it, and wait until it is back
	Await  = "await"  // wait until the whole deployment is healthy
)

// A Visit is an upgrade's work on one machine, which always ends in a reboot.
type Visit struct {
	Machine *inventory.Machine
	// Packages are those that it takes, if any.
	Packages []string
}

// An Upgrade takes machines through their visits one at a time.
type Upgrade struct {
	Layout    *placement.Layout
	Inventory *inventory.Inventory
	Visits    []Visit
	// Healthy gives the errand that waits for the deployment, after a machine's reboot or, for "", at the start.
	Healthy func(machine string) Errand

	steps []Step
}

// A LostQuorum is the error for a group that cannot do without one of its machines.
type LostQuorum struct {
	Service, Machine string
	Left, Replicas   int
}

func (e *LostQuorum) Error() string {
	return fmt.Sprintf("rebooting %s would leave %s %d of its %d replicas, which is no majority", e.Machine, e.Service, e.Left, e.Replicas)
}

// Steps returns a chain, and what is down during each visit in the order of the chain. Machines that
// nobody misses go first, so that a bad update shows where it does no harm.
func (u *Upgrade) Steps() ([]Step, []report.Outage, error) {
	outages := map[string]report.Outage{}
	for _, v := range u.Visits {
		if err := u.checkQuorums(v.Machine.Name); err != nil {
			return nil, nil, err
		}
		outages[v.Machine.Name] = u.outage(v.Machine.Name)
	}
	left := u.leftDrained()
	rank := func(v Visit) int {
		if slices.ContainsFunc(left, func(b *inventory.Binding) bool { return u.Layout.Instance(b.Provider).Machine == v.Machine.Name }) {
			return -1
		}
		return len(outages[v.Machine.Name].Services) + len(outages[v.Machine.Name].Addresses)
	}
	visits := slices.SortedStableFunc(slices.Values(u.Visits), func(a, b Visit) int { return cmp.Compare(rank(a), rank(b)) })
	if len(visits)+len(left) == 0 {
		return nil, nil, nil
	}
	u.add(Step{Errand: u.Healthy(""), Step: report.Step{Do: Await, Title: "see that all is healthy"}})
	// A replica that may be half patched stays out of use until its own visit, which comes first.
	u.resume(slices.DeleteFunc(slices.Clone(left), func(b *inventory.Binding) bool {
		return len(visits) > 0 && slices.Contains(u.drainable(u.Layout.Fallen(visits[0].Machine.Name)), b)
	}))
	var ordered []report.Outage
	for _, v := range visits {
		u.visit(v)
		if o := outages[v.Machine.Name]; len(o.Services)+len(o.Addresses) > 0 {
			ordered = append(ordered, o)
		}
	}
	return u.steps, ordered, nil
}

func (u *Upgrade) add(step Step) {
	step.ID, step.After, step.Weight = len(u.steps)+1, []int{}, taskWeight
	if step.ID > 1 {
		step.After = []int{step.ID - 1}
	}
	u.steps = append(u.steps, step)
}

func (u *Upgrade) visit(v Visit) {
	m, name := v.Machine, v.Machine.Name
	if m.Owned {
		name = fmt.Sprintf("your host %s (%s)", m.Offer, m.Name)
	}
	drained := u.drainable(u.Layout.Fallen(m.Name))
	for _, i := range u.frontFirst(drained) {
		u.add(turnStep(Drain, "drain "+i.Name, i, keysTo(i, drained)).Step)
	}
	if len(v.Packages) > 0 {
		u.add(Step{
			Work: patch.Install(u.managedFiles(m.Name)),
			Step: report.Step{Do: Patch, Machine: m.Name, Title: "install the updates of " + name},
		})
	}
	u.add(Step{Step: report.Step{Do: Reboot, Machine: m.Name, Title: "reboot " + name}})
	u.add(Step{Errand: u.Healthy(m.Name), Step: report.Step{Do: Await, Machine: m.Name, Title: "see that all is healthy with " + m.Name + " back"}})
	u.resume(drained)
}

func (u *Upgrade) resume(drained []*inventory.Binding) {
	for _, i := range slices.Backward(u.frontFirst(drained)) {
		u.add(turnStep(Resume, "put "+i.Name+" back in use", i, keysTo(i, drained)).Step)
	}
}

func keysTo(provider *inventory.Instance, bindings []*inventory.Binding) []string {
	var keys []string
	for _, b := range bindings {
		if b.Provider == provider.Name {
			keys = append(keys, b.Key())
		}
	}
	return keys
}

// leftDrained lists the bindings that an upgrade which was cut short has left out of use.
func (u *Upgrade) leftDrained() []*inventory.Binding {
	return slices.DeleteFunc(slices.Clone(u.Layout.Bindings), func(b *inventory.Binding) bool { return !u.Inventory.Bindings[b.Key()].Drained })
}

// drainable lists the bindings to fallen instances whose requirers can turn to another.
func (u *Upgrade) drainable(fallen map[string]bool) []*inventory.Binding {
	return slices.DeleteFunc(slices.Clone(u.Layout.Bindings), func(b *inventory.Binding) bool {
		w := u.Layout.Wire(b)
		return !fallen[b.Provider] || w.Local || b.Indirect || len(w.Link.Requirement.Resume) == 0 ||
			!slices.ContainsFunc(u.Layout.Providers(b.Wire, b.Requirer), func(other *inventory.Binding) bool { return !fallen[other.Provider] })
	})
}

// frontFirst lists the providers of bindings, each after those that use it. An instance has ended
// its work only once they have ended theirs.
func (u *Upgrade) frontFirst(bindings []*inventory.Binding) []*inventory.Instance {
	var instances []*inventory.Instance
	seen := map[string]bool{}
	var visit func(service string)
	visit = func(service string) {
		if seen[service] {
			return
		}
		seen[service] = true
		for _, l := range u.Layout.Topology.Service(service).Clients {
			visit(l.Requirer.Name)
		}
		for _, i := range u.Layout.Replicas(service) {
			if len(keysTo(i, bindings)) > 0 {
				instances = append(instances, i)
			}
		}
	}
	for _, b := range bindings {
		visit(u.Layout.Instance(b.Provider).Service)
	}
	return instances
}

func (u *Upgrade) checkQuorums(machine string) error {
	for _, s := range u.Layout.Topology.Services {
		replicas := u.Layout.Replicas(s.Name)
		left := len(slices.DeleteFunc(slices.Clone(replicas), func(i *inventory.Instance) bool { return i.Machine == machine }))
		if s.Component.Replicas.Quorum && len(replicas) > 1 && 2*left <= len(replicas) {
			return &LostQuorum{Service: s.Name, Machine: machine, Left: left, Replicas: len(replicas)}
		}
	}
	return nil
}

func (u *Upgrade) outage(machine string) report.Outage {
	o := report.Outage{Machine: machine, Services: append([]string{}, u.Layout.Casualties(machine)...)}
	fallen := u.Layout.Fallen(machine)
	for _, e := range u.Inventory.EndpointList() {
		if fallen[e.Instance] && e.Host != "" && !e.Unlisted {
			o.Addresses = append(o.Addresses, e.URL())
		}
	}
	return o
}

// managedFiles lists the paths that Lipari has written or removed on a machine.
func (u *Upgrade) managedFiles(machine string) []string {
	files := map[string]string{}
	for _, i := range u.Inventory.Instances {
		for _, stage := range i.Stages {
			if i.Machine == machine {
				maps.Copy(files, stage.Files)
			}
		}
	}
	for _, b := range u.Inventory.Bindings {
		if provider := u.Inventory.Instances[b.Provider]; provider != nil && provider.Machine == machine {
			maps.Copy(files, b.Files)
		}
	}
	for _, d := range u.Inventory.Duties {
		if d.Machine == machine {
			maps.Copy(files, d.Files)
		}
	}
	return slices.Sorted(maps.Keys(files))
}
