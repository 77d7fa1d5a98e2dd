package apt

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent/internal/pace"
)

type lock struct {
	name, path string
}

var (
	dpkgLocks = []lock{
		{"the dpkg lock", "var/lib/dpkg/lock-frontend"},
		{"the dpkg lock", "var/lib/dpkg/lock"},
		{"the lock on apt's downloads", "var/cache/apt/archives/lock"},
	}
	listLocks = []lock{{"the lock on the package lists", "var/lib/apt/lists/lock"}}
)

func (m *Manager) awaitLocks(ctx context.Context, locks []lock) error {
	ctx, cancel := context.WithTimeoutCause(ctx, m.lockPatience, fmt.Errorf("gave up after %s", m.lockPatience))
	defer cancel()
	for pacer := pace.New(100*time.Millisecond, time.Second); ; {
		obstacle := m.firstHeld(locks)
		if obstacle == "" {
			return nil
		}
		m.log.Wait("waiting for %s", obstacle)
		if err := pacer.Pause(ctx); err != nil {
			return fmt.Errorf("%w while waiting for %s; let that program finish, then try again", err, obstacle)
		}
	}
}

func (m *Manager) firstHeld(locks []lock) string {
	for _, lock := range locks {
		if holder := holderOf(filepath.Join(m.root, lock.path)); holder != "" {
			return lock.name + ", held by " + holder
		}
	}
	return ""
}

// holderOf asks the kernel without taking the lock. It returns "" if there is no holder.
func holderOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	query := syscall.Flock_t{Type: syscall.F_WRLCK}
	if err := syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &query); err != nil || query.Type == syscall.F_UNLCK {
		return ""
	}
	name, err := os.ReadFile(fmt.Sprintf("/proc/%d/comm", query.Pid))
	if err != nil {
		return "another program"
	}
	return fmt.Sprintf("%s (process %d)", strings.TrimSpace(string(name)), query.Pid)
}
