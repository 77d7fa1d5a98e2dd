// Package systemssh reaches hosts through the system's ssh, so that the user's configuration, agent,
// jump hosts and known hosts all apply.
package systemssh

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"unicode"
)

// options override the user's configuration only where it would hang a run, corrupt a stream, or trust
// a stranger. A shared connection is used if it exists, but none is made: ending it would end others'.
var options = []string{
	"-o", "BatchMode=yes", "-o", "ConnectTimeout=20", "-o", "ServerAliveInterval=10", "-o", "ServerAliveCountMax=4",
	"-o", "RemoteCommand=none", "-o", "PermitLocalCommand=no", "-o", "ClearAllForwardings=yes",
	"-o", "ForwardAgent=no", "-o", "ForwardX11=no", "-o", "LogLevel=INFO",
	"-o", "StrictHostKeyChecking=yes", "-o", "ControlMaster=no",
}

// CheckDestination returns an error unless ssh would take the text for a host, and for nothing else.
func CheckDestination(destination string) error {
	foreign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@.:_-+/[]%", r)
	}
	if destination == "" || destination[0] == '-' || strings.Contains(destination, "@-") || strings.ContainsFunc(destination, foreign) {
		return fmt.Errorf("%q is not an SSH destination; write HOST, USER@HOST or ssh://USER@HOST:PORT", destination)
	}
	return nil
}

// Find returns the path of the system's ssh.
func Find() (string, error) {
	path, err := exec.LookPath("ssh")
	if err != nil {
		return "", errors.New("cannot find ssh; install OpenSSH's client (the package openssh-client)")
	}
	return path, nil
}

// command prepares ssh with some flags of its own, and the words to send, if any.
func command(ctx context.Context, flags []string, destination string, words ...string) (*exec.Cmd, error) {
	if err := CheckDestination(destination); err != nil {
		return nil, err
	}
	path, err := Find()
	if err != nil {
		return nil, err
	}
	ssh := exec.CommandContext(ctx, path, slices.Concat(options, flags, []string{"--", destination}, words)...)
	// The ssh of a jump host does not inherit BatchMode. This makes each of its questions fail.
	ssh.Env = append(os.Environ(), "SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=force")
	return ssh, nil
}
