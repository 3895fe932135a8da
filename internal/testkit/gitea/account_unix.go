//go:build unix

package gitea

import (
	"os"
	"os/exec"
	"syscall"
)

const nobody = 65534

// account is whom the server runs as. Gitea objects to root.
type account struct{ credential *syscall.Credential }

// accountFor stays root only where nobody else can run the program, as in a user namespace with one user.
func accountFor(dir, program string) account {
	if os.Getuid() != 0 {
		return account{}
	}
	other := account{&syscall.Credential{Uid: nobody, Gid: nobody}}
	trial := exec.Command("/bin/sh", "-c", `test -x "$0"`, program)
	if other.apply(trial); other.give(dir) == nil && trial.Run() == nil {
		return other
	}
	_ = os.Chown(dir, 0, 0)
	return account{}
}

func (a account) isRoot() bool { return a.credential == nil && os.Getuid() == 0 }

func (a account) give(path string) error {
	if a.credential == nil {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}

func (a account) apply(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: a.credential, Setpgid: true}
}

// end also ends the git commands that the server is running.
func end(server *os.Process) { _ = syscall.Kill(-server.Pid, syscall.SIGKILL) }
