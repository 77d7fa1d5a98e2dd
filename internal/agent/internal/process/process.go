// Package process runs a program so that it can be stopped with all its children.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// A Command is a program to run. Its arguments can be seen by every user of the machine.
type Command struct {
	Args []string
	// Env holds NAME=VALUE entries. Of the agent's own environment only PATH is passed on.
	Env   []string
	Stdin string
	// Output takes standard output and standard error, in their order.
	Output io.Writer
	// StreamIn and StreamOut, if set, take the place of Stdin, and of Output as standard output.
	StreamIn, StreamOut *os.File
}

// An ExitError says that a program ran and failed.
type ExitError struct {
	status syscall.WaitStatus
}

// Status is the exit status, or -1 for a program that a signal ended.
func (e *ExitError) Status() int { return e.status.ExitStatus() }

func (e *ExitError) Error() string {
	if e.status.Signaled() {
		return fmt.Sprintf("was ended by signal %d (%s)", e.status.Signal(), e.status.Signal())
	}
	return fmt.Sprintf("exited with status %d", e.status.ExitStatus())
}

// Run waits for the program, but not for what it leaves in the background. If ctx ends or the agent
// dies first, the program's process group is killed; a service, having its own, is not. The error
// reads as a sentence after the program's name.
func Run(ctx context.Context, command Command) error {
	err := ctx.Err()
	if err == nil {
		err = run(ctx, command)
	}
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return fmt.Errorf("was stopped: %w", context.Cause(ctx))
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &ExitError{status: exit.Sys().(syscall.WaitStatus)}
	}
	return fmt.Errorf("could not start: %w", err)
}

// Output runs a program that prints little, and returns what it printed.
func Output(ctx context.Context, args ...string) (string, error) {
	var output strings.Builder
	if err := Run(ctx, Command{Args: args, Output: &output}); err != nil {
		if said := strings.TrimSpace(output.String()); said != "" {
			return "", fmt.Errorf("%s %w: %s", args[0], err, said)
		}
		return "", fmt.Errorf("%s %w", args[0], err)
	}
	return output.String(), nil
}

func run(ctx context.Context, command Command) error {
	group, err := newGroup()
	if err != nil {
		return err
	}
	defer group.release()
	output, err := newCapture(command.Output)
	if err != nil {
		return err
	}
	defer output.finish()

	cmd := exec.CommandContext(ctx, command.Args[0], command.Args[1:]...)
	cmd.Dir = "/"
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=/root", "USER=root", "LOGNAME=root", "LANG=C.UTF-8"}, command.Env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group.id()}
	cmd.Stdout, cmd.Stderr = output.writeEnd, output.writeEnd
	cmd.Cancel = func() error { return group.signal(syscall.SIGTERM) }
	cmd.WaitDelay = grace
	if err := feed(cmd, command.Stdin); err != nil {
		return err
	}
	if command.StreamIn != nil {
		cmd.Stdin = command.StreamIn
	}
	if command.StreamOut != nil {
		cmd.Stdout = command.StreamOut
	}
	err = cmd.Run()
	if ctx.Err() != nil {
		_ = group.signal(syscall.SIGKILL) // It fails only if nothing is left.
	}
	return err
}

// feed differs from setting cmd.Stdin in that Wait does not wait for the input to be read.
func feed(cmd *exec.Cmd, text string) error {
	if text == "" {
		return nil
	}
	input, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.WriteString(input, text)
		_ = input.Close()
	}()
	return nil
}
