package local

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/image"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/mirror"
)

func TestWhatIsLackingComesWithItsRemedy(t *testing.T) {
	ubuntu := t.TempDir()
	err := image.Write(ubuntu, image.File{Path: mirror.Helper}, image.File{Path: "sbin/losetup"}, image.File{Path: "usr/sbin/mkfs.ext4"})
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("LIPARI_PROGRAMS", t.TempDir())
	for remedy, finding := range map[string]launcher.Finding{
		"apt-get install systemd-container mmdebstrap debian-archive-keyring": examinePackages(ubuntu),

		"Debian or Ubuntu host": examinePackages(t.TempDir()),
		"5.14 or later":         examineKernel("5.4.0-200-generic"),
		"make build":            examineSupervisor(),
		"set LIPARI_HOME":       examineFolder("home", filepath.Join(ubuntu, "sbin/losetup/home"), "LIPARI_HOME"),
		"correct the setting":   examineMirror(t.Context(), "nearby"),
	} {
		if finding.OK || finding.Detail == "" || !strings.Contains(finding.Remedy, remedy) {
			t.Errorf("got %+v, want the remedy %q", finding, remedy)
		}
	}
	if finding := examineKernel("6.1.0-18-amd64"); !finding.OK {
		t.Errorf("got %+v", finding)
	}
}

func TestAHomeHasOneNameThroughLinksAndBeforeItExists(t *testing.T) {
	target, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	direct, _ := New(Options{Home: target + "/not/yet"}).folder("a")
	linked, err := New(Options{Home: link + "/not/yet/"}).folder("a")
	if err != nil || direct != linked {
		t.Errorf("got %q and %q, %v", direct, linked, err)
	}
}
