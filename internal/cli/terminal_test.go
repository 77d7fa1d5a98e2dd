package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestOnATerminal(t *testing.T) {
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("needs tmux, which make test installs")
	}
	runScripts(t, "testdata/terminal")
}

// terminal drives a real terminal:
//
//	terminal open COLUMNS ROWS COMMAND   runs a shell command, after which "[exit N]" is printed
//	terminal press KEYS...               types keys, named as tmux names them
//	terminal await REGEXP                waits until the screen matches
//	terminal read [-e]                   puts all that was shown in stdout, with its styles if -e
func terminal(ts *testscript.TestScript, _ bool, args []string) {
	switch args[0] {
	case "open":
		openTerminal(ts, args[1], args[2], args[3])
	case "press":
		tmux(ts, append([]string{"send-keys"}, args[1:]...)...)
	case "await":
		await(ts, regexp.MustCompile("(?m)"+args[1]))
	case "read":
		tmux(ts, append([]string{"capture-pane", "-p", "-S", "-"}, args[1:]...)...)
	default:
		ts.Fatalf("cannot %s a terminal", args[0])
	}
}

func openTerminal(ts *testscript.TestScript, columns, rows, command string) {
	folder, err := os.MkdirTemp("", "tmux") // the script's own folder may be too long for a socket
	ts.Check(err)
	socket := filepath.Join(folder, "socket")
	ts.Setenv("TMUX_SOCKET", socket)
	ts.Setenv("LANG", "C.UTF-8")
	ts.Defer(func() {
		ts.Check(exec.Command("tmux", "-S", socket, "kill-server").Run())
		ts.Check(os.RemoveAll(folder))
	})
	tmux(ts, "-f", os.DevNull, "new-session", "-d", "-x", columns, "-y", rows,
		"sh", "-c", "trap : INT; "+command+`; echo "[exit $?]"; sleep 600`)
}

func await(ts *testscript.TestScript, pattern *regexp.Regexp) {
	var screen []byte
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
		var err error
		screen, err = exec.Command("tmux", "-u", "-S", ts.Getenv("TMUX_SOCKET"), "capture-pane", "-p").Output()
		ts.Check(err)
		if pattern.Match(screen) {
			return
		}
	}
	ts.Fatalf("the screen never matched %s:\n%s", pattern, screen)
}

func tmux(ts *testscript.TestScript, args ...string) {
	ts.Check(ts.Exec("tmux", append([]string{"-u", "-S", ts.Getenv("TMUX_SOCKET")}, args...)...))
}
