package sshlink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/lipari-deploy/lipari/internal/systemssh"
)

const loginTimeout = 30 * time.Second

// login makes one attempt to connect. Its context bounds the attempt, not the connection.
func login(ctx context.Context, host Host) (*connection, error) {
	pinned, err := pinnedKeys(host)
	if err != nil {
		return nil, err
	}
	if host.Key == nil {
		return nil, fmt.Errorf("cannot log in as %s: there is no key", host.User)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout, fmt.Errorf("no answer in %s", loginTimeout))
	defer cancel()
	socket, err := host.Dial(ctx)
	if err != nil {
		return nil, transientUnlessRefused(err)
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

// pinnedKeys returns the host's key, and then its next one if it has one.
func pinnedKeys(host Host) ([]ssh.PublicKey, error) {
	lines := []string{host.HostKey}
	if host.NextHostKey != "" {
		lines = append(lines, host.NextHostKey)
	}
	var keys []ssh.PublicKey
	for _, line := range lines {
		key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
		if err != nil {
			return nil, fmt.Errorf("cannot read the machine's pinned host key: %w", err)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

type handshake struct {
	host   Host
	pinned []ssh.PublicKey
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
func algorithmsOf(keys []ssh.PublicKey) []string {
	var algorithms []string
	for _, key := range keys {
		if key.Type() == ssh.KeyAlgoRSA {
			algorithms = append(algorithms, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
		} else {
			algorithms = append(algorithms, key.Type())
		}
	}
	return slices.Compact(algorithms)
}

func (h *handshake) verify(_ string, _ net.Addr, shown ssh.PublicKey) error {
	for _, pinned := range h.pinned {
		if bytes.Equal(shown.Marshal(), pinned.Marshal()) {
			return nil
		}
	}
	return &HostKeyError{Pinned: ssh.FingerprintSHA256(h.pinned[0]), Shown: ssh.FingerprintSHA256(shown)}
}

func (h *handshake) explain(err error) error {
	if wrongKey, ok := errors.AsType[*HostKeyError](err); ok {
		return wrongKey
	}
	if mismatch, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		if mismatch.What == "host key" {
			return &HostKeyError{Pinned: ssh.FingerprintSHA256(h.pinned[0])}
		}
		return fmt.Errorf("cannot agree with the machine's SSH server: %w", mismatch)
	}
	if failure, ok := errors.AsType[*systemssh.Failure](err); ok {
		return transientUnlessRefused(failure)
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
