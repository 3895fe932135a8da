//go:build unix

package ssh

import (
	"os/exec"
	"syscall"
)

// detach keeps ssh from prompting on the daemon's terminal, and makes its end that of its proxies and its askpass too.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
