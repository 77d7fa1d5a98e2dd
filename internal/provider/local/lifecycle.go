package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/lipari-deploy/lipari/internal/programs"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
)

// Whether sudo may ask for a password. In mid-run, the terminal belongs to the live view.
const (
	mayAsk     = true
	mustNotAsk = false
)

const sudoPurpose = "Lipari uses sudo to run lipari-supervisor, which starts and removes local machines as root."

func (p *Provider) folder(deployment string) (protocol.Folder, error) {
	if err := protocol.CheckDeployment(deployment); err != nil {
		return "", err
	}
	home, err := resolve(p.options.Home)
	return protocol.Folder(filepath.Join(home, deployment)), err
}

// resolve returns the one name of a path, absolute and free of links, whether or not it exists yet.
func resolve(path string) (string, error) {
	if path == "" {
		return "", errors.New("the local provider needs both a home and a cache folder")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	ancestor := existingAncestor(path)
	resolved, err := filepath.EvalSymlinks(ancestor)
	return filepath.Join(resolved, strings.TrimPrefix(path, ancestor)), err
}

// existingAncestor returns an absolute path if it exists, or else the nearest folder above that does.
func existingAncestor(path string) string {
	if _, err := os.Stat(path); err == nil || path == filepath.Dir(path) {
		return path
	}
	return existingAncestor(filepath.Dir(path))
}

func exists(folder protocol.Folder) bool {
	_, err := os.Lstat(string(folder))
	return !errors.Is(err, fs.ErrNotExist)
}

func answers(ctx context.Context, folder protocol.Folder) bool {
	_, err := folder.Call(ctx, protocol.Request{Verb: protocol.Ping}, nil)
	return err == nil
}

// insist sends a request, and starts the supervisor for it if none runs.
func (p *Provider) insist(ctx context.Context, folder protocol.Folder, request protocol.Request, waiting func(string)) (protocol.Answer, error) {
	answer, err := folder.Call(ctx, request, waiting)
	if !errors.Is(err, protocol.ErrNoSupervisor) {
		return answer, err
	}
	if waiting != nil {
		waiting("starting the supervisor")
	}
	if err := p.supervise(ctx, folder, "start", mustNotAsk); err != nil {
		return answer, err
	}
	return folder.Call(ctx, request, waiting)
}

// supervise makes the user's folders and, unless a supervisor answers, runs that program as root.
// Callers take turns, so only one asks sudo.
func (p *Provider) supervise(ctx context.Context, folder protocol.Folder, verb string, ask bool) error {
	program, err := programs.Find(programs.Supervisor, runtime.GOARCH)
	if err != nil {
		return err
	}
	cache, err := resolve(p.options.Cache)
	if err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(cache, 0o755), os.MkdirAll(string(folder), 0o700)); err != nil {
		return err
	}
	turn := flock.New(filepath.Join(string(folder), "start.lock"), flock.SetPermissions(0o644))
	if _, err := turn.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	defer turn.Close()
	if answers(ctx, folder) {
		return nil
	}
	return runAsRoot(ctx, ask, program, verb, string(folder), cache)
}

func runAsRoot(ctx context.Context, ask bool, arguments ...string) error {
	remedy := ""
	if os.Geteuid() != 0 {
		sudo := []string{"sudo"}
		if ask {
			fmt.Fprintln(os.Stderr, sudoPurpose)
		}
		if !ask || !hasTerminal() {
			sudo = append(sudo, "--non-interactive")
			remedy = "\nsudo cannot ask for a password here; run Lipari in a terminal, or as a user whom sudo does not ask"
		}
		arguments = slices.Concat(sudo, []string{"--"}, arguments)
	}
	command := exec.CommandContext(ctx, arguments[0], arguments[1:]...)
	// An interrupt lets sudo give the terminal its echo back.
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(os.Interrupt) }, time.Second
	output, err := command.CombinedOutput()
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	cause := cmp.Or(strings.TrimSpace(string(output)), err.Error())
	if strings.Contains(cause, programs.Supervisor+":") {
		remedy = ""
	}
	return errors.New(cause + remedy)
}

// hasTerminal tells whether sudo has somewhere to ask, which need not be the standard input.
func hasTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	if err == nil {
		terminal.Close()
	}
	return err == nil
}

func (p *Provider) release(ctx context.Context, folder protocol.Folder) error {
	if needsRoot(folder) {
		answer, err := folder.Call(ctx, protocol.Request{Verb: protocol.Release}, nil)
		if errors.Is(err, protocol.ErrNoSupervisor) {
			err = p.supervise(ctx, folder, "release", mayAsk)
		}
		if err != nil {
			return err
		}
		if err := awaitGone(ctx, folder, answer.Process); err != nil {
			return err
		}
	}
	return os.RemoveAll(string(folder))
}

// needsRoot tells whether a supervisor has left anything. If sudo was refused, none ever ran.
func needsRoot(folder protocol.Folder) bool {
	_, err := os.Lstat(folder.Lock())
	return !errors.Is(err, fs.ErrNotExist) || remains(folder, 0) != ""
}

// awaitGone confirms that a supervisor that was released has ended, and left nothing.
func awaitGone(ctx context.Context, folder protocol.Folder, process int) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for {
		left := remains(folder, process)
		if left == "" {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%s is still there (see %s), so try again: %w", left, folder.Log(), ctx.Err())
		case <-time.After(20 * time.Millisecond):
		}
	}
}
