// Package dnscheck tells whether a name leads to an address.
//
// It asks the name's own servers, as a certificate authority does. A resolver would remember that the
// record was missing, and the standard library would also answer from /etc/hosts, where people put a
// site's name to try it before they move it.
package dnscheck

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
)

// mostAliases bounds a chain of CNAME records.
const mostAliases = 8

// A Checker is safe for concurrent use.
type Checker struct {
	// servers, if there are any, are asked about every name.
	servers []netip.AddrPort
	// resolver finds a name's own servers, which listen on port.
	resolver *net.Resolver
	port     uint16
}

// New returns a checker that asks these servers, or with none each name's own.
func New(servers []netip.AddrPort) *Checker {
	return &Checker{servers: servers, resolver: net.DefaultResolver, port: 53}
}

// Fault says why a name does not lead to just that IP address, or returns "". Every server that
// answers must agree.
func (c *Checker) Fault(ctx context.Context, name, address string) string {
	want, err := netip.ParseAddr(address)
	if err != nil {
		return err.Error()
	}
	return c.fault(ctx, name, want, mostAliases)
}

func (c *Checker) fault(ctx context.Context, name string, want netip.Addr, aliases int) string {
	kind, network := dnsmessage.TypeA, "ip4"
	if want.Is6() {
		kind, network = dnsmessage.TypeAAAA, "ip6"
	}
	answers, err := askAll(ctx, c.serversOf(ctx, name), name, kind)
	if len(answers) == 0 && len(c.servers) == 0 {
		// Some networks let only their own resolver out.
		found, failure := c.resolver.LookupNetIP(ctx, network, name+".")
		if missing, ok := errors.AsType[*net.DNSError](failure); failure == nil || ok && missing.IsNotFound {
			answers = []answer{{addresses: found}}
		}
		err = failure
	}
	if len(answers) == 0 {
		return fmt.Sprintf("no name server answers: %v", shortened(err))
	}
	followed := map[string]bool{}
	for _, a := range answers {
		fault := a.fault(want)
		if a.alias != "" && len(a.addresses) == 0 {
			if fault = ""; aliases == 0 {
				fault = "its CNAME records run in a circle"
			} else if !followed[a.alias] {
				followed[a.alias], fault = true, c.fault(ctx, a.alias, want, aliases-1)
			}
		}
		if fault != "" && a.alias != "" && aliases == mostAliases {
			return "it is a CNAME of " + a.alias + ", and " + fault
		} else if fault != "" {
			return fault
		}
	}
	return ""
}

// shortened leaves out the local port, so that the same failure reads the same each time.
func shortened(err error) string {
	if failure, ok := errors.AsType[*net.DNSError](err); ok {
		err = errors.New(failure.Err)
	}
	text := fmt.Sprint(err)
	if at := strings.LastIndex(text, ": "); at >= 0 {
		return text[at+2:]
	}
	return text
}

func (a answer) fault(want netip.Addr) string {
	var found []string
	for _, address := range a.addresses {
		found = append(found, address.Unmap().String())
	}
	slices.Sort(found)
	switch found = slices.Compact(found); {
	case len(found) == 0:
		return "there is none yet"
	case len(found) > 1 || found[0] != want.String():
		return "it now leads to " + strings.Join(found, " and ")
	}
	return ""
}

// serversOf returns those of the nearest zone that holds a name, or none if they cannot be found.
func (c *Checker) serversOf(ctx context.Context, name string) []netip.AddrPort {
	if len(c.servers) > 0 {
		return c.servers
	}
	for zone := name; strings.Contains(zone, "."); _, zone, _ = strings.Cut(zone, ".") {
		hosts, _ := c.resolver.LookupNS(ctx, zone+".")
		var servers []netip.AddrPort
		for _, host := range hosts {
			if addresses, _ := c.resolver.LookupNetIP(ctx, "ip4", host.Host); len(addresses) > 0 {
				servers = append(servers, netip.AddrPortFrom(addresses[0].Unmap(), c.port))
			}
		}
		if len(servers) > 0 {
			return servers
		}
	}
	return nil
}
