// Package team drives several controllers as their users would, on the servers of "make test-team".
package team

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/teamtest"
	"github.com/lipari-deploy/lipari/internal/testport"
)

const (
	token = "a-token-that-is-long-enough-for-tests"
	// patience only ends a test that is stuck.
	patience = 10 * time.Minute
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// A desk is where lipari is run: a home, and the variables that go with it.
type desk struct {
	testing.TB
	home, database string
	env            []string
}

func newDesk(t testing.TB, env ...string) desk {
	d := desk{TB: t, home: t.TempDir(), database: teamtest.Database(t)}
	return d.with("LIPARI_HOME="+d.home, "LIPARI_DATABASE="+d.database, "LIPARI_TEMPORAL="+teamtest.Temporal(t), "LIPARI_TOKEN="+token).with(env...)
}

func (d desk) with(env ...string) desk {
	d.env = slices.Concat(d.env, env)
	return d
}

// alone is the desk without the team's servers.
func (d desk) alone() desk { return d.with("LIPARI_DATABASE=", "LIPARI_TEMPORAL=") }

// elsewhere is a desk of the same team, with another home that has only the key.
func (d desk) elsewhere() desk {
	key, err := os.ReadFile(filepath.Join(d.home, "key.txt"))
	must(d, err)
	d.home = d.TempDir()
	must(d, os.WriteFile(filepath.Join(d.home, "key.txt"), key, 0o600))
	return d.with("LIPARI_HOME=" + d.home)
}

func (d desk) command(args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(os.Getenv("LIPARI_PROGRAMS"), "lipari"), args...)
	command.Env, command.WaitDelay = append(os.Environ(), d.env...), 10*time.Second
	return command
}

// try returns what a command printed, and what it said with its spaces evened out.
func (d desk) try(args ...string) (output, said string, err error) {
	var stdout, stderr strings.Builder
	command := d.command(args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	err = command.Run()
	return stdout.String(), strings.Join(strings.Fields(stderr.String()), " "), err
}

func (d desk) run(args ...string) string {
	d.Helper()
	output, said, err := d.try(args...)
	if err != nil {
		d.Fatalf("lipari %s: %v\n%s\n%s", strings.Join(args, " "), err, output, said)
	}
	return output
}

func (d desk) refused(cause string, args ...string) {
	d.Helper()
	if _, said, err := d.try(args...); err == nil || !strings.Contains(said, cause) {
		d.Errorf("lipari %s ended with %v and said %q, want %q", strings.Join(args, " "), err, said, cause)
	}
}

func (d desk) file(text string) string {
	path := filepath.Join(d.TempDir(), "lipari.yaml")
	must(d, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// A controller is a "lipari serve".
type controller struct {
	desk
	process            *exec.Cmd
	url, metrics, logs string
}

func (d desk) serve(flags ...string) *controller {
	metrics := testport.Address(d)
	c := &controller{desk: d, metrics: "http://" + metrics, logs: filepath.Join(d.TempDir(), "log")}
	log, err := os.Create(c.logs)
	must(d, err)
	defer log.Close()
	c.process = d.command(append([]string{"serve", "--listen", "127.0.0.1:0", "--metrics", metrics, "--log-format", "json", "--check-every", "0"}, flags...)...)
	c.process.Stdout, c.process.Stderr = log, log
	must(d, c.process.Start())
	d.Cleanup(func() {
		if c.process.ProcessState == nil {
			c.end(syscall.SIGKILL)
		}
		if text, _ := os.ReadFile(c.logs); d.Failed() {
			d.Logf("the log of %s ends:\n%s", c.url, text[max(0, len(text)-6000):])
		}
	})
	eventually(d, "a controller listens", func() bool { return len(c.logged("listening")) > 0 })
	c.url = "http://" + c.logged("listening")[0].Address
	return c
}

func (c *controller) signal(signal syscall.Signal) { must(c, c.process.Process.Signal(signal)) }

// end returns the exit status.
func (c *controller) end(signal syscall.Signal) int {
	c.signal(signal)
	_ = c.process.Wait()
	return c.process.ProcessState.ExitCode()
}

type entry struct{ Msg, Address, Deployment, State string }

// logged returns the entries with a message. Every whole line of the log must be JSON.
func (c *controller) logged(message string) (entries []entry) {
	text, err := os.ReadFile(c.logs)
	must(c, err)
	for line := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
		var e entry
		if err := json.Unmarshal(line, &e); err != nil {
			c.Fatalf("the log has the line %s", line)
		}
		if e.Msg == message {
			entries = append(entries, e)
		}
	}
	return entries
}

func get(t testing.TB, url string) (int, string) {
	response, err := http.Get(url)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(body)
}

// metric adds up the series that begin with a text.
func (c *controller) metric(name string) (sum float64) {
	_, text := get(c, c.metrics+"/metrics")
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); strings.HasPrefix(line, name) {
			value, _ := strconv.ParseFloat(fields[len(fields)-1], 64)
			sum += value
		}
	}
	return sum
}

// busiest returns the controller that has a run, and the other.
func busiest(a, b *controller) (host, other *controller) {
	eventually(a, "a controller has the run", func() bool {
		if host, other = a, b; b.metric("lipari_runs_in_progress") > 0 {
			host, other = b, a
		}
		return host.metric("lipari_runs_in_progress") > 0
	})
	return host, other
}

type members = map[string]any

// call sends members, a design or nothing to the API, and decodes a good answer.
func (c *controller) call(method, path string, request, answer any) error {
	body, kind := []byte(nil), "application/json"
	if design, is := request.(string); is {
		body, kind = []byte(design), "application/yaml"
	} else if request != nil {
		body, _ = json.Marshal(request)
	}
	r, _ := http.NewRequest(method, c.url+"/api/v1"+path, bytes.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+token)
	r.Header.Set("Content-Type", kind)
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, text)
	} else if err != nil || answer == nil {
		return err
	}
	return json.Unmarshal(text, answer)
}

// start plans a design, and starts its run.
func (c *controller) start(design string) (int64, error) {
	var plan struct{ Fingerprint string }
	var run struct{ ID int64 }
	err := c.call("POST", "/plan", design, &plan)
	if err == nil {
		err = c.call("POST", "/runs", members{"design": design, "reviewed": plan.Fingerprint}, &run)
	}
	return run.ID, err
}

type event struct {
	Seq                      int64
	Step                     int
	Kind, Title, Text, State string
}

// A viewer follows a run's stream as a browser does, behind a balancer that turns to the next
// controller when one fails.
type viewer struct {
	testing.TB
	events chan event
	seen   []event
}

func view(run int64, controllers ...*controller) *viewer {
	v := &viewer{TB: controllers[0], events: make(chan event, 1<<16)}
	go func() {
		var last event
		for i := 0; last.Kind != "run-ended" && v.Context().Err() == nil; i++ {
			controllers[i%len(controllers)].stream(v.Context(), run, &last, v.events)
			time.Sleep(100 * time.Millisecond)
		}
	}()
	return v
}

func (c *controller) stream(ctx context.Context, run int64, last *event, to chan<- event) {
	r, _ := http.NewRequestWithContext(ctx, "GET", fmt.Sprintf("%s/api/v1/runs/%d/events", c.url, run), nil)
	r.Header = http.Header{"Authorization": {"Bearer " + token}, "Accept": {"text/event-stream"}, "Last-Event-Id": {fmt.Sprint(last.Seq)}}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return
	}
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	for lines.Buffer(nil, 16<<20); lines.Scan(); {
		var e event
		if data, is := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); is && json.Unmarshal(data, &e) == nil && e.Seq > 0 {
			*last = e
			to <- e
		}
	}
}

// await returns at the next event whose "KIND TITLE: TEXT" matches.
func (v *viewer) await(pattern string) event {
	v.Helper()
	for wanted, deadline := regexp.MustCompile(pattern), time.After(patience); ; {
		select {
		case e := <-v.events:
			if v.seen = append(v.seen, e); wanted.MatchString(e.Kind + " " + e.Title + ": " + e.Text) {
				return e
			} else if e.Kind == "run-ended" {
				v.Fatalf("the run ended before %q: %+v", pattern, e)
			}
		case <-deadline:
			v.Fatalf("no event matches %q; the last are %+v", pattern, v.seen[max(0, len(v.seen)-5):])
		}
	}
}

// ends waits for the run to end in a state. The viewer must then have seen all that is on record,
// in which no step is done twice.
func (v *viewer) ends(state string, run int64, c *controller) {
	v.Helper()
	if end := v.await("^run-ended"); end.State != state {
		v.Fatalf("the run ended with %+v", end)
	}
	var stored []event
	for page := (struct {
		Events []event
		Next   int64
		Ended  bool
	}{}); !page.Ended; page.Events = nil {
		must(v, c.call("GET", fmt.Sprintf("/runs/%d/events?after=%d", run, page.Next), nil, &page))
		stored = append(stored, page.Events...)
	}
	if !slices.Equal(v.seen, stored) {
		v.Errorf("the viewer saw %d events, which are not the %d on record", len(v.seen), len(stored))
	}
	done := map[int]bool{}
	for _, e := range stored {
		if done[e.Step] {
			v.Errorf("after its step was done: %+v", e)
		}
		done[e.Step] = e.Kind == "step-done"
	}
}
