//go:build linux

package hosts

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/sshlink"
	"github.com/lipari-deploy/lipari/test/internal/rig"
)

func (s site) refusals(t *testing.T) {
	_, otherKey, err := sshlink.NewKey()
	must(t, err)
	known := filepath.Join(t.TempDir(), "known_hosts")
	must(t, os.WriteFile(known, []byte("changed "+otherKey+"\n"), 0o600))
	for _, name := range []string{"changed", "stranger", "trusting"} {
		rig.AddSSHConfig(t, fmt.Sprintf("Host %s\n  HostName 203.0.113.2\n  HostKeyAlias %[1]s\n  UserKnownHostsFile %q", name, known))
	}
	rig.AddSSHConfig(t, "Host trusting\n  StrictHostKeyChecking no\nHost beyond\n  HostName 192.168.7.3\n  ProxyJump stranger")
	s.outer.Run(t, `useradd -m keyless && useradd -m typist && cp -r ~admin/.ssh ~typist && chown -R typist ~typist &&
		echo 'typist ALL=(ALL) ALL' >/etc/sudoers.d/typist`)

	for destination, want := range map[string][]string{
		"changed":       {"cannot trust changed", "not the one in known_hosts"},
		"stranger":      {"cannot trust stranger", "is not in known_hosts"},
		"trusting":      {"cannot trust trusting", "is not in known_hosts"},
		"beyond":        {"cannot trust beyond", "is not in known_hosts"},
		"keyless@outer": {"cannot log in to keyless@outer", "Permission denied"},
		"typist@outer":  {"cannot use typist@outer", "a password is required", "typist ALL=(root) NOPASSWD: ALL"},
	} {
		_, err := provider(t.TempDir(), "jump", destination).Offers(t.Context())
		wantError(t, err, want...)
	}
	if text, err := os.ReadFile(known); err != nil || strings.Count(string(text), "\n") != 1 {
		t.Errorf("known_hosts has become %q (%v)", text, err)
	}

	for _, destination := range []string{"changed", "keyless@outer", "typist@outer"} {
		_, err := sshlink.ConnectBySystem(t.Context(), destination, "typist", runtime.GOARCH, func(cause string) {
			t.Fatalf("%s is tried again: %s", destination, cause)
		})
		if err == nil || errors.As(err, new(*sshlink.SudoError)) != (destination == "typist@outer") {
			t.Errorf("connecting to %s gave %v", destination, err)
		}
	}

	_, err = provider(t.TempDir(), "outer", "admin@203.0.113.2").Offers(t.Context())
	wantError(t, err, "both outer and admin@203.0.113.2")

	s.outer.Run(t, `rm /etc/os-release && printf 'ID=fedora\nVERSION_ID=41\n' >/etc/os-release`)
	defer s.outer.Run(t, "ln -sf ../usr/lib/os-release /etc/os-release")
	_, err = provider(t.TempDir(), "outer").Offers(t.Context())
	wantError(t, err, "cannot use outer", "fedora-41")
}
