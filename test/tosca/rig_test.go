// Package tosca_test deploys TOSCA templates as a user would, on simulated and on real local machines.
package tosca_test

import (
	"archive/zip"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// programs is the folder of the programs under test.
var programs string

func TestMain(m *testing.M) {
	flag.Parse()
	status, err := buildAndRun(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot build the programs:", err)
		status = 1
	}
	os.Exit(status)
}

func buildAndRun(m *testing.M) (status int, err error) {
	if testing.Short() {
		return m.Run(), nil
	}
	if programs, err = os.MkdirTemp("", "lipari-programs-"); err != nil {
		return 0, err
	}
	defer os.RemoveAll(programs)
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", programs, "../../cmd/...")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

// A deployment is on real machines, with a home of its own, and is removed when its test ends.
type deployment struct {
	*testing.T
	name, home string
}

func newDeployment(t *testing.T, name string) *deployment {
	t.Helper()
	if testing.Short() {
		t.Skip("needs real machines")
	}
	d := &deployment{t, name, t.TempDir()}
	t.Cleanup(func() {
		if _, printed, err := d.try("down", name, "--yes"); err != nil && !strings.Contains(printed, "there is no deployment") {
			t.Errorf("cannot clean up: %v\n%s", err, printed)
		}
	})
	return d
}

// try stops a command before the test's own deadline, which would skip the clean-up.
func (d *deployment) try(args ...string) (output, printed string, err error) {
	ctx := context.Background()
	if deadline, ok := d.Deadline(); ok && args[0] != "down" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-time.Minute))
		defer cancel()
	}
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, filepath.Join(programs, "lipari"), args...)
	command.Env = append(os.Environ(), "LIPARI_HOME="+d.home, "LIPARI_PROGRAMS="+programs)
	command.Stdout, command.Stderr, command.WaitDelay = &stdout, &stderr, 10*time.Second
	err = command.Run()
	return stdout.String(), stderr.String(), err
}

func (d *deployment) lipari(args ...string) string {
	d.Helper()
	output, printed, err := d.try(args...)
	if err != nil {
		log, _, _ := d.try("logs", d.name)
		d.Fatalf("lipari %s: %v\n%s\n%s", strings.Join(args, " "), err, printed[max(0, len(printed)-3000):], log[max(0, len(log)-3000):])
	}
	return output
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// csar packs a folder.
func csar(t testing.TB, folder string) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "service.csar"))
	must(t, err)
	archive := zip.NewWriter(file)
	must(t, archive.AddFS(os.DirFS(folder)))
	must(t, archive.Close())
	must(t, file.Close())
	return file.Name()
}

// write makes a folder of files, given as names and contents in turn, and returns the first one's path.
func write(t testing.TB, files ...string) string {
	t.Helper()
	folder := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(folder, files[i])
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(files[i+1]), 0o600))
	}
	return filepath.Join(folder, files[0])
}

func holds(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
