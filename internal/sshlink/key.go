package sshlink

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"
)

// NewKey makes an Ed25519 key. It returns the private key in OpenSSH's format, which
// ssh.ParsePrivateKey reads, and the public key as an authorized_keys line with no newline.
func NewKey() (privatePEM []byte, authorizedKey string, err error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, "", fmt.Errorf("cannot make an SSH key: %w", err)
	}
	block, err := ssh.MarshalPrivateKey(private, "lipari")
	if err != nil {
		return nil, "", fmt.Errorf("cannot encode an SSH key: %w", err)
	}
	public, err := ssh.NewPublicKey(private.Public())
	if err != nil {
		return nil, "", fmt.Errorf("cannot encode an SSH key: %w", err)
	}
	return pem.EncodeToMemory(block), strings.TrimSpace(string(ssh.MarshalAuthorizedKey(public))), nil
}
