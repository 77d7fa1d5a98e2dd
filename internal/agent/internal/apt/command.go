package apt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/agent/internal/process"
)

var unattended = []string{
	"DEBIAN_FRONTEND=noninteractive",
	"APT_LISTCHANGES_FRONTEND=none",
	"APT_LISTBUGS_FRONTEND=none",
	"NEEDRESTART_SUSPEND=1",
	"UCF_FORCE_CONFFOLD=1",
	"LC_ALL=C.UTF-8", // We read the messages.
}

// environment tells an upgrade from an installation, since a host that is handed back keeps the new
// packages of an upgrade, such as its kernel.
func (m *Manager) environment() []string {
	if m.upgrading {
		return append(slices.Clip(unattended), policyVariable+"=updates")
	}
	return append(slices.Clip(unattended), policyVariable+"=1")
}

func aptGet(args ...string) []string {
	return append([]string{
		"apt-get", "--yes", "--quiet", "--no-install-recommends",
		"-o", "Dpkg::Options::=--force-confdef",
		"-o", "Dpkg::Options::=--force-confold",
		"-o", "Dpkg::Use-Pty=false", // On a terminal of its own, dpkg would leave our process group.
		"-o", "APT::Cmd::Pattern-Only=true",
		"-o", "APT::Keep-Downloaded-Packages=false",
		"-o", "APT::Update::Error-Mode=any",
		"-o", "Acquire::Retries=3",
	}, args...)
}

var (
	lockTrouble = regexp.MustCompile(`^E: Could not get lock|^dpkg: error: .* locked by another process`)
	listTrouble = regexp.MustCompile(`^E: (Unable to locate package|Package .* has no installation candidate|Version .* was not found|` +
		`Failed to fetch|Unable to correct problems|The package lists .* could not be parsed)`)
)

// A failure is what apt-get or dpkg said on ending badly.
type failure struct {
	program, firstError     string
	exit                    *process.ExitError
	blamesLock, blamesLists bool
}

func (f *failure) Error() string {
	if f.firstError == "" {
		return fmt.Sprintf("%s %v", f.program, f.exit)
	}
	return fmt.Sprintf("%s %v: %s", f.program, f.exit, f.firstError)
}

func (f *failure) note(line string) {
	if message, isError := strings.CutPrefix(line, "E: "); isError {
		f.firstError = cmp.Or(f.firstError, message)
	}
	f.blamesLock = f.blamesLock || lockTrouble.MatchString(line)
	f.blamesLists = f.blamesLists || listTrouble.MatchString(line)
}

// run waits for the locks and runs a command, again if another program took one in between.
func (m *Manager) run(ctx context.Context, doing string, locks []lock, args []string) error {
	const mostTries = 5
	for try := 1; ; try++ {
		if err := m.awaitLocks(ctx, locks); err != nil {
			return err
		}
		m.log.Wait("%s", doing)
		err := m.runOnce(ctx, args)
		if failure, ok := errors.AsType[*failure](err); !ok || !failure.blamesLock || try == mostTries {
			return err
		}
	}
}

func (m *Manager) runOnce(ctx context.Context, args []string) error {
	failure := &failure{program: args[0]}
	output := m.log.Split(func(line string) {
		failure.note(line)
		if !strings.HasPrefix(line, "(Reading database ...") {
			m.log.Relay(line)
		}
	})
	err := process.Run(ctx, process.Command{Args: args, Env: m.environment(), Output: output})
	output.Flush()
	switch {
	case err == nil:
		return nil
	case errors.As(err, &failure.exit):
		return failure
	}
	return fmt.Errorf("%s %w", args[0], err)
}
