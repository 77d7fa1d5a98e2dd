package sshlink

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"sync"

	"golang.org/x/crypto/ssh"

	"github.com/lipari-deploy/lipari/internal/systemssh"
)

// An agentSession is the standard input and output of the agent. It owns its connection.
type agentSession struct {
	conn   *connection
	stdin  io.WriteCloser
	stdout *bufio.Reader
	stderr complaint
	// wait waits for the command to end. It may be called more than once.
	wait func() error
}

func openSession(conn *connection, command string) (*agentSession, error) {
	session, err := conn.NewSession()
	if err != nil {
		return nil, err
	}
	s := &agentSession{conn: conn}
	session.Stderr = &s.stderr
	if s.stdin, err = session.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := session.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s.stdout = bufio.NewReader(stdout)
	s.wait = sync.OnceValue(session.Wait)
	return s, session.Start(command)
}

func (s *agentSession) lines() *bufio.Reader { return s.stdout }

func (s *agentSession) end() (string, error) {
	_ = s.stdin.Close() // The script may still be waiting for the rest of the agent.
	err := s.wait()
	if exit, ok := errors.AsType[*ssh.ExitError](err); (!ok && err != nil) || (ok && exit.Signal() != "") {
		return "", transientError{s.conn.explain(err)}
	}
	return s.stderr.String(), nil
}

func (s *agentSession) Read(p []byte) (int, error) {
	n, err := s.stdout.Read(p)
	if err == nil {
		return n, nil
	}
	if exit, ok := errors.AsType[*ssh.ExitError](s.wait()); ok {
		return n, fmt.Errorf("the agent ended with status %d %s", exit.ExitStatus(), &s.stderr)
	}
	return n, s.conn.explain(err)
}

func (s *agentSession) Write(p []byte) (int, error) {
	n, err := s.stdin.Write(p)
	return n, s.conn.explain(err)
}

func (s *agentSession) Close() error {
	return s.conn.Close()
}

// A complaint keeps the start of a command's standard error. Read it after the command has ended.
type complaint struct{ text []byte }

func (c *complaint) Write(p []byte) (int, error) {
	const limit = 1024
	c.text = append(c.text, p[:min(len(p), limit-len(c.text))]...)
	return len(p), nil
}

// String gives one line that is safe to print.
func (c *complaint) String() string { return systemssh.OneLine(string(c.text)) }
