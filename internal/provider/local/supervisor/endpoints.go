//go:build linux

package supervisor

import (
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"

	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
)

// Public ports lie below those that the kernel hands to outgoing connections, and are drawn at
// random, so one is unlikely to be taken while its deployment is stopped.
const (
	firstPublicPort = 20000
	publicPorts     = 10000
)

// expose forwards a port of the host's loopback to a machine: the same port as before, or else the
// wished one, if it is free.
func (s *supervisor) expose(name string, port, wished int) (string, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	m := s.machines[name]
	if m == nil || !m.exists() {
		return "", errors.New("there is no such machine")
	}
	public := m.record.Endpoints[port]
	if public == 0 && wished >= firstPublicPort && wished < firstPublicPort+publicPorts {
		public = wished
	}
	for attempt := 0; m.listeners[port] == nil; attempt++ {
		if attempt > 0 || public == 0 {
			public = firstPublicPort + rand.IntN(publicPorts)
		}
		if err := s.openEndpoint(m, port, public); err != nil && attempt == 100 {
			return "", err
		}
	}
	if public != m.record.Endpoints[port] {
		if err := s.amend(m, func(record *protocol.Record) { record.Endpoints[port] = public }); err != nil {
			m.closeEndpoint(port)
			return "", err
		}
	}
	return m.listeners[port].Addr().String(), nil
}

func (s *supervisor) conceal(name string, port int) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	m := s.machines[name]
	if m == nil || m.record.Endpoints[port] == 0 {
		return nil
	}
	m.closeEndpoint(port)
	return s.amend(m, func(record *protocol.Record) { delete(record.Endpoints, port) })
}

func (m *machine) closeEndpoint(port int) {
	if listener := m.listeners[port]; listener != nil {
		listener.Close()
		delete(m.listeners, port)
	}
}

// reopenEndpoints opens the endpoints in a machine's record that are not open. The caller holds the mutex.
func (s *supervisor) reopenEndpoints(m *machine) {
	for port, public := range m.record.Endpoints {
		if m.listeners[port] != nil {
			continue
		}
		if err := s.openEndpoint(m, port, public); err != nil {
			log.Printf("cannot expose %s again: %v", m.record.Name, err)
		}
	}
}

// closeEndpoints frees the public ports, which the next supervisor wants as soon as it has the lock.
func (s *supervisor) closeEndpoints() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, m := range s.machines {
		for port := range m.listeners {
			m.closeEndpoint(port)
		}
	}
}

// openEndpoint starts to pass connections from a public port to a machine's. The caller holds the mutex.
func (s *supervisor) openEndpoint(m *machine, port, public int) error {
	listener, err := net.Listen("tcp4", fmt.Sprintf("127.0.0.1:%d", public))
	if err != nil {
		return err
	}
	m.listeners[port] = listener
	name := m.record.Name
	go accept(listener, func(outside net.Conn) {
		if inside, err := s.dial(s.life, name, port); err == nil {
			defer inside.Close()
			splice(outside.(*net.TCPConn), inside)
		}
	})
	return nil
}

// splice copies both ways. One way may end before the other, but a failure ends both.
func splice(a, b *net.TCPConn) {
	done := make(chan struct{}, 2)
	pour := func(to, from *net.TCPConn) {
		if _, err := io.Copy(to, from); err != nil || to.CloseWrite() != nil {
			to.Close()
			from.Close()
		}
		done <- struct{}{}
	}
	go pour(a, b)
	go pour(b, a)
	<-done
	<-done
}
