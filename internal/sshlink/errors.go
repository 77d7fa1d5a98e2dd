package sshlink

import (
	"fmt"
	"strings"
)

// A HostKeyError says that the machine did not show the pinned key. Nothing was sent to it.
type HostKeyError struct {
	// Pinned and Shown are fingerprints. Shown is empty if the machine has no key of that type.
	Pinned, Shown string
}

func (e *HostKeyError) Error() string {
	shown := "it has no host key of the pinned type"
	if e.Shown != "" {
		shown = "its host key is " + e.Shown
	}
	return fmt.Sprintf("cannot trust the machine: %s, but %s is pinned; find out whether it was reinstalled or another machine answers at its address",
		shown, e.Pinned)
}

// A LoginError says that the right machine refused our key.
type LoginError struct {
	// Key is a fingerprint.
	User, Key string
}

func (e *LoginError) Error() string {
	return fmt.Sprintf("cannot log in as %s: the machine refused the key %s; check that user's authorized_keys", e.User, e.Key)
}

// A SudoError says that the user logged in but could not become root.
type SudoError struct {
	User string
	// Output is what sudo said.
	Output string
}

func (e *SudoError) Error() string {
	fix := e.User + " ALL=(root) NOPASSWD: ALL"
	if strings.Contains(e.Output, "must have a tty") {
		fix = "Defaults:" + e.User + " !requiretty"
	}
	return fmt.Sprintf("cannot become root as %s: %s; install sudo and put %q in /etc/sudoers.d/lipari", e.User, e.Output, fix)
}

// A transientError is a failure that a machine which is booting would give.
type transientError struct{ error }

func (e transientError) Unwrap() error { return e.error }
