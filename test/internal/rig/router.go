//go:build linux

package rig

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
)

// AdminAddress is the source of the connections that the test and lipari make to guests.
const AdminAddress = "198.51.100.1"

// routerAddress is the namespace's own on the bridge of local machines.
const routerAddress = "10.88.0.1"

// router stands for the cloud's network: all that passes between guests' addresses goes through it.
var router = &routing{servers: map[*Guest]Server{}}

type routing struct {
	mutex   sync.Mutex
	servers map[*Guest]Server
}

// becomeRouter must follow proveSealed, since it changes the settings of the namespace that it is in.
func becomeRouter() error {
	redirects, err := filepath.Glob("/proc/sys/net/ipv4/conf/*/send_redirects")
	bridged, _ := filepath.Glob("/proc/sys/net/bridge/bridge-nf-call-iptables")
	for _, path := range append(redirects, bridged...) {
		err = errors.Join(err, os.WriteFile(path, []byte("0"), 0))
	}
	return errors.Join(err,
		os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0),
		feed("address add "+AdminAddress+"/32 dev lo\n", "ip", "-batch", "-"))
}

func (r *routing) plug(g *Guest, server Server) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, other := range r.servers {
		if other.Private == server.Private {
			return fmt.Errorf("%s has its address %s too", other.ID, server.Private)
		}
	}
	r.servers[g] = server
	return r.apply()
}

// update does nothing for a guest that is not plugged in.
func (r *routing) update(g *Guest, server Server) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if before, plugged := r.servers[g]; !plugged || reflect.DeepEqual(before, server) {
		return nil
	}
	r.servers[g] = server
	return r.apply()
}

func (r *routing) unplug(g *Guest) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	server, plugged := r.servers[g]
	if !plugged {
		return nil
	}
	delete(r.servers, g)
	return errors.Join(feed(fmt.Sprintf("route delete %s\n", server.Private), "ip", "-batch", "-"), r.apply())
}

// apply leaves the route of a public address that has gone: without its translation, nothing answers.
func (r *routing) apply() error {
	var routes strings.Builder
	var servers []Server
	for g, server := range r.servers {
		servers = append(servers, server)
		for _, address := range []netip.Addr{server.Private, server.Public} {
			if address.IsValid() {
				fmt.Fprintf(&routes, "route replace %s via %s src %s\n", address, g.machine.handle.Address, AdminAddress)
			}
		}
	}
	if err := feed(ruleset(servers), "nft", "-f", "-"); err != nil {
		return err
	}
	return feed(routes.String(), "ip", "-batch", "-")
}

func feed(input, program string, arguments ...string) error {
	command := exec.Command(program, arguments...)
	command.Stdin = strings.NewReader(input)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot run %s: %w: %s", program, err, output)
	}
	return nil
}
