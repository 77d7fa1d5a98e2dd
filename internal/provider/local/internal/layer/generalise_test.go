package layer

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const pemKey = "-----BEGIN EC PRIVATE KEY-----\nMHcCAQEE\n-----END EC PRIVATE KEY-----\n"

func put(t *testing.T, upper, name, content string, mode os.FileMode) {
	t.Helper()
	path := filepath.Join(upper, name)
	must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), mode), os.Chmod(path, mode)))
}

func TestIdentitiesAndUniquePathsAreLeftOut(t *testing.T) {
	upper, outside := t.TempDir(), t.TempDir()
	gone := []string{
		"etc/machine-id", "var/lib/dbus/machine-id", "etc/ssh/ssh_host_rsa_key", "etc/ssl/private/ssl-cert-snakeoil.key",
		"var/log/journal/0123/system.journal", "var/lib/systemd/random-seed", "etc/shop/secret", "var/lib/shop/tables/users",
	}
	for _, name := range gone {
		put(t, upper, name, pemKey, 0o600)
	}
	put(t, upper, "var/lib/shop/version-1.flag", "", 0o644)
	put(t, outside, "host-file", "kept", 0o644)
	link := "etc/systemd/system/multi-user.target.wants/shop.service"
	must(t, errors.Join(os.MkdirAll(filepath.Dir(upper+"/"+link), 0o755), os.Symlink("/lib/systemd/system/shop.service", upper+"/"+link), os.Symlink(outside, upper+"/opt")))

	must(t, Generalise(upper, []string{"/etc/shop/secret", "/var/lib/shop", "/opt", "/never/made"}, nil))
	for _, name := range append(gone, link) {
		if _, err := os.Lstat(filepath.Join(upper, name)); err == nil {
			t.Errorf("%s is still there", name)
		}
	}
	for _, path := range []string{upper + "/var/lib/shop/version-1.flag", upper + "/" + deferred + "/multi-user.target.wants/shop.service", outside + "/host-file"} {
		if _, err := os.Lstat(path); err != nil {
			t.Error(err)
		}
	}
}

func TestWhatSeemsSecretIsRefused(t *testing.T) {
	for _, c := range []struct {
		name, content string
		mode          os.FileMode
		refused       bool
	}{
		{"etc/shop/tls.pem", pemKey, 0o644, true},
		{"etc/shop/cookie", "0b1e6f52-7c1d-4c39-9d0e-5a8f3b2c7d41\n", 0o640, true},
		{"etc/shop/db.conf", "Password = abc\n", 0o600, true},
		{"etc/shop/seed", "\x00\x01\xfe", 0o600, true},
		{"var/lib/shop/large", strings.Repeat("a ", longestText), 0o660, true},
		{"closed/deep/db.conf", "token: abc\n", 0o644, true},
		{"etc/shadow", "root:*:1:0:::\nshop:$y$j9T$abc:1:0:::\n", 0o640, true},
		{"etc/shadow", "root:*:1:0:::\nshop:!:1::::\nsystemd-network:!*:1::::\n", 0o640, false},
		{"etc/shop/client.cnf", "# needs no password\nuser = root\n", 0o600, false},
		{"etc/shop/sample.conf", "password = changeme\n", 0o644, false},
		{"usr/lib/shop/example.key", pemKey, 0o600, false},
		{"etc/shop/written", "password = public\n", 0o600, false},
	} {
		upper := t.TempDir()
		must(t, os.Mkdir(upper+"/closed", 0o750))
		put(t, upper, "var/lib/dpkg/info/shop.md5sums", "0123  lib/shop/example.key\n", 0o644)
		put(t, upper, c.name, c.content, c.mode)
		err := Generalise(upper, nil, []string{"/etc/shop/written"})
		if (err != nil) != c.refused || err != nil && !strings.Contains(err.Error(), "/"+c.name) {
			t.Errorf("%s with %.40q gave %v", c.name, c.content, err)
		}
	}
}
