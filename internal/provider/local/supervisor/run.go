//go:build linux

package supervisor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/lipari-deploy/lipari/internal/provider/local/internal/cgroup"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/sandbox"
)

// A sandbox must become its program from the main thread.
func init() { runtime.LockOSThread() }

// Run does what the program's arguments ask. It must be called from the main goroutine.
func Run(arguments []string) error {
	if len(arguments) == 2 && arguments[0] == sandbox.Verb {
		return sandbox.Enter(arguments[1])
	}
	if len(arguments) == 3 && arguments[0] == "prune" && slices.Contains([]string{"expired", "all"}, arguments[1]) {
		return prune(arguments[2], arguments[1] == "all")
	}
	if len(arguments) != 3 || !slices.Contains([]string{"start", "serve", "release"}, arguments[0]) {
		return errors.New("usage: lipari-supervisor start|release FOLDER CACHE, or prune expired|all CACHE (lipari runs this for you)")
	}
	if os.Geteuid() != 0 {
		return errors.New("only root can run local machines")
	}
	folder, cache := protocol.Folder(arguments[1]), arguments[2]
	owner, err := checkFolders(folder, cache)
	if err != nil {
		return err
	}
	syscall.Umask(0o022)
	os.Clearenv()
	if err := errors.Join(os.Setenv("PATH", sandbox.SearchPath), os.Chdir("/")); err != nil {
		return err
	}
	switch arguments[0] {
	case "start":
		return start(folder, cache)
	case "release":
		return releaseStopped(folder, cache)
	default:
		return serve(folder, cache, owner)
	}
}

// checkFolders returns the user whom the supervisor is to obey: the owner of the deployment's folder.
func checkFolders(folder protocol.Folder, cache string) (int, error) {
	if err := protocol.CheckDeployment(folder.Deployment()); err != nil {
		return 0, err
	}
	for _, path := range []string{string(folder), cache} {
		if resolved, err := filepath.EvalSymlinks(path); err != nil || resolved != path || !filepath.IsAbs(path) {
			return 0, fmt.Errorf("%q is not the absolute path, free of links, of an existing folder", path)
		}
	}
	var status syscall.Stat_t
	if err := syscall.Stat(string(folder), &status); err != nil || status.Mode&syscall.S_IFMT != syscall.S_IFDIR || status.Mode&0o077 != 0 {
		return 0, fmt.Errorf("%s must be a folder that is closed to other users; run chmod 700 on it", folder)
	}
	return int(status.Uid), nil
}

// start returns once a supervisor answers on the folder's socket, and starts one if none lives.
func start(folder protocol.Folder, cache string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*haltTime)
	defer cancel()
	var ended <-chan error
	for {
		if _, err := folder.Call(ctx, protocol.Request{Verb: protocol.Ping}, nil); err == nil {
			return nil
		}
		if ended == nil && !locked(folder) {
			var err error
			if ended, err = detach(ctx, folder, cache); err != nil {
				return err
			}
		}
		select {
		case err := <-ended:
			return fmt.Errorf("cannot start: %w\n%s", err, sandbox.Tail(folder.Log()))
		case <-ctx.Done():
			return fmt.Errorf("the supervisor does not answer; see %s", folder.Log())
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func lockOf(folder protocol.Folder) *flock.Flock {
	return flock.New(folder.Lock(), flock.SetFlag(os.O_CREATE|os.O_RDONLY|syscall.O_NOFOLLOW), flock.SetPermissions(0o644))
}

// locked tells whether a supervisor is alive, though it may be starting or halting.
func locked(folder protocol.Folder) bool {
	lock := lockOf(folder)
	defer lock.Close()
	taken, err := lock.TryLock()
	return err == nil && !taken
}

// detach starts a supervisor that outlives this command, and reports on the channel if it ends.
func detach(ctx context.Context, folder protocol.Folder, cache string) (<-chan error, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if cgroup.SystemdRuns() {
		return startService(ctx, folder, self, cache)
	}
	command := exec.Command(self, "serve", string(folder), cache)
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		return nil, err
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	return ended, nil
}

// startService runs the supervisor as a transient service. That takes it out of the user's login,
// gives it a cgroup to divide, and has the machines halted when the host shuts down.
func startService(ctx context.Context, folder protocol.Folder, self, cache string) (<-chan error, error) {
	unit := folder.Unit() + ".service"
	// The last supervisor's service may still be stopping. Usually there is none, which is an error.
	_ = exec.CommandContext(ctx, "systemctl", "stop", unit).Run()
	literal := strings.NewReplacer("$", "$$").Replace
	output, err := exec.CommandContext(ctx, "systemd-run", "--quiet", "--collect", "--unit="+unit, "--slice=system.slice",
		"--description=Lipari's local machines for deployment "+folder.Deployment(), "--service-type=exec",
		"--property=Delegate=yes", "--property=KillMode=mixed", "--property=TasksMax=infinity",
		"--", self, "serve", literal(string(folder)), literal(cache)).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("systemd-run: %w: %s", err, output)
	}
	ended := make(chan error, 1)
	go func() {
		for exec.CommandContext(ctx, "systemctl", "--quiet", "is-active", unit).Run() == nil {
			time.Sleep(time.Second)
		}
		ended <- fmt.Errorf("%s is not active", unit)
	}()
	return ended, nil
}
