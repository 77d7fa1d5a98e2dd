package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/lipari-deploy/lipari/internal/programs"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
)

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
