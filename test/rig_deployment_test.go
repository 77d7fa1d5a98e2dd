package test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A deployment has a home of its own, and is removed when its test ends.
type deployment struct {
	name, home, file string
	env              []string
	// printed holds all that lipari has printed, apart from the output of "ssh" and "secret".
	printed bytes.Buffer
	removed bool
}

// The parts of the documented JSON that the tests read.
type (
	plan struct {
		Status   string
		Machines []machine
		Steps    []struct{ Title, Reason string }
	}
	status struct {
		State     string
		Problems  []string
		Machines  []machine
		Endpoints []struct{ Service, URL string }
	}
	machine struct {
		Name      string
		Instances []struct{ Component string }
	}
)

func newDeployment(t *testing.T, name string) *deployment {
	t.Helper()
	if testing.Short() {
		t.Skip("needs real machines")
	}
	d := &deployment{name: name, home: t.TempDir(), file: filepath.Join(t.TempDir(), "lipari.yaml")}
	d.env = []string{"LIPARI_HOME=" + d.home, "LIPARI_PROGRAMS=" + programs}
	t.Cleanup(func() {
		if !d.removed {
			if _, errors, err := d.try(t, "down", name, "--yes"); err != nil {
				t.Errorf("cannot clean up: %v\n%s", err, errors)
			}
		}
	})
	return d
}

// design writes one of the examples, with each old text replaced by the new one that follows it.
func (d *deployment) design(t *testing.T, example string, edits ...string) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "examples", example))
	must(t, err)
	text := string(data)
	for ; len(edits) > 0; edits = edits[2:] {
		if !strings.Contains(text, edits[0]) {
			t.Fatalf("%s no longer holds %q", example, edits[0])
		}
		text = strings.Replace(text, edits[0], edits[1], 1)
	}
	must(t, os.WriteFile(d.file, []byte(text), 0o600))
}

func (d *deployment) setenv(name, value string) {
	d.env = append(d.env, name+"="+value)
}

// try runs lipari. It stops a command before the test's own deadline, which would skip the clean-up.
func (d *deployment) try(t *testing.T, args ...string) (output, errors string, err error) {
	ctx := context.Background()
	if deadline, ok := t.Deadline(); ok && args[0] != "down" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-time.Minute))
		defer cancel()
	}
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, filepath.Join(programs, "lipari"), args...)
	command.Env = append(os.Environ(), d.env...)
	command.Stdout, command.Stderr = &stdout, &stderr
	command.WaitDelay = 10 * time.Second
	err = command.Run()
	if args[0] != "ssh" && args[0] != "secret" {
		d.printed.WriteString(stdout.String() + stderr.String())
	}
	return stdout.String(), stderr.String(), err
}

func (d *deployment) run(t *testing.T, args ...string) string {
	t.Helper()
	output, errors, err := d.try(t, args...)
	if err != nil {
		t.Fatalf("lipari %s: %v\n%s\n%s", strings.Join(args, " "), err, tail(output), tail(errors))
	}
	return output
}

func (d *deployment) up(t *testing.T) {
	t.Helper()
	start := time.Now()
	d.run(t, "up", d.file, "--yes")
	t.Logf("up took %s", time.Since(start).Round(time.Second))
}

func (d *deployment) down(t *testing.T) {
	t.Helper()
	d.run(t, "down", d.name, "--yes")
	d.removed = true
}

func (d *deployment) plan(t *testing.T) (p plan) {
	t.Helper()
	must(t, json.Unmarshal([]byte(d.run(t, "plan", d.file, "--json")), &p))
	return p
}

func (d *deployment) status(t *testing.T) (s status) {
	t.Helper()
	must(t, json.Unmarshal([]byte(d.run(t, "status", d.name, "--json")), &s))
	return s
}

// ssh runs a line of shell on a machine, and returns its output.
func (d *deployment) ssh(t *testing.T, machine, line string) string {
	t.Helper()
	return d.run(t, "ssh", d.name, machine, "--", line)
}

// fetch gets a path from a machine's own web server, with nothing in between.
func (d *deployment) fetch(t *testing.T, machine, path string) string {
	t.Helper()
	return d.ssh(t, machine, `php -r 'exit(readfile($argv[1]) ? 0 : 1);' http://127.0.0.1`+path)
}

// reboot restarts machines together, and returns once all answer again.
func (d *deployment) reboot(t *testing.T, machines ...string) {
	t.Helper()
	for _, machine := range machines {
		d.ssh(t, machine, "touch /run/not-rebooted")
	}
	for _, machine := range machines {
		// The connection may break before the command returns.
		_, _, _ = d.try(t, "ssh", d.name, machine, "--", "systemd-run --quiet --on-active 1 --timer-property AccuracySec=1ms systemctl reboot")
	}
	for _, machine := range machines {
		eventually(t, machine+" to reboot", func() bool {
			_, _, err := d.try(t, "ssh", d.name, machine, "--", "test ! -e /run/not-rebooted")
			return err == nil
		})
	}
}

// hosting names the machines that hold a component.
func (s status) hosting(component string) []string {
	var names []string
	for _, machine := range s.Machines {
		for _, instance := range machine.Instances {
			if instance.Component == component {
				names = append(names, machine.Name)
			}
		}
	}
	return names
}

func (s status) url(t *testing.T, service string) string {
	t.Helper()
	if len(s.Endpoints) != 1 || s.Endpoints[0].Service != service {
		t.Fatalf("the endpoints are %v; want only that of %s", s.Endpoints, service)
	}
	return strings.TrimSuffix(s.Endpoints[0].URL, "/")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(500 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func tail(text string) string {
	return text[max(0, len(text)-6000):]
}
