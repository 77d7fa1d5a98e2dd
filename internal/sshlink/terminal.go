package sshlink

import (
	"cmp"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/crypto/ssh"
	"golang.org/x/term"
)

// attachTerminal gives the session a terminal that follows the size of ours, and makes ours raw.
func attachTerminal(session *ssh.Session, terminal int) (restore func(), err error) {
	width, height, err := term.GetSize(terminal)
	if err != nil {
		return nil, err
	}
	if err := session.RequestPty(cmp.Or(os.Getenv("TERM"), "xterm"), height, width, nil); err != nil {
		return nil, err
	}
	before, err := term.MakeRaw(terminal)
	if err != nil {
		return nil, err
	}
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	go func() {
		for range resized {
			if width, height, err := term.GetSize(terminal); err == nil {
				_ = session.WindowChange(height, width) // It fails only when the session has ended.
			}
		}
	}()
	return func() {
		signal.Stop(resized)
		close(resized)
		_ = term.Restore(terminal, before) // It fails only when the terminal has gone.
	}, nil
}
