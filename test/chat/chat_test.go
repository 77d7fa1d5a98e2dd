// Package chat drives "lipari serve --chat" with slixmpp, a client that shares no code with it.
package chat

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// python is Debian's, which has slixmpp.
const python = "/usr/bin/python3"

// TestChat runs each class of the test_*.py files against a server of its own. Lipari is always
// built with the race detector, and a class fails if that reports anything.
func TestChat(t *testing.T) {
	if testing.Short() {
		t.Skip("needs Prosody and slixmpp")
	}
	if _, err := exec.LookPath("prosody"); err != nil || exec.Command(python, "-c", "import slixmpp").Run() != nil {
		t.Skip("needs the Debian packages prosody and python3-slixmpp")
	}
	programs := t.TempDir()
	build(t, "CGO_ENABLED=1", "-race", "-o", programs, "../../cmd/lipari")
	build(t, "CGO_ENABLED=0", "-o", programs, "../../cmd/lipari-agent", "../../cmd/lipari-supervisor")
	files, _ := filepath.Glob("test_*.py")
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, class := range regexp.MustCompile(`(?m)^class (\w+)\(Scene\)`).FindAllStringSubmatch(string(source), -1) {
			t.Run(class[1], func(t *testing.T) {
				t.Parallel()
				runClass(t, programs, strings.TrimSuffix(file, "py")+class[1])
			})
		}
	}
}

func build(t *testing.T, setting string, args ...string) {
	t.Helper()
	cmd := exec.Command("go", append([]string{"build", "-ldflags=-s -w"}, args...)...)
	cmd.Env = append(os.Environ(), setting)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("cannot build: %v\n%s", err, output)
	}
}

func runClass(t *testing.T, programs, class string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 15*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, python, "-B", "-m", "unittest", "-v", class)
	cmd.Env = append(os.Environ(), "LIPARI_PROGRAM="+filepath.Join(programs, "lipari"))
	output, err := cmd.CombinedOutput()
	switch {
	case err != nil:
		t.Fatalf("%v\n%s", err, output)
	case strings.Contains(string(output), "OK (skipped"):
		t.Skipf("%s", output)
	}
	t.Logf("%s", output)
}
