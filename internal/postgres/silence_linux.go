package postgres

import (
	"cmp"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// limitSilence breaks a connection on which what was sent goes unacknowledged for 30 seconds.
// Keep-alives do not cover that case, and the kernel would wait a quarter of an hour.
func limitSilence(network, _ string, raw syscall.RawConn) error {
	if !strings.HasPrefix(network, "tcp") {
		return nil
	}
	var refusal error
	err := raw.Control(func(fd uintptr) {
		refusal = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, 30_000)
	})
	return cmp.Or(err, refusal)
}
