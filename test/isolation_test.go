package test

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// isolating matches settings that suit a throwaway machine without a way out, and no other.
var isolating = regexp.MustCompile(`(?i)apt-daily|unattended-upgrades|APT::Periodic|Check-Valid-Until|Check-Date|unsafe-io|eatmydata|` +
	`AllowUnauthenticated|AllowInsecureRepositories|trusted=yes|package_update|preserve_sources_list|resolv\.conf`)

// Whatever reaches a cloud's machine or a user's host comes from these folders: user data, the scripts
// that install the agent or claim a host, duties, and components.
func TestIsolationSettingsAreTheLocalTargetsAlone(t *testing.T) {
	source, local := os.DirFS(".."), 0
	for _, top := range []string{"cmd", "internal", "provider"} {
		must(t, fs.WalkDir(source, top, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") || slices.Contains(strings.Split(path, "/"), "testdata") {
				return err
			}
			text, err := fs.ReadFile(source, path)
			if found := isolating.Find(text); found != nil && strings.HasPrefix(path, "internal/provider/local/") {
				local++
			} else if found != nil {
				t.Errorf("%s has %q", path, found)
			}
			return err
		}))
	}
	if local == 0 {
		t.Error("the pattern does not even find the local target's settings")
	}
}
