// Package programs finds the programs that ship beside lipari.
package programs

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
)

// The programs that ship beside lipari.
const (
	Agent      = "lipari-agent"
	Supervisor = "lipari-supervisor"
)

// module is Lipari's own. A program that only imports it has no such commands to build.
const module = "github.com/lipari-deploy/lipari"

// release is set by the linker in builds that are installed or packaged.
var release string

// Version names this build: a tag, a commit, or "(devel)".
func Version() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok && info.Main.Version != "" {
		return info.Main.Version
	}
	if release == "" {
		return "(devel)"
	}
	return release
}

// AgentFolder holds the agent on a machine, named by its SHA-256. Hardened systems forbid running
// programs from /tmp and /var.
const AgentFolder = "/usr/local/libexec/lipari-agent"

// Find returns the path of a program built for Linux on an architecture. It looks for
// NAME-linux-ARCH and, if that is this host's own kind, for NAME: in the folder that LIPARI_PROGRAMS
// names, or else beside the running executable and in ../lib/lipari from there.
func Find(name, architecture string) (string, error) {
	folders, err := folders()
	if err != nil {
		return "", fmt.Errorf("cannot find %s: %w", name, err)
	}
	native := runtime.GOOS == "linux" && runtime.GOARCH == architecture
	candidates := []string{name + "-linux-" + architecture}
	if native {
		candidates = append(candidates, name)
	}
	for _, folder := range folders {
		for _, candidate := range candidates {
			path := filepath.Join(folder, candidate)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				return filepath.Abs(path)
			}
		}
	}
	remedy := `install Lipari from a release archive, or with "make install"`
	if info, ok := debug.ReadBuildInfo(); ok && native && info.Main.Path == module {
		install := `"CGO_ENABLED=0 go install ` + info.Main.Path + "/cmd/..."
		remedy = `in its clone, run "make build" or ` + install + `"`
		if info.Main.Sum != "" { // it was not built in a clone
			remedy = "run " + install + "@" + info.Main.Version + `"`
		}
	}
	return "", fmt.Errorf("cannot find %s for linux/%s in %s; %s, or set LIPARI_PROGRAMS to the folder that holds it",
		name, architecture, strings.Join(folders, " or "), remedy)
}

func folders() ([]string, error) {
	if folder := os.Getenv("LIPARI_PROGRAMS"); folder != "" {
		return []string{folder}, nil
	}
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	return []string{filepath.Dir(self), filepath.Join(self, "..", "..", "lib", "lipari")}, err
}
