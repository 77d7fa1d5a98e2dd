package process

import (
	"io"
	"os/exec"
	"syscall"
	"time"
)

// grace is the time that a program has between SIGTERM and SIGKILL.
const grace = 3 * time.Second

// A group is a process group led by a guard, which kills it if its input ends with no word from
// us: that is, if the agent dies. While the guard is unreaped, the group's id cannot be reused.
type group struct {
	guard *exec.Cmd
	input io.WriteCloser
}

func newGroup() (*group, error) {
	guard := exec.Command("/bin/sh", "-c", `trap "" HUP INT TERM; read -r _ || kill -s KILL 0`)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &group{guard: guard, input: input}, guard.Start()
}

func (g *group) id() int { return g.guard.Process.Pid }

func (g *group) signal(signal syscall.Signal) error { return syscall.Kill(-g.id(), signal) }

// release dismisses the guard, which may be dead already, and leaves the others running.
func (g *group) release() {
	_, _ = io.WriteString(g.input, "\n")
	_ = g.guard.Wait()
}
