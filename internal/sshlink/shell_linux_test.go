package sshlink

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"
)

func TestShellCarriesStreamsAndStatus(t *testing.T) {
	server := newTestServer(t)
	var stdout, stderr strings.Builder
	status, err := Shell(t.Context(), server.host, `cat; echo 'it'"'"'s' >&2; exit 3`, strings.NewReader("input"), &stdout, &stderr)
	if status != 3 || err != nil || stdout.String() != "input" || stderr.String() != "it's\n" || len(server.requests) > 0 {
		t.Errorf("got status %d, error %v, output %q and %q", status, err, &stdout, &stderr)
	}
}

func TestShellFollowsTheTerminalAndRestoresIt(t *testing.T) {
	keyboard := must(os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0))
	defer keyboard.Close()
	must(0, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number := must(unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN))
	terminal := must(os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|syscall.O_NOCTTY, 0))
	defer terminal.Close()
	fd := int(terminal.Fd())
	raw := func() bool { return must(unix.IoctlGetTermios(fd, unix.TCGETS)).Lflag&unix.ICANON == 0 }
	must(0, unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: 100, Row: 30}))

	server := newTestServer(t)
	output, screen := io.Pipe()
	status := make(chan int)
	go func() { status <- must(Shell(t.Context(), server.host, "", terminal, screen, io.Discard)) }()
	var first struct {
		Term          string
		Columns, Rows uint32
		Rest          []byte `ssh:"rest"`
	}
	must(0, ssh.Unmarshal((<-server.requests).Payload, &first))
	must(keyboard.WriteString("echo\n"))
	must(output.Read(make([]byte, 1)))
	if first.Columns != 100 || first.Rows != 30 || !raw() {
		t.Errorf("the terminal is %d by %d, and raw is %t", first.Columns, first.Rows, raw())
	}

	must(0, unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: 120, Row: 40}))
	must(0, syscall.Kill(os.Getpid(), syscall.SIGWINCH))
	var next struct{ Columns, Rows, Width, Height uint32 }
	must(0, ssh.Unmarshal((<-server.requests).Payload, &next))
	must(keyboard.WriteString("exit 5\n"))
	if got := <-status; got != 5 || next.Columns != 120 || next.Rows != 40 || raw() {
		t.Errorf("the status is %d, the terminal %d by %d, and raw is %t", got, next.Columns, next.Rows, raw())
	}
}
