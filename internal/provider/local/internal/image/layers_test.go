//go:build linux

package image

import (
	"errors"
	"testing"
)

func TestABuildThatFailsInSilenceStillHasACause(t *testing.T) {
	for failure, want := range map[string]string{
		"systemd-nspawn: exit status 1\ninstalling nginx\ncannot install nginx": "cannot install nginx",
		"systemd-nspawn: signal: killed\n":                                      "systemd-nspawn: signal: killed",
	} {
		if got := lastLine(errors.New(failure)); got != want {
			t.Errorf("the cause of %q is %q, want %q", failure, got, want)
		}
	}
}
