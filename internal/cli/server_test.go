package cli_test

import (
	"bufio"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/lipari-deploy/lipari/internal/testport"
)

func TestAServerAnswersTheSameScripts(t *testing.T) {
	params := scriptParams(t)
	for _, name := range []string{"lifecycle", "rollback", "new", "plan", "graph", "events", "spellings"} {
		params.Files = append(params.Files, "testdata/commands/"+name+".txtar")
	}
	if _, err := exec.LookPath("tmux"); err == nil {
		for _, name := range []string{"back", "contradiction", "down", "enter", "resume"} {
			params.Files = append(params.Files, "testdata/terminal/"+name+".txtar")
		}
	}
	local := params.Setup
	params.Condition, params.Setup = conditions(true), func(env *testscript.Env) error {
		if err := local(env); err != nil {
			return err
		}
		env.Defer(func() {
			if _, err := os.Stat(filepath.Join(env.WorkDir, "home")); err == nil {
				t.Errorf("a command made the local home in %s", env.WorkDir)
			}
		})
		return env.Values[serverKey{}].(*server).start(env.Setenv)
	}
	testscript.Run(t, params)
}

func TestAgainstAServer(t *testing.T) { runScripts(t, "testdata/remote") }

func conditions(remote bool) func(string) (bool, error) {
	return func(name string) (bool, error) {
		if name != "remote" {
			return false, fmt.Errorf("there is no condition %q", name)
		}
		return remote, nil
	}
}

type serverKey struct{}

// A server is a "lipari serve" that shares neither a folder nor an environment with its script.
type server struct {
	folder, address string
	process         *exec.Cmd
}

func newServer(t *testing.T, env *testscript.Env) *server {
	s := &server{folder: filepath.Join(env.WorkDir, "server"), address: testport.Address(t)}
	env.Defer(s.kill)
	return s
}

// start keeps the address and the home of an earlier one.
func (s *server) start(setenv func(name, value string), environment ...string) error {
	const token = "a-token-for-the-tests-only"
	if err := os.MkdirAll(s.folder, 0o700); err != nil {
		return err
	}
	process := exec.Command("lipari", "serve", "--listen", s.address, "--check-every", "0")
	process.Dir, process.Env = s.folder, append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + s.folder, "LIPARI_HOME=home", "LIPARI_TOKEN=" + token,
		"LIPARI_SIMULATED_PACE=0", "AWS_EC2_METADATA_DISABLED=true",
	}, environment...)
	out, err := process.StdoutPipe()
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return err
	}
	s.process = process
	lines := bufio.NewScanner(out)
	lines.Scan()
	if link, err := url.Parse(lines.Text()); err != nil || link.Port() == "" {
		return fmt.Errorf("serve printed %q in place of its link", lines.Text())
	}
	setenv("LIPARI_SERVER", "http://"+s.address)
	setenv("LIPARI_TOKEN", token)
	return nil
}

func (s *server) kill() {
	if s.process != nil {
		_ = s.process.Process.Kill() // it may have ended already
		_ = s.process.Wait()         // which reports the kill
		s.process = nil
	}
}

// server start [NAME=VALUE...] kills any server of the script and starts one; server kill only kills.
func controlServer(ts *testscript.TestScript, _ bool, args []string) {
	s := ts.Value(serverKey{}).(*server)
	if s.kill(); args[0] == "start" {
		ts.Check(s.start(ts.Setenv, args[1:]...))
	}
}
