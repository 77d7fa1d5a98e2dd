package apt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/lipari-deploy/lipari/internal/durable"
)

const (
	policyPath     = "usr/sbin/policy-rc.d"
	savedSuffix    = ".before-lipari"
	policyVariable = "LIPARI_INSTALLING"
)

// Packages ask this program before they start a service. It forbids only our own installation, so
// one that a power cut leaves in place changes nothing for anyone else.
const policyScript = `#!/bin/sh
# Lipari keeps this here while it installs packages.
[ -z "$` + policyVariable + `" ] || exit 101
[ ! -x "$0` + savedSuffix + `" ] || exec "$0` + savedSuffix + `" "$@"
exit 0
`

func (m *Manager) withoutServices(work func() error) error {
	if err := m.imposePolicy(); err != nil {
		return fmt.Errorf("cannot keep services from starting: %w", err)
	}
	return errors.Join(work(), m.RestorePolicy())
}

func (m *Manager) imposePolicy() error {
	path := filepath.Join(m.root, policyPath)
	if isOurPolicy(path) {
		return nil
	}
	if err := os.Rename(path, path+savedSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return durable.Replace(path, strings.NewReader(policyScript), func(file *os.File) error { return file.Chmod(0o755) })
}

// RestorePolicy puts back the machine's own policy-rc.d, if an installation has left ours there.
func (m *Manager) RestorePolicy() error {
	path := filepath.Join(m.root, policyPath)
	if _, err := os.Lstat(path); err == nil && !isOurPolicy(path) {
		return nil
	}
	var err error
	if _, absent := os.Lstat(path + savedSuffix); absent == nil {
		err = os.Rename(path+savedSuffix, path)
	} else if isOurPolicy(path) {
		err = durable.Remove(path)
	}
	if err != nil {
		return fmt.Errorf("cannot restore %s: %w", path, err)
	}
	return nil
}

func isOurPolicy(path string) bool {
	text, err := os.ReadFile(path)
	return err == nil && strings.Contains(string(text), policyVariable)
}
