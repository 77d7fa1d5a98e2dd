//go:build linux

package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const blogTitle = "Sealed blog"

// Lipari runs the built program on one deployment, in a home of its own.
type Lipari struct {
	Name, Home string
	// File is the design.
	File string
	// Env is added to the suite's environment.
	Env     []string
	removed bool
}

// NewLipari returns a deployment that is taken down when the test ends.
func NewLipari(t *testing.T, name string) *Lipari {
	t.Helper()
	l := &Lipari{Name: name, Home: t.TempDir(), File: filepath.Join(t.TempDir(), "lipari.yaml"), removed: true}
	t.Cleanup(func() {
		if l.removed {
			return
		}
		if output, err := l.Try(t, "down", name, "--yes"); err != nil {
			t.Logf("cannot clean up: %v\n%s", err, tail(output))
		}
	})
	return l
}

// Design writes the design.
func (l *Lipari) Design(t *testing.T, text string) {
	t.Helper()
	must(t, os.WriteFile(l.File, []byte(text), 0o600))
}

// Blog writes the design of the smallest WordPress site, on a target that is given as one line of YAML.
func (l *Lipari) Blog(t *testing.T, target string) {
	t.Helper()
	l.Design(t, fmt.Sprintf("version: 1\nname: %s\ntarget: %s\nservices:\n  wordpress:\n    set: {title: %s, internet_access: false}\n",
		l.Name, target, blogTitle))
}

// Command prepares a run of lipari.
func (l *Lipari) Command(ctx context.Context, arguments ...string) *exec.Cmd {
	l.removed = l.removed && !slices.Contains(arguments, "up")
	command := exec.CommandContext(ctx, filepath.Join(os.Getenv("LIPARI_PROGRAMS"), "lipari"), arguments...)
	command.Env = slices.Concat(os.Environ(), []string{"LIPARI_HOME=" + l.Home, "no_proxy=*", "NO_PROXY=*"}, l.Env)
	command.WaitDelay = 10 * time.Second
	return command
}

// Try returns the standard output of lipari, and after it the standard error.
func (l *Lipari) Try(t *testing.T, arguments ...string) (string, error) {
	output, complaints, err := l.run(t, arguments)
	return output + complaints, err
}

// Run returns the standard output of a command that must succeed.
func (l *Lipari) Run(t *testing.T, arguments ...string) string {
	t.Helper()
	output, complaints, err := l.run(t, arguments)
	if err != nil {
		t.Fatalf("lipari %s: %v\n%s\n%s", strings.Join(arguments, " "), err, tail(output), tail(complaints))
	}
	return output
}

// run ends lipari before the test's own deadline, so that what it printed can be shown.
func (l *Lipari) run(t *testing.T, arguments []string) (output, complaints string, err error) {
	ctx := context.Background()
	if deadline, ok := t.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-15*time.Second))
		defer cancel()
	}
	var stdout, stderr strings.Builder
	command := l.Command(ctx, arguments...)
	command.Stdout, command.Stderr = &stdout, &stderr
	err = command.Run()
	return stdout.String(), stderr.String(), err
}

// Up deploys the design.
func (l *Lipari) Up(t *testing.T) {
	t.Helper()
	start := time.Now()
	l.Run(t, "up", l.File, "--yes")
	t.Logf("up took %s", time.Since(start).Round(time.Second))
}

// Down removes the deployment.
func (l *Lipari) Down(t *testing.T) {
	t.Helper()
	l.Run(t, "down", l.Name, "--yes")
	l.removed = true
}

// CheckNothingToDo fails unless the design's plan is empty.
func (l *Lipari) CheckNothingToDo(t *testing.T) {
	t.Helper()
	var plan struct {
		Steps []struct{ Title, Reason string }
	}
	must(t, json.Unmarshal([]byte(l.Run(t, "plan", l.File, "--json")), &plan))
	if len(plan.Steps) > 0 {
		t.Errorf("a second plan has the steps %q", plan.Steps)
	}
}

// CheckWordPress fails unless the deployment has one endpoint, and an installed WordPress serves there.
// It returns the endpoint's URL.
func (l *Lipari) CheckWordPress(t *testing.T) string {
	t.Helper()
	var status struct{ Endpoints []struct{ URL string } }
	must(t, json.Unmarshal([]byte(l.Run(t, "status", l.Name, "--json")), &status))
	if len(status.Endpoints) != 1 {
		t.Fatalf("the endpoints are %q; want one", status.Endpoints)
	}
	url := status.Endpoints[0].URL
	client := http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}
	var response *http.Response
	// The rules that open the endpoint take effect at the next poll.
	must(t, await(t.Context(), url, func() (err error) {
		response, err = client.Get(url) //nolint:bodyclose // It is closed below.
		return err
	}))
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode != http.StatusOK || !strings.Contains(string(page), "Hello world!") {
		t.Fatalf("%s answers %s, without WordPress's first post:\n%s", url, response.Status, tail(string(page)))
	}
	return url
}
