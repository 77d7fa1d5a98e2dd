package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/programs"
)

// Whether sudo may ask for a password. In mid-run, the terminal belongs to the live view.
const (
	mayAsk     = true
	mustNotAsk = false
)

const sudoPurpose = "Lipari uses sudo to run lipari-supervisor, which starts and removes local machines as root."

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
