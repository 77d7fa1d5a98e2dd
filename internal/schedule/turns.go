package schedule

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// A turn is the part of a plan that disturbs one established replica.
type turn struct {
	instance *inventory.Instance
	// work updates the replica, what runs beside it for its sake, and their bindings.
	work []*node
	// drain is nil if no requirer can do without the replica for a while.
	drain, resume *node
	unwell        bool
}

// disturbances indexes a graph by the instances that its steps concern.
type disturbances struct {
	*builder
	// own holds the steps that change a running instance, or renew a binding that it uses.
	own map[string][]*node
	// beside holds an instance's local providers, and served its bindings that can be drained.
	beside map[string][]string
	served map[string][]*inventory.Binding
}

func (b *builder) disturbances() *disturbances {
	d := &disturbances{builder: b, own: map[string][]*node{}, beside: map[string][]string{}, served: map[string][]*inventory.Binding{}}
	for _, n := range b.graph.nodes {
		switch {
		case n.Quiet:
		case n.Do == string(planner.Refresh) || n.Do == string(planner.Change):
			d.own[n.Instance] = append(d.own[n.Instance], n)
		case (n.Do == Mount || n.Do == Vacate) && n.Update:
			d.own[n.Instance] = append(d.own[n.Instance], n)
		case n.Do == string(planner.Bind) && n.Update:
			d.own[n.Requirer] = append(d.own[n.Requirer], n)
		}
	}
	for _, binding := range b.Layout.Bindings {
		w := b.Layout.Wire(binding)
		switch {
		case b.Inventory.Bindings[binding.Key()] == nil:
		case w.Local:
			d.beside[binding.Requirer] = append(d.beside[binding.Requirer], binding.Provider)
		case !binding.Indirect && len(w.Link.Requirement.Resume) > 0:
			d.served[binding.Provider] = append(d.served[binding.Provider], binding)
		}
	}
	return d
}

// turns returns those of a service, the unwell first. A lone replica has none unless it was left drained.
func (d *disturbances) turns(s *topology.Service) []*turn {
	replicas := slices.DeleteFunc(slices.Clone(d.Layout.Replicas(s.Name)), func(i *inventory.Instance) bool { return !d.established(i) })
	var unwell, well []*turn
	for _, i := range replicas {
		t := &turn{instance: i, work: d.workOn(i.Name, nil), unwell: d.unwell(i)}
		switch {
		case t.unwell:
			unwell = append(unwell, t)
		case len(t.work) > 0 && len(replicas) > 1 && !s.Follows():
			well = append(well, t)
		}
	}
	for _, t := range well {
		d.open(t)
	}
	unwell = slices.DeleteFunc(unwell, func(t *turn) bool { return len(well) == 0 && !d.drained[t.instance.Name] })
	for _, t := range slices.Concat(unwell, well) {
		d.close(t)
	}
	return append(unwell, well...)
}

func (d *disturbances) workOn(instance string, seen []string) []*node {
	if slices.Contains(seen, instance) {
		return nil
	}
	work := slices.Clone(d.own[instance])
	for _, provider := range d.beside[instance] {
		work = append(work, d.workOn(provider, append(seen, instance))...)
	}
	return work
}

// open gives a turn its drain, through each requirer that is working and has another provider.
func (d *disturbances) open(t *turn) {
	var keys []string
	for _, binding := range d.served[t.instance.Name] {
		requirer := d.Layout.Instance(binding.Requirer)
		spare := slices.ContainsFunc(d.Layout.Providers(binding.Wire, binding.Requirer), func(other *inventory.Binding) bool {
			return other != binding && d.Inventory.Bindings[other.Key()] != nil && d.established(d.Layout.Instance(other.Provider))
		})
		if spare && d.established(requirer) && !d.unwell(requirer) {
			keys = append(keys, binding.Key())
		}
	}
	if len(keys) > 0 {
		t.drain = turnStep(Drain, "drain "+t.instance.Name, t.instance, keys)
	}
}

// close gives a turn the step that ends it.
func (d *disturbances) close(t *turn) {
	var keys []string
	if t.drain != nil {
		keys = t.drain.Bindings
	}
	if d.drained[t.instance.Name] {
		for _, binding := range d.Layout.Bindings {
			if made := d.Inventory.Bindings[binding.Key()]; made != nil && made.Drained && made.Provider == t.instance.Name {
				keys = append(keys, binding.Key())
			}
		}
	}
	t.resume = turnStep(Resume, "put "+t.instance.Name+" back in use", t.instance, keys)
	t.resume.Update = true
	if len(keys) == 0 {
		t.resume.Title = "see that " + t.instance.Name + " is healthy"
		t.resume.Quiet = len(d.Layout.Service(t.instance).Goal().Check) == 0
	}
}

func turnStep(verb, title string, i *inventory.Instance, bindings []string) *node {
	return &node{Step: Step{Bindings: bindings, Weight: taskWeight, Step: report.Step{
		Do: verb, Title: title, Machine: i.Machine, Service: i.Service, Instance: i.Name,
	}}}
}

// awaited lists the sources of the values that a drain or a resume uses.
func (d *disturbances) awaited(n *node, own func(*inventory.Instance) (*render.Work, error), each func(*inventory.Binding) (*render.Work, error)) ([]render.Source, error) {
	work, err := own(d.Layout.Instance(n.Instance))
	if err != nil {
		return nil, err
	}
	sources := append([]render.Source{render.Booting(n.Machine)}, work.Awaits...)
	for _, key := range n.Bindings {
		binding := d.Layout.Binding(key)
		if work, err = each(binding); err != nil {
			return nil, err
		}
		sources = append(append(sources, work.Awaits...), render.Booting(d.Layout.Instance(binding.Requirer).Machine))
	}
	return sources, nil
}
