package dnscheck

import (
	"context"
	"net"
	"net/netip"
	"testing"

	"github.com/lipari-deploy/lipari/internal/dnscheck/dnstest"
)

func TestANameMustLeadToJustTheAddress(t *testing.T) {
	server := dnstest.Start(t)
	server.Set("right.test", "192.0.2.1", "2001:db8::1")
	server.Set("wrong.test", "192.0.2.9")
	server.Set("both.test", "192.0.2.9", "192.0.2.1")
	server.Set("www.right.test", "CNAME right.test")
	server.Set("www.wrong.test", "CNAME wrong.test")
	server.Set("loop.test", "CNAME loop.test")
	checker := New([]netip.AddrPort{server.Address})
	for _, c := range []struct{ name, address, want string }{
		{"right.test", "192.0.2.1", ""},
		{"right.test", "2001:db8::1", ""},
		{"www.right.test", "192.0.2.1", ""},
		{"missing.test", "192.0.2.1", "there is none yet"},
		{"wrong.test", "192.0.2.1", "it now leads to 192.0.2.9"},
		{"both.test", "192.0.2.1", "it now leads to 192.0.2.1 and 192.0.2.9"},
		{"www.wrong.test", "192.0.2.1", "it is a CNAME of wrong.test, and it now leads to 192.0.2.9"},
		{"loop.test", "192.0.2.1", "it is a CNAME of loop.test, and its CNAME records run in a circle"},
	} {
		if got := checker.Fault(t.Context(), c.name, c.address); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// closedPort returns one of the loopback on which nothing listens.
func closedPort(t *testing.T) netip.AddrPort {
	t.Helper()
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	return netip.MustParseAddrPort(conn.LocalAddr().String())
}

func TestEveryServerThatAnswersMustAgree(t *testing.T) {
	first, late, dead := dnstest.Start(t), dnstest.Start(t), closedPort(t)
	first.Set("site.test", "192.0.2.1")
	fault := func(servers ...netip.AddrPort) string {
		return New(servers).Fault(t.Context(), "site.test", "192.0.2.1")
	}
	if got := fault(first.Address, late.Address); got != "there is none yet" {
		t.Errorf("with a server that lags: %q", got)
	}
	if got := fault(dead, first.Address); got != "" {
		t.Errorf("with a server that is down: %q", got)
	}
	if got := fault(dead); got != "no name server answers: connection refused" {
		t.Errorf("with no server: %q", got)
	}
}

func TestTheZonesOwnServersAreAskedAndElseTheResolver(t *testing.T) {
	resolver, authority := dnstest.Start(t), dnstest.Start(t)
	resolver.Set("site.test", "NS ns.site.test")
	resolver.Set("ns.site.test", "127.0.0.1")
	resolver.Set("a.b.site.test", "192.0.2.9")
	authority.Set("a.b.site.test", "192.0.2.1")
	checker := &Checker{port: authority.Address.Port(), resolver: &net.Resolver{
		PreferGo: true,
		Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "udp", resolver.Address.String())
		},
	}}
	if got := checker.Fault(t.Context(), "a.b.site.test", "192.0.2.1"); got != "" {
		t.Errorf("the resolver's old answer counted: %q", got)
	}
	checker.port = closedPort(t).Port()
	if got := checker.Fault(t.Context(), "a.b.site.test", "192.0.2.1"); got != "it now leads to 192.0.2.9" {
		t.Errorf("with the zone's servers out of reach: %q", got)
	}
}
