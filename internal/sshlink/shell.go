package sshlink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/crypto/ssh"
	"golang.org/x/term"

	"github.com/lipari-deploy/lipari/internal/systemssh"
)

// Shell runs a command line as root and returns its exit status. With no command it starts a login
// shell, on a terminal if stdin is one. It does not wait for a machine that is not up.
func Shell(ctx context.Context, host Host, command string, stdin io.Reader, stdout, stderr io.Writer) (exitStatus int, err error) {
	conn, err := login(ctx, host)
	if _, transient := errors.AsType[transientError](err); transient {
		return 0, fmt.Errorf("cannot reach the machine over SSH: %w", err)
	}
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	err = runShell(conn, host, command, stdin, stdout, stderr)
	if exit, ok := errors.AsType[*ssh.ExitError](err); ok {
		return exit.ExitStatus(), nil
	}
	if err == nil {
		return 0, nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return 0, fmt.Errorf("cannot run the shell to its end: %w", conn.explain(err))
}

func runShell(conn *connection, host Host, command string, stdin io.Reader, stdout, stderr io.Writer) error {
	session, err := conn.NewSession()
	if err != nil {
		return err
	}
	session.Stdout, session.Stderr = stdout, stderr
	if file, ok := stdin.(*os.File); ok && command == "" && term.IsTerminal(int(file.Fd())) {
		restore, err := attachTerminal(session, int(file.Fd()))
		if err != nil {
			return err
		}
		defer restore()
	}
	input, err := session.StdinPipe()
	if err != nil {
		return err
	}
	if err := startShell(session, host, command); err != nil {
		return err
	}
	go func() {
		if stdin != nil {
			_, _ = io.Copy(input, stdin) // A command need not read all its input.
		}
		_ = input.Close()
	}()
	return session.Wait()
}

func startShell(session *ssh.Session, host Host, command string) error {
	switch {
	case host.User == "root" && command == "":
		return session.Shell()
	case host.User == "root":
		return session.Start(command)
	case command == "":
		return session.Start("sudo -n -i")
	default:
		// As for a login by root: in root's home, and with root's own shell.
		return session.Start(host.asRoot(`cd; exec "${SHELL:-/bin/sh}" -c ` + systemssh.Quote(command)))
	}
}
