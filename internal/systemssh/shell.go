package systemssh

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"
)

// Quote makes one word of text for a POSIX shell.
func Quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Script returns the command line that runs a script for /bin/sh with some arguments.
func Script(text string, arguments ...string) string {
	line := "/bin/sh -c " + Quote(text) + " sh"
	for _, argument := range arguments {
		line += " " + Quote(argument)
	}
	return line
}

// AsRoot is as Script, for a script that runs as root: through sudo, unless root is who logged in.
func AsRoot(text string, arguments ...string) string {
	const elevate = `[ "$(id -u)" = 0 ] || set -- sudo -n -H -- "$@"; exec "$@"`
	return Script(elevate) + " " + Script(text, arguments...)
}

// Shell runs a command line as root and returns its exit status. With no command it starts a login
// shell, on a terminal if stdin is one. Ssh's own failure is the status 255, and it says why on stderr.
func Shell(ctx context.Context, destination, line string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	terminal, script := "-T", AsRoot(`cd; exec "${SHELL:-/bin/sh}" -c "$1"`, line)
	if line == "" {
		script = AsRoot(`cd; exec "${SHELL:-/bin/sh}" -l`)
		if file, ok := stdin.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
			terminal = "-t"
		}
	}
	ssh, err := command(ctx, []string{terminal}, destination, script)
	if err != nil {
		return 0, err
	}
	ssh.Stdin, ssh.Stdout, ssh.Stderr, ssh.WaitDelay = stdin, stdout, stderr, time.Second
	// This signal lets ssh restore the terminal.
	ssh.Cancel = func() error { return ssh.Process.Signal(syscall.SIGTERM) }
	err = ssh.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() && ctx.Err() == nil {
		return exit.ExitCode(), nil
	}
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return 0, fmt.Errorf("cannot run the shell to its end: %w", err)
	}
	return 0, nil
}
