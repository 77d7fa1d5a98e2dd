// Package inventory is the record of what a deployment consists of, and of what was done to it.
//
// It keeps the rendered checks and undoing actions of everything, so that a deployment can be
// watched and taken apart without the catalog that built it. Those hold secrets: the store
// encrypts every record. The JSON names are a stored format.
package inventory

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// An Inventory holds records by their keys. It is not safe for concurrent use.
type Inventory struct {
	Machines  map[string]*Machine
	Duties    map[string]*Duty
	Instances map[string]*Instance
	Bindings  map[string]*Binding
	Endpoints map[string]*Endpoint
	Volumes   map[string]*Volume
	Firewalls map[string]*Firewall
	// Addresses and DNSRecords serve the sites that have a domain.
	Addresses  map[string]*Address
	DNSRecords map[string]*DNSRecord
}

// New returns an empty inventory.
func New() *Inventory {
	return &Inventory{
		Volumes: map[string]*Volume{}, Duties: map[string]*Duty{},
		Addresses: map[string]*Address{}, DNSRecords: map[string]*DNSRecord{},
		Machines: map[string]*Machine{}, Instances: map[string]*Instance{},
		Bindings: map[string]*Binding{}, Endpoints: map[string]*Endpoint{}, Firewalls: map[string]*Firewall{},
	}
}

// An Instance is one replica of a service.
type Instance struct {
	Name      string `json:"name"`
	Service   string `json:"service"`
	Number    int    `json:"number"`
	Component string `json:"component"`
	Machine   string `json:"machine"`
	// Resources and Claims are what it takes of its machine, and Data the folders that it would lose.
	Resources map[string]int64 `json:"resources,omitempty"`
	Claims    []string         `json:"claims,omitempty"`
	Data      []string         `json:"data,omitempty"`
	// AlwaysLeave is as in its component.
	AlwaysLeave bool `json:"always_leave,omitempty"`
	Storage

	// State is the last that it entered in full.
	State string `json:"state"`
	// Stages lead from the first state to State, and perhaps to one more that was only begun.
	Stages []*Stage `json:"stages,omitempty"`
}

// A Stage is a state that an instance entered, or began to.
type Stage struct {
	Name   string   `json:"name"`
	Needs  []string `json:"needs,omitempty"`
	Serves []string `json:"serves,omitempty"`
	Applied
}

// Stage returns the named stage, or nil.
func (i *Instance) Stage(name string) *Stage {
	for _, stage := range i.Stages {
		if stage.Name == name {
			return stage
		}
	}
	return nil
}

// Entered returns the stages up to the instance's state.
func (i *Instance) Entered() []*Stage {
	return i.Stages[:slices.IndexFunc(i.Stages, func(s *Stage) bool { return s.Name == i.State })+1]
}

// Pop forgets the last stage, which has been undone.
func (i *Instance) Pop() {
	last := i.Stages[len(i.Stages)-1]
	i.Stages = i.Stages[:len(i.Stages)-1]
	if i.State != last.Name {
		return
	}
	i.State = knowledgebase.Absent
	if len(i.Stages) > 0 {
		i.State = i.Stages[len(i.Stages)-1].Name
	}
}

// Applied is what one task did.
type Applied struct {
	// Digest identifies the task as it was rendered. It is empty until the task has succeeded.
	Digest string `json:"digest,omitempty"`
	// Attempt is set while the outcome of a task that was sent is unknown.
	Attempt *Attempt `json:"attempt,omitempty"`
	// Strays lists the files that may exist until the task has succeeded: its old ones, and every attempt's.
	Strays []string `json:"strays,omitempty"`

	Outputs map[string]string `json:"outputs,omitempty"`
	// Checks tell whether the effect still holds, and Files gives the SHA-256 of what was written,
	// or "" for what was removed.
	Checks []agent.Check     `json:"checks,omitempty"`
	Files  map[string]string `json:"files,omitempty"`
	// Readings tell how it is doing, and are no reason to run it again.
	Readings []agent.Reading `json:"readings,omitempty"`
	// Providers lists, by requirement, the providers that the instance was told about.
	Providers map[string][]string `json:"providers,omitempty"`
	// Partings holds the parts of Undo that concern one provider, and are owed when that one goes.
	Partings map[string][]agent.Action `json:"partings,omitempty"`
	// Undo takes the effect back. Its Secrets also cover Checks, Readings and Outputs.
	Undo agent.Task `json:"undo"`
}

// An Attempt is a task that was sent to an agent.
type Attempt struct {
	Key    string `json:"key"`
	Digest string `json:"digest"`
}

// A Binding joins two instances along a wire of the topology.
type Binding struct {
	Wire        string `json:"wire"`
	Requirer    string `json:"requirer"`
	Provider    string `json:"provider"`
	Requirement string `json:"requirement"`
	Port        string `json:"port"`
	// Indirect marks a binding whose traffic goes through an adapter, and Via one to that adapter.
	Indirect bool `json:"indirect,omitempty"`
	Via      bool `json:"via,omitempty"`
	// Drained says that the requirer may have been told not to use the provider for now.
	Drained bool `json:"drained,omitempty"`
	// Late is as in its requirement.
	Late bool `json:"late,omitempty"`
	Applied
}

// A Record is one entry of an inventory.
type Record interface {
	// Key is unique among the records of its type.
	Key() string
}

// Key implements Record.
func (m *Machine) Key() string { return m.Name }

// Key implements Record.
func (i *Instance) Key() string { return i.Name }

// Key implements Record.
func (b *Binding) Key() string { return BindingKey(b.Wire, b.Requirer, b.Provider) }

// BindingKey is the key of the binding between two instances on a wire.
func BindingKey(wire, requirer, provider string) string {
	return wire + " " + requirer + " " + provider
}

// MachineList returns the machines, oldest first.
func (inv *Inventory) MachineList() []*Machine {
	return slices.SortedFunc(maps.Values(inv.Machines), func(a, b *Machine) int { return cmp.Compare(a.Number, b.Number) })
}

// InstanceList returns the instances by service, oldest first.
func (inv *Inventory) InstanceList() []*Instance {
	return slices.SortedFunc(maps.Values(inv.Instances), func(a, b *Instance) int {
		return cmp.Or(cmp.Compare(a.Service, b.Service), cmp.Compare(a.Number, b.Number))
	})
}

// BindingList returns the bindings in the order of their keys.
func (inv *Inventory) BindingList() []*Binding { return byKey(inv.Bindings) }

// EndpointList returns the endpoints in the order of their keys.
func (inv *Inventory) EndpointList() []*Endpoint { return byKey(inv.Endpoints) }

func byKey[R Record](records map[string]R) []R {
	list := make([]R, 0, len(records))
	for _, key := range slices.Sorted(maps.Keys(records)) {
		list = append(list, records[key])
	}
	return list
}

// Cents is the monthly price of all the machines, volumes and addresses.
func (inv *Inventory) Cents() int64 {
	cents := inv.volumeCents()
	for _, a := range inv.Addresses {
		cents += a.Extra()
	}
	for _, m := range inv.Machines {
		cents += m.Cents
	}
	return cents
}

// Managed reports whether the named instance is recorded, and hosted by a cloud.
func (inv *Inventory) Managed(instance string) bool {
	i := inv.Instances[instance]
	return i != nil && inv.Machines[i.Machine] != nil && inv.Machines[i.Machine].Managed
}
