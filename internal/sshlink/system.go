package sshlink

import (
	"bufio"
	"context"
	"errors"
	"fmt"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/systemssh"
)

// ConnectBySystem is as Connect, through the system's ssh. The user is the one that ssh logs in as.
// It returns a *SudoError at once, and any *systemssh.Failure but that of an unreachable host.
func ConnectBySystem(ctx context.Context, destination, user, architecture string, waiting func(cause string)) (agent.Transport, error) {
	try := func(ctx context.Context, host Host, program agentProgram, waiting func(string)) (agent.Transport, error) {
		process, err := systemssh.Start(destination, systemssh.AsRoot(program.script(host)))
		if err != nil {
			return nil, err
		}
		session := &systemSession{Process: process, stdout: bufio.NewReader(process)}
		keepOpen := context.AfterFunc(ctx, func() { _ = process.Close() })
		err = program.install(session, host, waiting)
		if !keepOpen() {
			return nil, transientError{context.Cause(ctx)}
		}
		if err != nil {
			return nil, errors.Join(err, process.Close())
		}
		return agent.NewStream(session), nil
	}
	return persist(ctx, Host{User: user, Architecture: architecture}, waiting, try)
}

// A systemSession is the standard input and output of the agent, through the system's ssh.
type systemSession struct {
	*systemssh.Process
	stdout *bufio.Reader
}

func (s *systemSession) lines() *bufio.Reader { return s.stdout }

func (s *systemSession) end() (string, error) {
	_ = s.CloseWrite() // The script may still be waiting for the rest of the agent.
	err := s.Wait()
	if exit, ok := errors.AsType[*systemssh.ExitError](err); ok {
		return exit.Said, nil
	}
	if err != nil {
		return "", transientUnlessRefused(err)
	}
	return "", nil
}

func (s *systemSession) Read(p []byte) (int, error) {
	n, err := s.stdout.Read(p)
	if err == nil {
		return n, nil
	}
	_ = s.CloseWrite() // It fails only when ssh has ended.
	if cause := s.Wait(); cause != nil {
		err = fmt.Errorf("the agent ended: %w", cause)
	}
	return n, err
}

// transientUnlessRefused keeps what the system's ssh was refused from being tried again, which
// could get the user locked out.
func transientUnlessRefused(err error) error {
	if failure, ok := errors.AsType[*systemssh.Failure](err); ok && failure.Cause != systemssh.Unreachable {
		return failure
	}
	return transientError{err}
}
