package z3

import (
	"os/exec"
	"syscall"
)

// tether makes the kernel kill z3 if this process dies. z3 gets a process group
// of its own, so that a terminal's interrupt reaches it only through the context.
func tether(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
