//go:build linux

package rig

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/sshlink"
)

func sshFile(name string) string { return folder("home", ".ssh", name) }

// makeHome makes a user with a key. Ssh takes no notice of HOME, so the one on the suite's PATH is
// the system's with that user's configuration.
func makeHome() error {
	ssh, err := exec.LookPath("ssh")
	if err != nil {
		return err
	}
	private, public, err := sshlink.NewKey()
	if err != nil {
		return err
	}
	config := fmt.Sprintf("IdentityFile %q\nIdentitiesOnly yes\nGlobalKnownHostsFile none\nInclude %q\nUserKnownHostsFile %q\n",
		sshFile("key"), sshFile("*.conf"), sshFile("known_hosts"))
	return errors.Join(
		os.MkdirAll(sshFile(""), 0o700), os.MkdirAll(folder("home", "bin"), 0o700),
		os.WriteFile(sshFile("key"), private, 0o600), os.WriteFile(sshFile("key.pub"), []byte(public), 0o600),
		os.WriteFile(sshFile("config"), []byte(config), 0o600),
		os.WriteFile(folder("home", "bin", "ssh"), fmt.Appendf(nil, "#!/bin/sh\nexec %q -F %q \"$@\"\n", ssh, sshFile("config")), 0o700),
	)
}

// AddSSHConfig adds Host sections to the configuration of ssh until the test ends.
func AddSSHConfig(t *testing.T, text string) {
	t.Helper()
	file, err := os.CreateTemp(sshFile(""), "*.conf")
	must(t, err)
	t.Cleanup(func() { _ = os.Remove(file.Name()) })
	_, err = file.WriteString(text + "\n")
	must(t, errors.Join(err, file.Close()))
}

const hostUserData = `#cloud-config
users:
  - {name: admin, shell: /bin/bash, sudo: "ALL=(ALL) NOPASSWD:ALL", ssh_authorized_keys: [%q]}
ssh_genkeytypes: [ed25519]
`

// BootHost boots a machine of the user's own: "ssh NAME" logs in to it as admin, who may use sudo.
// A hidden one also needs a ProxyJump, from AddSSHConfig.
func BootHost(t *testing.T, name, address string, hidden bool) *Guest {
	t.Helper()
	key, err := os.ReadFile(sshFile("key.pub"))
	must(t, err)
	guest := Boot(t, Server{
		ID: name, Hostname: name, Private: netip.MustParseAddr(address), Hidden: hidden, UserData: fmt.Appendf(nil, hostUserData, key),
	})
	entry := address + " " + strings.TrimSpace(guest.Run(t, "cat /etc/ssh/ssh_host_ed25519_key.pub")) + "\n"
	known := filepath.Join(t.TempDir(), "known_hosts")
	must(t, os.WriteFile(known, []byte(entry), 0o600))
	AddSSHConfig(t, fmt.Sprintf("Host %s %s\n  HostName %[2]s\n  User admin\n  UserKnownHostsFile %q", name, address, known))
	return guest
}
