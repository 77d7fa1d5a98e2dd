//go:build linux

package image

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/lipari-deploy/lipari/internal/debian"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/sandbox"
)

// BaseName names a release's base image. Its last number must rise with every change to this file's recipe.
func BaseName(release debian.Release) string { return release.System() + "-" + runtime.GOARCH + "-1" }

// ReleaseOf returns the release of a base image, by any recipe.
func ReleaseOf(base string) debian.Release {
	for _, release := range debian.Releases {
		if strings.HasPrefix(base, release.System()+"-") {
			return release
		}
	}
	return debian.Default
}

// Keyring holds the keys that the first packages are checked against.
const Keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"

// packages are added to Debian's required ones: what every server image has, and components assume.
var packages = []string{"systemd", "systemd-sysv", "dbus", "openssh-server", "ca-certificates", "iproute2", "netbase", "procps"}

// maskedUnits cannot work in a container, or would take apt's lock at a time of their own choosing.
var maskedUnits = []string{
	"apt-daily.timer", "apt-daily-upgrade.timer", "e2scrub_all.timer", "e2scrub_reap.service", "fstrim.timer",
	"console-getty.service", "run-rpc_pipefs.mount", "var-lib-nfs-rpc_pipefs.mount",
}

var settings = []File{
	{"etc/machine-id", "", 0o444},
	{"etc/hostname", "localhost\n", 0o644},
	{"etc/resolv.conf", "# A local machine has no way out, and so no name server.\n", 0o644},
	{"etc/apt/apt.conf.d/50lipari", `Acquire::Languages "none";
Acquire::PDiffs "false";
APT::Keep-Downloaded-Packages "false";
`, 0o644},
	{"etc/ssh/sshd_config.d/lipari.conf", `HostKey /etc/ssh/ssh_host_ed25519_key
PermitRootLogin prohibit-password
PasswordAuthentication no
KbdInteractiveAuthentication no
`, 0o644},
}

// relayTimeout suits a relay that is silent until it has a whole file.
const relayTimeout = `Acquire::http::Timeout "900"`

// EnsureBase bootstraps a release's base image unless the store has it.
func (s *Store) EnsureBase(ctx context.Context, release debian.Release, waiting func(string)) error {
	name := BaseName(release)
	if s.Has(name) {
		return nil
	}
	waiting("building the " + release.Title() + " base image, which happens once and takes a minute or two")
	lock, err := s.lock(ctx, name)
	if err != nil {
		return err
	}
	defer lock.Close()
	if s.Has(name) {
		return nil
	}
	if err := s.build(name, "root", func(work string) error { return s.bootstrap(ctx, release, work) }); err != nil {
		return fmt.Errorf("cannot build the base image of %s: %w", release.Title(), err)
	}
	return nil
}

func (s *Store) bootstrap(ctx context.Context, release debian.Release, work string) error {
	sources, err := s.sources(ctx, release)
	if err != nil {
		return err
	}
	// The tool's own apt reaches the work folder as an unprivileged user.
	if err := os.Chmod(work, 0o755); err != nil {
		return err
	}
	command := []string{
		"mmdebstrap", "--mode=root", "--variant=minbase", "--format=directory", "--keyring=" + Keyring,
		"--include=" + strings.Join(packages, ","), "--dpkgopt=force-unsafe-io", "--aptopt=" + relayTimeout,
	}
	// The host's choice about dates holds for the bootstrap, and is then taken out of the shared image.
	if err := Write(work, File{"dates", hostDateOptions(ctx), 0o644}); err != nil {
		return err
	}
	command = append(command, "--setup-hook=cp "+sandbox.WorkPath+`/dates "$1"/`+datesFile)
	command = append(append(command, release.Suite, sandbox.WorkPath+"/root"), sources...)
	if err := s.run(ctx, sandbox.Spec{Work: work, Command: command}); err != nil {
		return err
	}
	return generalise(filepath.Join(work, "root"))
}

// generalise takes every identity out of a new system, the host's included, and fits it to a container.
func generalise(root string) error {
	var failures error
	keys, _ := fs.Glob(os.DirFS(root), "etc/ssh/ssh_host_*")
	for _, path := range append(keys, "var/lib/dbus/machine-id", "etc/resolv.conf", datesFile) {
		failures = errors.Join(failures, os.RemoveAll(filepath.Join(root, path)))
	}
	for _, unit := range maskedUnits {
		failures = errors.Join(failures, os.Symlink("/dev/null", filepath.Join(root, "etc/systemd/system", unit)))
	}
	return errors.Join(failures, Write(root, settings...))
}
