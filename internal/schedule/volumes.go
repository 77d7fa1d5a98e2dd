package schedule

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
)

// The verbs of the steps that concern a volume, whose name is their key.
const (
	Attach   = "attach"    // make it or grow it, and attach it to the step's machine
	Mount    = "mount"     // put an instance's data folders on it
	Vacate   = "vacate"    // move them back to the machine's disk
	HandOver = "hand-over" // stop an instance and unmount it, for a successor
	Detach   = "detach"    // free it from its machine
	Discard  = "discard"   // delete it
)

// storing adds the steps of volumes to a graph that has the planner's.
type storing struct {
	*builder
	// entries holds each instance's steps into or within a state, and exits those that take it apart.
	entries, exits map[string][]*node
	// handOvers holds, by heir, the steps that stop its forerunner.
	handOvers map[string][]*node
}

// findMovedFiles renews the adapters' bindings to a file server whose data moves, since the files
// that they have mounted get new identities.
func (b *builder) findMovedFiles() {
	moving := map[string]bool{}
	for _, i := range b.Layout.Instances {
		if b.established(i) && b.Layout.Service(i).ServesFiles() && (i.Volume != "") != b.Inventory.OnVolume(b.Inventory.Instances[i.Name]) {
			moving[i.Service] = true
		}
	}
	for _, binding := range b.Layout.Bindings {
		if binding.Via && moving[b.Layout.Wire(binding).Link.Provider.Name] && b.Inventory.Bindings[binding.Key()] != nil {
			b.stale[render.Binding(binding.Key())] = staleness{"its files move", true}
		}
	}
}

func (b *builder) addVolumes() error {
	if len(b.Layout.Volumes)+len(b.Inventory.Volumes) == 0 {
		return nil
	}
	s := &storing{builder: b, entries: map[string][]*node{}, exits: map[string][]*node{}, handOvers: map[string][]*node{}}
	for _, n := range b.graph.nodes {
		switch {
		case n.Leave || n.Do == string(planner.Delete):
			s.exits[n.Instance] = append(s.exits[n.Instance], n)
		case n.Do == string(planner.Change) || n.Do == string(planner.Refresh):
			s.entries[n.Instance] = append(s.entries[n.Instance], n)
		}
	}
	vacated := map[string]*node{}
	for _, i := range b.Layout.Instances {
		running := b.Inventory.Instances[i.Name]
		if i.Volume != "" {
			if err := s.provide(i, b.Layout.Volume(i.Volume)); err != nil {
				return err
			}
		} else if running != nil && running.Mount != nil && b.Inventory.Volumes[running.Volume] != nil {
			vacated[running.Volume] = s.vacate(i, b.Inventory.Volumes[running.Volume])
		}
	}
	s.moveInTurn()
	for _, v := range b.Inventory.VolumeList() {
		if b.Layout.Volume(v.Name) == nil {
			s.discard(v, vacated[v.Name])
		}
	}
	return nil
}

func (s *storing) step(verb string, v *inventory.Volume, i *inventory.Instance, title string, after ...*node) *node {
	n := &node{after: slices.Clone(after), Step: Step{Key: v.Name, Weight: taskWeight, Step: report.Step{Do: verb, Title: title, Service: v.Service}}}
	if i != nil {
		n.Instance, n.Machine, n.awaits = i.Name, i.Machine, []render.Source{render.Booting(i.Machine)}
	}
	return s.graph.add(n)
}

// provide sees to it that an instance has its volume mounted, between its installation and the rest.
func (s *storing) provide(i *inventory.Instance, v *inventory.Volume) error {
	work, err := s.Mount(i, v, false)
	if err != nil {
		return err
	}
	running, attached := s.Inventory.Instances[i.Name], s.attach(i, v)
	mounted := running != nil && running.Mount != nil && running.Mount.Digest != ""
	sound := mounted && s.seen.Fault(running) == "" && !slices.ContainsFunc(running.Stages, func(stage *inventory.Stage) bool { return stage.Digest == "" })
	if sound && running.Mount.Digest == work.Digest && len(attached) == 0 {
		return nil
	}
	n := s.step(Mount, v, i, fmt.Sprintf("mount volume %s for %s", v.Name, i.Name), attached...)
	switch {
	case sound && s.Inventory.Volumes[v.Name].GiB < v.GiB:
		// A container may have to unmount it for that.
		n.Title, n.Update = "grow the filesystem of volume "+v.Name, s.Layout.Machine(i.Machine).Container
	case mounted:
		n.Title = fmt.Sprintf("see that volume %s is mounted for %s", v.Name, i.Name)
	case !v.Filled && s.established(i):
		n.Title, n.Update = fmt.Sprintf("move the data of %s to volume %s", i.Name, v.Name), true
	}
	s.interpose(i, n)
	return nil
}

func (s *storing) vacate(i *inventory.Instance, v *inventory.Volume) *node {
	n := s.step(Vacate, v, i, fmt.Sprintf("move the data of %s from volume %s to the disk of %s", i.Name, v.Name, i.Machine), s.attach(i, v)...)
	n.Update = true
	s.interpose(i, n)
	return n
}

// installation returns an instance's steps that come before its volume is mounted, and the others.
func (s *storing) installation(i *inventory.Instance) (before, after []*node) {
	service := s.Layout.Service(i)
	for _, n := range s.entries[i.Name] {
		if service.Depth(n.To) < service.MountDepth() {
			before = append(before, n)
		} else {
			after = append(after, n)
		}
	}
	return before, after
}

// interpose puts a step after an instance's installation, and before all else that may touch its
// data: its later states, what it serves, and what its machine does for it.
func (s *storing) interpose(i *inventory.Instance, step *node) {
	before, after := s.installation(i)
	step.after = append(step.after, before...)
	for _, n := range s.graph.nodes {
		if n.Do == string(planner.Bind) && n.Machine == i.Machine && (n.Provider == i.Name || n.Requirer == i.Name) {
			after = append(after, n)
		}
	}
	for _, n := range after {
		precede(step, n)
	}
	if !step.Update || !s.Layout.Service(i).ServesFiles() {
		return
	}
	for _, n := range s.graph.nodes {
		if binding := s.Layout.Binding(n.Key); n.Do == string(planner.Bind) && binding.Via && s.Layout.Wire(binding).Link.Provider.Name == i.Service {
			for _, entry := range s.entries[i.Name] {
				precede(entry, n)
			}
		}
	}
}

// attach returns the step, if one is needed, that leaves a volume on an instance's machine at its size.
func (s *storing) attach(i *inventory.Instance, v *inventory.Volume) []*node {
	known := s.Inventory.Volumes[v.Name]
	title := fmt.Sprintf("attach volume %s to %s", v.Name, i.Machine)
	switch {
	case known == nil || !known.Made:
		title = fmt.Sprintf("make volume %s (%d GiB) for %s", v.Name, v.GiB, i.Name)
	case known.Machine != i.Machine || s.seen.Holder(known) != i.Machine:
	case known.GiB < v.GiB:
		title = fmt.Sprintf("grow volume %s to %d GiB", v.Name, v.GiB)
	default:
		return nil
	}
	return []*node{s.step(Attach, v, i, title, s.free(i, known)...)}
}

// free returns the steps that take a volume from another machine. They wait until the heir is
// installed, so that the service is down for no longer than it must be.
func (s *storing) free(heir *inventory.Instance, v *inventory.Volume) []*node {
	if v == nil {
		return nil
	}
	ready, _ := s.installation(heir)
	var steps []*node
	for _, old := range s.Inventory.InstanceList() {
		if old.Volume != v.Name || old.Mount == nil || old.Name == heir.Name {
			continue
		}
		// What it undoes on leaving may need the service, which has stopped by then.
		for _, n := range s.exits[old.Name] {
			n.Lenient = true
		}
		if s.usable(old.Machine) || s.Layout.Machine(old.Machine) != nil {
			n := s.step(HandOver, v, old, fmt.Sprintf("stop %s, and unmount volume %s", old.Name, v.Name), ready...)
			n.awaits = append(n.awaits, render.Booting(heir.Machine))
			s.precedeRemoval(n, old)
			steps = append(steps, n)
		}
	}
	s.handOvers[heir.Name] = steps
	holder := s.seen.Holder(v)
	if holder == "" || holder == heir.Machine || s.seen.Lost()[holder] {
		return steps
	}
	n := s.step(Detach, v, nil, fmt.Sprintf("detach volume %s from %s", v.Name, holder), slices.Concat(steps, ready)...)
	n.awaits = []render.Source{render.Booting(heir.Machine)}
	return []*node{n}
}

// precedeRemoval keeps an instance's record and machine until a step on them is done. If the
// instance has to go first, the step follows, and finds nothing to do.
func (s *storing) precedeRemoval(step *node, old *inventory.Instance) {
	for _, n := range s.exits[old.Name] {
		if n.Do == string(planner.Delete) {
			precede(step, n)
		}
	}
}

// moveInTurn hands over the volumes of a service one at a time, each once the heir before is up. A
// group that is founded anew needs them all at once.
func (s *storing) moveInTurn() {
	for _, service := range s.Layout.Topology.Services {
		if len(s.refounders(service)) > 0 {
			continue
		}
		var earlier []*node
		for _, i := range s.Layout.Replicas(service.Name) {
			for _, n := range s.handOvers[i.Name] {
				for _, before := range earlier {
					precede(before, n)
				}
			}
			if len(s.handOvers[i.Name]) > 0 {
				earlier = s.entries[i.Name]
			}
		}
	}
}

// discard deletes a volume once nothing has it mounted, and all that stays of its service is up.
func (s *storing) discard(v *inventory.Volume, vacated *node) {
	var after []*node
	if vacated != nil {
		after = append(after, vacated)
	}
	for _, i := range s.Layout.Replicas(v.Service) {
		after = append(after, s.entries[i.Name]...)
	}
	for _, old := range s.Inventory.InstanceList() {
		if old.Volume == v.Name {
			after = append(after, s.exits[old.Name]...)
		}
	}
	for _, n := range s.graph.nodes {
		if n.Do == string(planner.Destroy) && n.Machine == s.seen.Holder(v) {
			after = append(after, n)
		}
	}
	n := s.step(Discard, v, nil, "delete volume "+v.Name, after...)
	if s.seen.LostVolumes[v.Name] {
		n.Title, n.Quiet = "forget volume "+v.Name, true
	}
}
