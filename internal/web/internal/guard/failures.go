package guard

import (
	"net/netip"
	"sync"
	"time"
)

const (
	maxFailures   = 10
	failureWindow = time.Minute
)

// failures counts wrong keys by where they came from. All counts start afresh with each window,
// which bounds their memory.
type failures struct {
	mu     sync.Mutex
	since  time.Time
	counts map[netip.Prefix]int
}

// allow reports whether an attempt may be answered, and counts it if it is wrong.
func (f *failures) allow(remote string, right bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.since) >= failureWindow {
		f.since, f.counts = time.Now(), map[netip.Prefix]int{}
	}
	from := network(remote)
	if f.counts[from] >= maxFailures {
		return false
	}
	if !right {
		f.counts[from]++
	}
	return true
}

// network is an IPv4 address, or the /64 from which one IPv6 host can take any number of them.
func network(remote string) netip.Prefix {
	peer, _ := netip.ParseAddrPort(remote) // peers without an address share one count
	address := peer.Addr().Unmap()
	prefix, _ := address.Prefix(min(address.BitLen(), 64))
	return prefix
}
