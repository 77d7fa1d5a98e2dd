//go:build !linux

package postgres

import "syscall"

// limitSilence leaves it to the system how long a connection waits for an acknowledgement.
func limitSilence(string, string, syscall.RawConn) error { return nil }
