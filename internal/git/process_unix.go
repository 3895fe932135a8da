//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// prepareCancel gives git a session of its own, so nothing can prompt on a terminal. SIGTERM comes
// first because git removes its lock files on it. The result ends whatever ignored that.
func prepareCancel(cmd *exec.Cmd) (finish func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
