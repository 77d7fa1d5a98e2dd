// Package testport finds ports for servers that a test starts later, or more than once.
package testport

import (
	"math/rand/v2"
	"net"
	"strconv"
	"sync/atomic"
	"testing"
)

// The ports lie below those that the kernel hands out, and below those that Lipari draws for itself.
const first, count = 7000, 3000

var (
	start = rand.Int64N(count)
	drawn atomic.Int64
)

// Address returns a free address on loopback that this process has not been given before.
func Address(t testing.TB) string {
	t.Helper()
	for range count {
		address := "127.0.0.1:" + strconv.FormatInt(first+(start+drawn.Add(1))%count, 10)
		if listener, err := net.Listen("tcp", address); err == nil {
			listener.Close()
			return address
		}
	}
	t.Fatal("no port is free")
	return ""
}
