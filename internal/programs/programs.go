// Package programs finds the programs that ship beside lipari.
package programs

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// The programs that ship beside lipari.
const (
	Agent      = "lipari-agent"
	Supervisor = "lipari-supervisor"
)

// Find returns the path of a program built for Linux on an architecture. It looks in the folder
// that LIPARI_PROGRAMS names, or else beside the running executable, for NAME-linux-ARCH and, if
// that is this host's own kind, for NAME.
func Find(name, architecture string) (string, error) {
	folder := os.Getenv("LIPARI_PROGRAMS")
	if folder == "" {
		self, err := os.Executable()
		if err != nil {
			return "", fmt.Errorf("cannot find %s: %w", name, err)
		}
		folder = filepath.Dir(self)
	}
	candidates := []string{name + "-linux-" + architecture}
	if runtime.GOOS == "linux" && runtime.GOARCH == architecture {
		candidates = append(candidates, name)
	}
	for _, candidate := range candidates {
		path := filepath.Join(folder, candidate)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("cannot find %s for linux/%s in %s; run \"make build\", or set LIPARI_PROGRAMS to the folder that holds it",
		name, architecture, folder)
}
