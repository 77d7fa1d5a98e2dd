package layer

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
)

// identities are what any system may gain from an installation, and can do without or make again.
var identities = []string{
	"etc/machine-id", "var/lib/dbus/machine-id", "etc/hostname", "etc/ssh/ssh_host_*",
	"etc/ssl/private/ssl-cert-snakeoil.key", "etc/ssl/certs/ssl-cert-snakeoil.pem",
	"var/lib/systemd/random-seed", "var/lib/systemd/credential.secret", "var/log/journal/*", "var/log/apt/term.log",
	"var/cache/ldconfig/aux-cache", "tmp/*", "var/tmp/*",
}

// deferred holds what the first boot copies into a machine.
const deferred = "var/lib/lipari-layers"

// Systemd has settled what to start before this runs, so the units that it enables start only at
// the next boot, as they would after an installation on the machine itself.
const firstBootUnit = `[Unit]
Description=Finish what the layers installed
ConditionPathExists=/` + deferred + `
Before=ssh.service lipari-setup.service

[Service]
Type=oneshot
ExecStart=/bin/sh -ec 'cp -a /` + deferred + `/. /etc/systemd/system/; \
  if [ -x /usr/sbin/make-ssl-cert ]; then make-ssl-cert generate-default-snakeoil; fi; \
  rm -r /` + deferred + `'
`

// Generalise makes the upper folder of an overlay fit to lie under many machines. It takes out
// every identity and the unique paths, and refuses files that still seem to hold a secret, unless
// their content is known.
func Generalise(upper string, unique, known []string) error {
	root, err := os.OpenRoot(upper)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, pattern := range identities {
		names, _ := fs.Glob(root.FS(), pattern)
		for _, name := range names {
			err = errors.Join(err, root.RemoveAll(name))
		}
	}
	for _, name := range unique {
		err = errors.Join(err, leaveOut(root, strings.TrimPrefix(name, "/")))
	}
	if err := errors.Join(err, deferUnits(root)); err != nil {
		return err
	}
	return findSecrets(root, known)
}

// leaveOut removes a file. A folder keeps its owner, and the empty files that packages use as marks.
func leaveOut(root *os.Root, name string) error {
	info, err := root.Lstat(name)
	if err != nil || !info.IsDir() {
		return root.RemoveAll(name)
	}
	entries, err := fs.ReadDir(root.FS(), name)
	for _, entry := range entries {
		if info, failure := entry.Info(); failure != nil || !info.Mode().IsRegular() || info.Size() > 0 {
			err = errors.Join(err, root.RemoveAll(path.Join(name, entry.Name())))
		}
	}
	return err
}

// deferUnits keeps what was installed from starting at the first boot, before it has its settings.
func deferUnits(root *os.Root) error {
	const units = "etc/systemd/system/"
	err := errors.Join(root.MkdirAll(deferred, 0o755), root.MkdirAll(units+"multi-user.target.d", 0o755))
	links, _ := fs.Glob(root.FS(), units+"*.target.wants/*")
	for _, link := range links {
		// Anything else is the overlay's mark for a link that was removed.
		if info, failure := root.Lstat(link); failure == nil && info.Mode()&fs.ModeSymlink != 0 {
			moved := path.Join(deferred, strings.TrimPrefix(link, units))
			err = errors.Join(err, root.MkdirAll(path.Dir(moved), 0o755), root.Rename(link, moved))
		}
	}
	return errors.Join(err,
		root.WriteFile(units+"lipari-layers.service", []byte(firstBootUnit), 0o644),
		root.WriteFile(units+"multi-user.target.d/lipari-layers.conf", []byte("[Unit]\nWants=lipari-layers.service\n"), 0o644))
}

// Size adds up the files under a folder.
func Size(folder string) (bytes int64) {
	_ = fs.WalkDir(os.DirFS(folder), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}
