package git

import (
	"os/exec"
	"strconv"
	"syscall"
)

// prepareCancel hides git's console and has cancelling end its whole process tree.
func prepareCancel(cmd *exec.Cmd) (finish func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{HideWindow: true}
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
	return func() {}
}
