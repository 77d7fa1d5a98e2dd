package offsite

import "syscall"

// childAttributes lets no child outlive this process, whose death would look like the end of its input.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
