//go:build linux

package supervisor

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"net"
	"net/netip"
	"path/filepath"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/provider/local/internal/cgroup"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/image"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/mirror"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/network"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/relay"
)

// A machine is the supervisor's place for one name. It stays when the machine is destroyed.
type machine struct {
	disk  string
	group cgroup.Group
	// turn is full while a request boots or destroys the machine.
	turn chan struct{}

	// The supervisor's mutex guards the rest.

	// record has a HostKey once the machine exists, and an Address from when it is being made.
	record    protocol.Record
	interrupt context.CancelFunc
	power     *power
	listeners map[int]net.Listener
}

func (m *machine) exists() bool  { return m.record.HostKey != "" }
func (m *machine) running() bool { return m.power != nil && m.power.on() }

// machine returns the place of a name. The caller holds the mutex.
func (s *supervisor) machine(name string) *machine {
	if s.machines[name] == nil {
		s.machines[name] = &machine{
			disk: filepath.Join(s.folder.Disks(), name), group: s.group.Child("machine-" + name),
			turn: make(chan struct{}, 1), listeners: map[int]net.Listener{},
		}
	}
	return s.machines[name]
}

// loadMachines takes up the machines of an earlier supervisor, stopped, and their endpoints.
func (s *supervisor) loadMachines() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	records, err := s.folder.ReadRecords()
	if err != nil {
		log.Print(err)
	}
	for _, record := range records {
		m := s.machine(record.Name)
		m.record = record
		s.reopenEndpoints(m)
	}
}

func (s *supervisor) names(chosen func(*machine) bool) []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var names []string
	for name, m := range s.machines {
		if chosen(m) {
			names = append(names, name)
		}
	}
	return names
}

// inTurn runs work when no other request is changing the machine. If urgent, it cancels the one that is.
func (s *supervisor) inTurn(ctx context.Context, name string, urgent bool, work func(context.Context, *machine) error) error {
	s.mutex.Lock()
	m := s.machine(name)
	if urgent && m.interrupt != nil {
		m.interrupt()
	}
	s.mutex.Unlock()
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if !urgent {
		s.mutex.Lock()
		m.interrupt = cancel
		s.mutex.Unlock()
	}
	return work(ctx, m)
}

func (s *supervisor) boot(ctx context.Context, name string, order protocol.Order, waiting func(string)) error {
	return s.inTurn(ctx, name, false, func(ctx context.Context, m *machine) error {
		from, err := s.useMirror(ctx, order)
		if err != nil {
			return err
		}
		record, err := s.reserve(m, name)
		if err != nil {
			return err
		}
		if record.HostKey == "" {
			err = s.create(ctx, m, record, order, from, waiting)
		} else {
			err = s.refit(ctx, m, record, order, from, waiting)
		}
		if err != nil {
			return err
		}
		if err := s.replug(m); err != nil {
			return err
		}
		waiting("waiting for the machine to boot")
		return s.awaitSSH(ctx, m, s.powerOn(m))
	})
}

func (s *supervisor) useMirror(ctx context.Context, order protocol.Order) (mirror.Mirror, error) {
	s.choosing.Lock()
	defer s.choosing.Unlock()
	chosen, known := s.chosen[order.Mirror]
	if !known {
		var err error
		if chosen, err = mirror.Choose(ctx, order.Mirror, s.images.Scratch); err != nil {
			return chosen, err
		}
		s.chosen[order.Mirror] = chosen
	}
	s.relay.Use(relay.Upstream{Mirror: chosen, Proxies: order.Proxies})
	return chosen, nil
}

// reserve returns a machine's record, with an address if it had none.
func (s *supervisor) reserve(m *machine, name string) (protocol.Record, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if m.record.Address != "" {
		return m.record, nil
	}
	// A record that cannot be read may be this machine's, or hold the address that looks free.
	if _, err := s.folder.ReadRecords(); err != nil {
		return m.record, fmt.Errorf("%w; repair it, or remove the deployment", err)
	}
	var taken []string
	for _, other := range s.machines {
		taken = append(taken, other.record.Address)
	}
	address, err := network.FreeAddress(taken)
	m.record = protocol.Record{Name: name, Address: address}
	return m.record, err
}

// refit readies an existing machine to run with all the features of an order.
func (s *supervisor) refit(ctx context.Context, m *machine, record protocol.Record, order protocol.Order, from mirror.Mirror, waiting func(string)) error {
	if !s.images.Has(record.Image) {
		log.Printf("the cache has lost %s, so %s gets a newly built image", record.Image, record.Name)
		if err := s.images.EnsureBase(ctx, image.ReleaseOf(record.Image), waiting); err != nil {
			return err
		}
	}
	if err := s.restack(ctx, m, record, order, from, waiting); err != nil {
		return err
	}
	added := slices.DeleteFunc(slices.Clone(order.Features), func(feature string) bool {
		return feature == protocol.Fuse || slices.Contains(record.Features, feature)
	})
	if len(added) == 0 {
		return nil
	}
	waiting("halting the machine to give it a new feature")
	s.powerOff(m, haltTime)
	if slices.Contains(added, protocol.Volume) {
		if err := makeSrvImage(ctx, m.disk, record.Size); err != nil {
			return err
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.amend(m, func(record *protocol.Record) { record.Features = slices.Concat(record.Features, added) })
}

// amend changes a machine's record on disk, and then in memory. The caller holds the mutex.
func (s *supervisor) amend(m *machine, change func(*protocol.Record)) error {
	record := m.record
	record.Endpoints = map[int]int{}
	maps.Copy(record.Endpoints, m.record.Endpoints)
	change(&record)
	if err := s.folder.WriteRecord(record); err != nil {
		return fmt.Errorf("cannot save the machine's record: %w", err)
	}
	m.record = record
	return nil
}

func (s *supervisor) destroy(ctx context.Context, name string) error {
	return s.inTurn(ctx, name, true, func(_ context.Context, m *machine) error {
		s.powerOff(m, 0)
		if err := m.group.Remove(); err != nil {
			return err
		}
		s.unplug(m)
		if err := s.forget(m, name); err != nil {
			return err
		}
		return errors.Join(removeDisk(m.disk), s.layers.Release(s.userOf(name)))
	})
}

func (s *supervisor) forget(m *machine, name string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.folder.RemoveRecord(name); err != nil {
		return err
	}
	for port := range m.listeners {
		m.closeEndpoint(port)
	}
	m.record = protocol.Record{}
	return nil
}

func (s *supervisor) dial(ctx context.Context, name string, port int) (*net.TCPConn, error) {
	s.mutex.Lock()
	m := s.machines[name]
	if m == nil || !m.running() {
		s.mutex.Unlock()
		return nil, errors.New(`the machine is not running; run "lipari up" to start it`)
	}
	address := m.power.address
	s.mutex.Unlock()
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	return s.hub.Dial(ctx, netip.AddrPortFrom(address, uint16(port)))
}

func (s *supervisor) recordOf(m *machine) protocol.Record {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return m.record
}
