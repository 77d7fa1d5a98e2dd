package local_test

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/programs"
	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
)

const deployment = "trial1"

// A rig is one deployment of real machines, released when its test ends.
type rig struct {
	*testing.T
	*local.Provider
	options local.Options
	key     ssh.Signer
}

// realOptions skips a test that cannot have real machines. Its home has a path that neither a socket
// address, a mount option nor a systemd command line could take as it is.
func realOptions(t *testing.T) local.Options {
	t.Helper()
	if testing.Short() {
		t.Skip("needs real machines")
	}
	if os.Getenv("LIPARI_PROGRAMS") == "" {
		folder := t.TempDir()
		output, err := exec.Command("go", "build", "-o", folder, "../../../cmd/"+programs.Supervisor).CombinedOutput()
		if err != nil {
			t.Fatalf("cannot build the supervisor: %v\n%s", err, output)
		}
		t.Setenv("LIPARI_PROGRAMS", folder)
	}
	userCache, _ := os.UserCacheDir()
	return local.Options{
		Home:  filepath.Join(t.TempDir(), `a home, with: ${odd} %h "é" [signs]\`+strings.Repeat("-long", 24)),
		Cache: filepath.Join(cmp.Or(os.Getenv("LIPARI_CACHE"), filepath.Join(userCache, "lipari")), "local"),
	}
}

func newRig(t *testing.T, options local.Options) *rig {
	t.Helper()
	r := &rig{T: t, Provider: local.New(options), options: options}
	_, private, err := ed25519.GenerateKey(nil)
	r.must(err)
	r.key, err = ssh.NewSignerFromKey(private)
	r.must(err)
	t.Cleanup(func() { r.must(r.Release(context.Background(), deployment)) })
	r.must(r.Prepare(t.Context(), deployment))
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) folder() protocol.Folder {
	return protocol.Folder(filepath.Join(r.options.Home, deployment))
}

func (r *rig) order(name string, features ...string) launcher.Order {
	return launcher.Order{
		Deployment: deployment, Name: name, Offer: "small", System: "debian-12",
		Features: features, AuthorizedKey: string(ssh.MarshalAuthorizedKey(r.key.PublicKey())),
	}
}

func (r *rig) boot(name string, features ...string) launcher.Machine {
	r.Helper()
	machine, err := r.Boot(r.Context(), r.order(name, features...), func(cause string) { r.Logf("%s: %s", name, cause) })
	r.must(err)
	return machine
}

func (r *rig) list() []launcher.Machine {
	r.Helper()
	machines, err := r.List(r.Context(), deployment)
	r.must(err)
	return machines
}

// try runs a script over SSH, with the machine's host key pinned.
func (r *rig) try(machine launcher.Machine, script string) (string, error) {
	hostKey, _, _, _, err := ssh.ParseAuthorizedKey([]byte(machine.HostKey))
	if err != nil {
		return "", err
	}
	conn, err := r.Dial(r.Context(), machine, 22)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(15 * time.Minute)); err != nil {
		return "", err
	}
	secured, channels, requests, err := ssh.NewClientConn(conn, machine.Name, &ssh.ClientConfig{
		User: machine.User, Auth: []ssh.AuthMethod{ssh.PublicKeys(r.key)}, HostKeyCallback: ssh.FixedHostKey(hostKey),
	})
	if err != nil {
		return "", err
	}
	session, err := ssh.NewClient(secured, channels, requests).NewSession()
	if err != nil {
		return "", err
	}
	output, err := session.CombinedOutput("set -e; export DEBIAN_FRONTEND=noninteractive\n" + script)
	return strings.TrimSpace(string(output)), err
}

func (r *rig) run(machine launcher.Machine, script string) string {
	r.Helper()
	output, err := r.try(machine, script)
	if err != nil {
		r.Fatalf("%s on %s: %v\n%s", script, machine.Name, err, output)
	}
	return output
}

func (r *rig) expect(machine launcher.Machine, script, want string) {
	r.Helper()
	if got := r.run(machine, script); got != want {
		r.Errorf("%s on %s printed %q, want %q", script, machine.Name, got, want)
	}
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (r *rig) signal(signal, process string) {
	r.Helper()
	command := []string{"sh", "-c", "kill -" + signal + " " + process}
	if os.Geteuid() != 0 {
		command = append([]string{"sudo"}, command...)
	}
	r.must(exec.Command(command[0], command[1:]...).Run())
}

// signalSupervisor sends a signal, and waits until the supervisor no longer answers.
func (r *rig) signalSupervisor(signal string) {
	r.Helper()
	ping := protocol.Request{Verb: protocol.Ping}
	answer, err := r.folder().Call(r.Context(), ping, nil)
	r.must(err)
	r.signal(signal, strconv.Itoa(answer.Process))
	r.eventually("the supervisor to end", func() bool {
		_, err := r.folder().Call(r.Context(), ping, nil)
		return err != nil
	})
}

// traces lists the processes, cgroups and files of the deployment that the host shows.
func (r *rig) traces() []string {
	var found []string
	unit := r.folder().Unit()
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		line, _ := os.ReadFile(process + "/cmdline")
		groups, _ := os.ReadFile(process + "/cgroup")
		if len(line) > 0 && (strings.Contains(string(line), r.options.Home) || strings.Contains(string(groups), unit)) {
			found = append(found, fmt.Sprintf("%s %q", process, line))
		}
	}
	for _, pattern := range []string{"/sys/fs/cgroup/", "/sys/fs/cgroup/*/", "/sys/fs/cgroup/*/*/", r.options.Cache + "/scratch/"} {
		paths, _ := filepath.Glob(pattern + unit + "*")
		found = append(found, paths...)
	}
	files, _ := os.ReadDir(r.options.Home)
	for _, file := range files {
		found = append(found, file.Name())
	}
	return found
}

func (r *rig) releaseAndCheck() {
	r.Helper()
	r.must(r.Release(r.Context(), deployment))
	if left := r.traces(); len(left) > 0 {
		r.Errorf("left behind: %q", left)
	}
}
