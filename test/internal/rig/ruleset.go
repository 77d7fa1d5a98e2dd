//go:build linux

package rig

import (
	"fmt"
	"net/netip"
	"strings"
)

const rulesetFrame = `table ip rig
delete table ip rig
table ip rig {
	chain inward {
%s	}
	chain outward {
%s	}
	chain admit {
		ct state established,related accept
		tcp flags & rst == rst accept
%s		ip saddr != %s goto refuse
	}
	chain refuse {
		ip protocol tcp reject with tcp reset
		drop
	}
	chain from_guests { type nat hook prerouting priority -100; jump inward; }
	chain from_admin { type nat hook output priority -100; jump inward; }
	chain leaving { type nat hook postrouting priority 100; ct status dnat jump outward; }
	chain forwarded { type filter hook forward priority 0; jump admit; }
	chain sent { type filter hook output priority 0; meta oif != lo jump admit; }
}
`

// ruleset returns the nftables program that translates the servers' public addresses, and enforces
// their rules. A cloud would drop what is refused; a reset spares a test the wait.
func ruleset(servers []Server) string {
	admin := Server{Private: netip.MustParseAddr(AdminAddress), Public: netip.MustParseAddr(AdminAddress)}
	var inward, outward, admit strings.Builder
	for _, server := range servers {
		if translated(server) {
			fmt.Fprintf(&inward, "ip daddr %s dnat to %s\n", server.Public, server.Private)
			fmt.Fprintf(&outward, "ip saddr %s snat to %s\n", server.Private, server.Public)
		}
		for _, sender := range append([]Server{admin}, servers...) {
			pair := fmt.Sprintf("ip saddr %s ip daddr %s ct original ip daddr ", sender.Private, server.Private)
			if !server.Hidden || sender.Private != admin.Private {
				allow(&admit, pair+server.Private.String(), server, sender.Private)
			}
			if translated(server) {
				// A sender with no public address comes from a gateway's, which only the widest range holds.
				allow(&admit, pair+server.Public.String(), server, publicOf(sender))
			}
		}
	}
	return fmt.Sprintf(rulesetFrame, &inward, &outward, &admit, routerAddress)
}

func translated(server Server) bool {
	return server.Public.IsValid() && server.Public != server.Private
}

func publicOf(server Server) netip.Addr {
	if server.Public.IsValid() {
		return server.Public
	}
	return netip.IPv4Unspecified()
}

// allow accepts those of the matching packets that a server lets in from a source.
func allow(chain *strings.Builder, match string, server Server, source netip.Addr) {
	if !server.Filtered {
		fmt.Fprintf(chain, "%s accept\n", match)
		return
	}
	for _, rule := range server.Rules {
		if rule.From.Contains(source) {
			fmt.Fprintf(chain, "%s tcp dport >= %d tcp dport <= %d accept\n", match, rule.First, rule.Last)
		}
	}
}
