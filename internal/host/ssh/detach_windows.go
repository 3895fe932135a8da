package ssh

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detach keeps ssh from prompting on the daemon's console, or showing one.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
