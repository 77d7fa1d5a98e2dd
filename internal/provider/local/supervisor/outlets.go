//go:build linux

package supervisor

import (
	"fmt"
	"log"
	"maps"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/provider/local/internal/network"
)

// outlets are the ports of the hub's address that lead out of the machines' network, each to the same
// port of some host.
type outlets struct {
	mutex sync.Mutex
	hosts map[int]string
}

// loadOutlets opens the outlets of an earlier supervisor.
func (s *supervisor) loadOutlets() {
	hosts, err := s.folder.ReadForwards()
	if err != nil {
		log.Print(err)
	}
	s.outlets.mutex.Lock()
	defer s.outlets.mutex.Unlock()
	s.outlets.hosts = map[int]string{}
	for port, host := range hosts {
		if _, err := s.openOutlet(port); err != nil {
			log.Printf("cannot forward port %d again: %v", port, err)
			continue
		}
		s.outlets.hosts[port] = host
	}
}

// forward returns the address at which machines reach a host's port. A port leads to the host that
// was last asked for.
func (s *supervisor) forward(host string, port int) (inside string, err error) {
	s.outlets.mutex.Lock()
	defer s.outlets.mutex.Unlock()
	inside = net.JoinHostPort(network.HubAddress, strconv.Itoa(port))
	before := s.outlets.hosts[port]
	if before == host {
		return inside, nil
	}
	if before == "" {
		var listener net.Listener
		if listener, err = s.openOutlet(port); err != nil {
			return "", err
		}
		defer func() {
			if err != nil {
				listener.Close()
			}
		}()
	}
	hosts := maps.Clone(s.outlets.hosts)
	hosts[port] = host
	if err := s.folder.WriteForwards(hosts); err != nil {
		return "", fmt.Errorf("cannot save the forwarded ports: %w", err)
	}
	s.outlets.hosts = hosts
	return inside, nil
}

func (s *supervisor) openOutlet(port int) (net.Listener, error) {
	listener, err := s.hub.Listen(port)
	if err != nil {
		return nil, err
	}
	go accept(listener, func(inside net.Conn) {
		s.outlets.mutex.Lock()
		host := s.outlets.hosts[port]
		s.outlets.mutex.Unlock()
		if host == "" {
			return
		}
		if outside, err := net.DialTimeout("tcp", net.JoinHostPort(host, strconv.Itoa(port)), 30*time.Second); err == nil {
			defer outside.Close()
			splice(inside.(*net.TCPConn), outside.(*net.TCPConn))
		}
	})
	return listener, nil
}
