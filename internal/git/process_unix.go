//go:build unix

package git

import (
	"os/exec"
	"os/signal"
	"syscall"
)

// prepareCancel gives git a session of its own, so nothing can prompt on a terminal. SIGINT comes first, as from Ctrl+C: git
// removes its lock files on it, and hook runners put back the changes that they set aside. The result ends whatever ignored that.
func prepareCancel(cmd *exec.Cmd) (finish func()) {
	first := syscall.SIGINT
	if signal.Ignored(first) { // git would inherit that
		first = syscall.SIGTERM
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, first) }
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
