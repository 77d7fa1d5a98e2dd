package systemssh

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// failureStatus is how ssh exits when the failure is its own.
const failureStatus = 255

// A Process is a running ssh. Its connection is the standard input and output of the far end.
type Process struct {
	net.Conn
	stop context.CancelFunc
	// ended is closed once err is set.
	ended chan struct{}
	err   error
}

// Start runs a command line on a host, with no terminal. Close the process to release it.
func Start(destination, line string) (*Process, error) {
	return start([]string{"-T"}, destination, line)
}

func start(flags []string, destination string, words ...string) (*Process, error) {
	ctx, stop := context.WithCancel(context.Background())
	ssh, err := command(ctx, flags, destination, words...)
	if err != nil {
		stop()
		return nil, err
	}
	var stderr ending
	ssh.Stderr, ssh.WaitDelay = &stderr, time.Second
	// A group of its own keeps Ctrl-C from ssh, and lets a jump host's ssh end with it.
	ssh.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	ssh.Cancel = func() error { return syscall.Kill(-ssh.Process.Pid, syscall.SIGTERM) }
	conn, err := startOnSocket(ssh)
	if err != nil {
		stop()
		return nil, fmt.Errorf("cannot start ssh: %w", err)
	}
	p := &Process{Conn: conn, stop: stop, ended: make(chan struct{})}
	go func() {
		defer close(p.ended)
		_ = ssh.Wait() // The state says more, and a shared connection may hold standard error open.
		switch status := ssh.ProcessState.ExitCode(); {
		case status == failureStatus || status < 0:
			p.err = failureOf(destination, string(stderr))
		case status > 0:
			p.err = &ExitError{Status: status, Said: OneLine(string(stderr[max(0, len(stderr)-1024):]))}
		}
	}()
	return p, nil
}

// startOnSocket gives a command a socket rather than pipes, so that our end has deadlines.
func startOnSocket(command *exec.Cmd) (net.Conn, error) {
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "ssh"), os.NewFile(uintptr(pair[1]), "ssh")
	defer ours.Close()
	defer theirs.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, err
	}
	command.Stdin, command.Stdout = theirs, theirs
	if err := command.Start(); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// CloseWrite ends the far end's input.
func (p *Process) CloseWrite() error { return p.Conn.(*net.UnixConn).CloseWrite() }

// Wait waits for ssh to end. Its error is a *Failure or an *ExitError.
func (p *Process) Wait() error {
	<-p.ended
	return p.err
}

// Close ends ssh. It may be called more than once.
func (p *Process) Close() error {
	p.stop()
	_ = p.Conn.Close() // It fails only when it is already closed.
	<-p.ended
	return nil
}

// outputLimit bounds what Output takes from a host.
const outputLimit = 4 << 20

// Output runs a command line on a host, with no input, and returns what it printed, even if it fails.
func Output(ctx context.Context, destination, line string) (string, error) {
	p, err := Start(destination, line)
	if err != nil {
		return "", err
	}
	defer p.Close()
	defer context.AfterFunc(ctx, func() { _ = p.Close() })()
	_ = p.CloseWrite() // If ssh has ended, Wait says why.
	output, _ := io.ReadAll(io.LimitReader(p, outputLimit))
	if len(output) == outputLimit {
		return "", fmt.Errorf("%s printed more than %d bytes", destination, outputLimit)
	}
	if err = p.Wait(); err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return string(output), err
}

// An ending keeps the last of what is written to it.
type ending []byte

func (e *ending) Write(p []byte) (int, error) {
	const limit = 8192
	*e = append(*e, p...)
	*e = (*e)[max(0, len(*e)-limit):]
	return len(p), nil
}
