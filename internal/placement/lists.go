package placement

import (
	"fmt"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// Lists are what a run needs of a layout besides its topology, in a form that can be stored.
type Lists struct {
	Machines   []*inventory.Machine
	Instances  []*inventory.Instance
	Volumes    []*inventory.Volume
	Bindings   []*inventory.Binding
	Endpoints  []*inventory.Endpoint
	Addresses  []*inventory.Address
	DNSRecords []wantedRecord
}

// A wantedRecord has the fields too that the inventory does not store.
type wantedRecord struct {
	Record                   inventory.DNSRecord
	Machine, Fault, Replaces string
}

// Lists returns those of a layout.
func (l *Layout) Lists() Lists {
	lists := Lists{l.Machines, l.Instances, l.Volumes, l.Bindings, l.Endpoints, l.Addresses, nil}
	for _, r := range l.DNSRecords {
		lists.DNSRecords = append(lists.DNSRecords, wantedRecord{*r, r.Machine, r.Fault, r.Replaces})
	}
	return lists
}

// Layout puts the lists together with their topology again.
func (lists Lists) Layout(t *topology.Topology) (*Layout, error) {
	l := newLayout(t)
	l.Instances, l.Volumes, l.Endpoints, l.Addresses = lists.Instances, lists.Volumes, lists.Endpoints, lists.Addresses
	for _, m := range lists.Machines {
		l.addMachine(m)
	}
	for _, i := range l.Instances {
		if l.Service(i) == nil {
			return nil, fmt.Errorf("the design has no service %s", i.Service)
		}
		l.addReplica(i)
	}
	for _, b := range lists.Bindings {
		if _, known := l.wires[b.Wire]; !known {
			return nil, fmt.Errorf("the design has no link %s", b.Wire)
		}
		l.addBinding(b)
	}
	for _, wanted := range lists.DNSRecords {
		r := wanted.Record
		r.Machine, r.Fault, r.Replaces = wanted.Machine, wanted.Fault, wanted.Replaces
		l.DNSRecords = append(l.DNSRecords, &r)
	}
	return l, nil
}
