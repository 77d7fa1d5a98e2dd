// Package sshlink reaches a machine over SSH: its agent, or a root shell.
package sshlink

import (
	"context"
	"net"

	"golang.org/x/crypto/ssh"

	"github.com/lipari-deploy/lipari/internal/systemssh"
)

// A Host is a machine and the way in.
type Host struct {
	// Dial connects to the SSH port. Its context bounds the dialling, not the connection.
	Dial func(ctx context.Context) (net.Conn, error)
	// User is root, or may use sudo without a password.
	User string
	// HostKey is the key accepted from the machine, in the form of an authorized_keys line.
	HostKey string
	// NextHostKey, if set, is accepted too: it is the key that is replacing HostKey.
	NextHostKey string
	Key         ssh.Signer
	// Architecture is spelt as GOARCH.
	Architecture string
	// Folder, if set, holds the agent and its state in place of the usual folders.
	Folder string
}

// asRoot returns the command line that runs a shell script as root.
func (h Host) asRoot(script string) string {
	command := "/bin/sh -c " + systemssh.Quote(script)
	if h.User == "root" {
		return command
	}
	return "sudo -n -H -- " + command
}
