//go:build linux

package rig

import (
	"context"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func reaches(address string) bool {
	conn, err := net.DialTimeout("tcp", address, 20*time.Second)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

func TestGuestsFollowTheirServers(t *testing.T) {
	address, prefix := netip.MustParseAddr, netip.MustParsePrefix
	servers := []Server{{
		ID: "front", Hostname: "front", Private: address("172.31.0.4"), Public: address("203.0.113.4"),
		UserData: []byte("#cloud-config\nssh_genkeytypes: [ed25519]\nruncmd: [touch /etc/ran]\n"),
		Filtered: true, Rules: []Rule{{22, 22, prefix(AdminAddress + "/32")}},
	}, {
		ID: "back", Private: address("172.31.16.5"), Public: address("203.0.113.5"),
		UserData: []byte("#cloud-config\nssh_genkeytypes: [ed25519]\n"),
		Filtered: true, Rules: []Rule{{22, 22, prefix("172.31.0.4/32")}},
	}}
	var listed atomic.Pointer[[]Server]
	listed.Store(new(slices.Clone(servers)))
	fleet := Follow(t, func(context.Context) ([]Server, error) { return *listed.Load(), nil })
	change := func(servers ...Server) {
		listed.Store(new(slices.Clone(servers)))
		fleet.Sync(t)
	}
	front, back := fleet.Guest(t, "front"), fleet.Guest(t, "back")
	if got := front.Run(t, "test -e /etc/ran && hostname && cat /run/cloud-init/result.json"); !strings.HasPrefix(got, "front\n") ||
		!strings.Contains(got, `"errors": []`) || !strings.Contains(got, "NoCloud") {
		t.Errorf("cloud-init left %s", got)
	}
	from := func(g *Guest, host string) bool {
		_, err := g.Try(t.Context(), "exec 3<>/dev/tcp/"+host+"/22")
		return err == nil
	}
	expect := func(what string, got ...bool) {
		t.Helper()
		if slices.Contains(got, false) {
			t.Errorf("%s: %v", what, got)
		}
	}
	expect("what the rules allow gets in", reaches("203.0.113.4:22"), reaches("172.31.0.4:22"), from(front, "172.31.16.5"))
	expect("the rest does not", !reaches("203.0.113.4:2222"), !reaches("203.0.113.5:22"), !from(back, "172.31.0.4"), !from(front, "203.0.113.5"))

	servers[0].Hidden, servers[1].Rules = true, []Rule{{22, 22, prefix("203.0.113.4/32")}}
	change(servers...)
	expect("new rules apply", from(front, "203.0.113.5"), !from(front, "172.31.16.5"), !reaches("172.31.0.4:22"), reaches("203.0.113.4:22"))

	servers[0].Stopped = true
	change(servers[0])
	Eventually(t, "one guest to stop and the other to go", func() bool {
		all, err := machines().List(t.Context(), deployment)
		return err == nil && len(all) == 1 && !all[0].Running
	})
	servers[0].Stopped = false
	change(servers[0])
	fleet.Guest(t, "front").Run(t, "test -e /etc/ran")
	expect("a guest that is started again answers", reaches("203.0.113.4:22"))
}
