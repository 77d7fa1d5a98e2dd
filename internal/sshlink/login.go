package sshlink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

const loginTimeout = 30 * time.Second

// login makes one attempt to connect. Its context bounds the attempt, not the connection.
func login(ctx context.Context, host Host) (*connection, error) {
	pinned, _, _, _, err := ssh.ParseAuthorizedKey([]byte(host.HostKey))
	if err != nil {
		return nil, fmt.Errorf("cannot read the machine's pinned host key: %w", err)
	}
	if host.Key == nil {
		return nil, fmt.Errorf("cannot log in as %s: there is no key", host.User)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout, fmt.Errorf("no answer in %s", loginTimeout))
	defer cancel()
	socket, err := host.Dial(ctx)
	if err != nil {
		return nil, transientError{err}
	}
	keepOpen := context.AfterFunc(ctx, func() { _ = socket.Close() })
	shake := &handshake{host: host, pinned: pinned}
	conn, channels, requests, err := ssh.NewClientConn(socket, "machine", shake.config())
	if !keepOpen() {
		return nil, transientError{context.Cause(ctx)}
	}
	if err != nil {
		return nil, shake.explain(err)
	}
	return watch(ssh.NewClient(conn, channels, requests), keepaliveInterval, keepaliveDeadline), nil
}

type handshake struct {
	host   Host
	pinned ssh.PublicKey
	banner string
}

func (h *handshake) config() *ssh.ClientConfig {
	return &ssh.ClientConfig{
		User:              h.host.User,
		Auth:              []ssh.AuthMethod{ssh.PublicKeys(h.host.Key)},
		HostKeyAlgorithms: algorithmsOf(h.pinned),
		HostKeyCallback:   h.verify,
		BannerCallback:    func(text string) error { h.banner += text; return nil },
	}
}

// algorithmsOf keeps a machine with several host keys from showing one that is not pinned.
func algorithmsOf(key ssh.PublicKey) []string {
	if key.Type() == ssh.KeyAlgoRSA {
		return []string{ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256}
	}
	return []string{key.Type()}
}

func (h *handshake) verify(_ string, _ net.Addr, shown ssh.PublicKey) error {
	if bytes.Equal(shown.Marshal(), h.pinned.Marshal()) {
		return nil
	}
	return &HostKeyError{Pinned: ssh.FingerprintSHA256(h.pinned), Shown: ssh.FingerprintSHA256(shown)}
}

func (h *handshake) explain(err error) error {
	if wrongKey, ok := errors.AsType[*HostKeyError](err); ok {
		return wrongKey
	}
	if mismatch, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		if mismatch.What == "host key" {
			return &HostKeyError{Pinned: ssh.FingerprintSHA256(h.pinned)}
		}
		return fmt.Errorf("cannot agree with the machine's SSH server: %w", mismatch)
	}
	// Until systemd has booted, PAM turns away all but root with these words.
	if strings.Contains(h.banner, "System is booting up") {
		return transientError{errors.New("the system is still booting")}
	}
	// The library has no type for a refused login.
	if text := err.Error(); strings.Contains(text, "unable to authenticate") || strings.Contains(text, "authentication failures") {
		return &LoginError{User: h.host.User, Key: ssh.FingerprintSHA256(h.host.Key.PublicKey())}
	}
	return transientError{err}
}
