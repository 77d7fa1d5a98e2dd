package test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// deploysWith deploys a site with nothing but an installed lipari, and removes it.
func deploysWith(t *testing.T, prefix string) {
	t.Helper()
	d, folder := newDeployment(t, "blog"), t.TempDir()
	d.env = append(d.env, "LIPARI_PROGRAMS=", "PATH="+prefix+"/bin:"+os.Getenv("PATH"))
	site := d.shell(t, folder, `echo 'services: {wordpress: {set: {title: Installed, internet_access: false}}}' >blog.yaml && lipari up blog.yaml --yes`)
	if title := newBrowser(t, strings.TrimSpace(site)).get(t, "/").title(); title != "Installed" {
		t.Errorf("the title is %q", title)
	}
	if version := d.shell(t, folder, "lipari version"); !strings.HasPrefix(version, "lipari 9.8.7 ") {
		t.Errorf("the version is %q", version)
	}
	d.shell(t, folder, "lipari down blog --yes")
	d.removed = true
}

func TestRelease(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("runs in make test-full")
	}
	d, folder := newDeployment(t, "blog"), t.TempDir()
	d.removed = true
	repository, err := filepath.Abs("..")
	must(t, err)
	d.env = append(d.env, "REPOSITORY="+repository, "VERSION=9.8.7", "ARCH="+runtime.GOARCH)
	d.shell(t, folder, `git -c safe.directory="*" clone --quiet "file://$REPOSITORY" clone
		make -C clone install PREFIX="$PWD/from git"
		make -C clone dist PLATFORMS="linux/$ARCH"
		(cd clone && GOBIN="$PWD/../by-go" go install ./cmd/lipari)
		mv clone/dist . && rm -rf clone
		(cd dist && sha256sum --check --quiet SHA256SUMS)
		mkdir unpacked && tar -xf dist/*.tar.gz -C unpacked --strip-components=1`)

	t.Run("from a git URL", func(t *testing.T) { deploysWith(t, filepath.Join(folder, "from git")) })
	t.Run("from the archive", func(t *testing.T) { deploysWith(t, filepath.Join(folder, "unpacked")) })
	t.Run("go install alone says what it lacks", func(t *testing.T) {
		got := d.shell(t, folder, `echo 'services: [wordpress]' >blog.yaml; ! LIPARI_PROGRAMS= by-go/lipari up blog.yaml --yes 2>&1`)
		if !strings.Contains(strings.Join(strings.Fields(got), " "), "go install github.com/lipari-deploy/lipari/cmd/...") {
			t.Errorf("it says %s", got)
		}
	})
	t.Run("the package is whole", func(t *testing.T) {
		contents := d.shell(t, folder, "dpkg-deb --contents dist/*.deb")
		for _, path := range []string{
			"bin/lipari", "lipari-agent-linux-amd64", "lipari-agent-linux-arm64", "lipari-supervisor", "man1/lipari-up.1.gz",
			"completions/lipari", "_lipari", "lipari.fish", "system/lipari.service", "THIRD-PARTY-NOTICES",
		} {
			if !strings.Contains(contents, path+"\n") {
				t.Errorf("it lacks %s", path)
			}
		}
	})
}

func TestContainer(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" || testing.Short() {
		t.Skip("runs in make test-full")
	}
	output, err := exec.Command("../packaging/test-container.sh").CombinedOutput()
	if want := fmt.Sprintln("serves as user", 10001); err != nil || !strings.Contains(string(output), want) {
		t.Errorf("%v:\n%s", err, tail(string(output)))
	}
}
