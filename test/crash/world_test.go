package crash

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/launcher"
)

// A world is all that exists outside the home.
type world struct {
	// machines are keyed by "DEPLOYMENT/NAME", and networks by deployment.
	machines map[string]*machine
	networks map[string][]launcher.Group
	// hosts holds the disks of the user's own hosts while no deployment has them.
	hosts map[string]*disk
	// serial makes addresses and keys that are never used twice.
	serial int
	// wrongs lists what must never have happened.
	wrongs []string
}

type machine struct {
	launcher.Machine
	*disk
	offer   string
	exposed map[int]bool
	// nextKey is a host key that was made and is not in use yet.
	nextKey string
}

type disk struct {
	// marks also holds files and running units.
	marks   map[string]string
	members map[string]member
	journal map[string]entry
	// busy is a task that its controller left behind.
	busy *progress
}

// A member belongs to a cluster, of whose writes it has this many.
type member struct {
	live   bool
	writes int
}

type entry struct {
	title  string
	result agent.Result
}

func newWorld() *world {
	return &world{machines: map[string]*machine{}, networks: map[string][]launcher.Group{}, hosts: map[string]*disk{}}
}

func newDisk() *disk {
	return &disk{marks: map[string]string{}, members: map[string]member{}, journal: map[string]entry{}}
}

func (d *disk) clone() *disk {
	c := &disk{maps.Clone(d.marks), maps.Clone(d.members), maps.Clone(d.journal), nil}
	if d.busy != nil {
		busy := *d.busy
		busy.outputs = maps.Clone(busy.outputs)
		c.busy = &busy
	}
	return c
}

func (w *world) clone() *world {
	c := newWorld()
	c.networks, c.serial, c.wrongs = maps.Clone(w.networks), w.serial, slices.Clone(w.wrongs)
	for key, m := range w.machines {
		c.machines[key] = &machine{m.Machine, m.clone(), m.offer, maps.Clone(m.exposed), m.nextKey}
	}
	for name, d := range w.hosts {
		c.hosts[name] = d.clone()
	}
	return c
}

func (w *world) fresh(format string) string {
	w.serial++
	return fmt.Sprintf(format, w.serial)
}

func (w *world) wrong(format string, args ...any) {
	w.wrongs = append(w.wrongs, fmt.Sprintf(format, args...))
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func (w *world) anyMachine(r *rand.Rand) string {
	return sortedKeys(w.machines)[r.IntN(len(w.machines))]
}

func (w *world) loseMachine(r *rand.Rand) { delete(w.machines, w.anyMachine(r)) }

// cutPower leaves each member of a cluster with another number of writes.
func (w *world) cutPower(r *rand.Rand) {
	for _, key := range sortedKeys(w.machines) {
		m := w.machines[key]
		m.Running = false
		for group, was := range m.members {
			m.members[group] = member{writes: was.writes + r.IntN(100)}
		}
	}
}

func (w *world) meddle(r *rand.Rand) {
	stopped, edited := w.machines[w.anyMachine(r)], w.machines[w.anyMachine(r)]
	maps.DeleteFunc(stopped.marks, func(_, value string) bool { return value == running })
	for group, was := range stopped.members {
		stopped.members[group] = member{writes: was.writes}
	}
	for mark := range edited.marks {
		if mark[0] == '/' {
			edited.marks[mark] = "edited"
		}
	}
}
