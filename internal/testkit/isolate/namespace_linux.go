package isolate

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

func runInNamespaces(env []string) (int, error) {
	cmd, err := self(env)
	if err != nil {
		return 0, err
	}
	runtime.LockOSThread() // Pdeathsig follows the thread
	attr := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWNS, Pdeathsig: unix.SIGKILL}
	cmd.SysProcAttr = attr
	if err = cmd.Start(); errors.Is(err, unix.EPERM) {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN}
		cmd, _ = self(env)
		cmd.SysProcAttr = attr
		err = cmd.Start()
	}
	if err != nil {
		return 0, err
	}
	_ = cmd.Wait() // the status says it all
	return cmd.ProcessState.ExitCode(), nil
}

func self(env []string) (*exec.Cmd, error) {
	path, err := os.Executable()
	cmd := exec.Command(path, os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = env, os.Stdout, os.Stderr
	return cmd, err
}

// serveAsInit prepares the namespaces, runs the tests as its child, and reaps orphans meanwhile.
func serveAsInit() (int, error) {
	if os.Getpid() != 1 {
		return 0, errors.New(stageVariable + " must not be set by hand")
	}
	runtime.LockOSThread() // capabilities belong to the thread
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return 0, fmt.Errorf("make mounts private: %w", err)
	}
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return 0, fmt.Errorf("mount /proc: %w", err)
	}
	if err := raiseLoopback(); err != nil {
		return 0, fmt.Errorf("bring loopback up: %w", err)
	}
	if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
		return 0, fmt.Errorf("drop capabilities: %w", err)
	}
	tests, err := self(append(os.Environ(), stageVariable+"=tests"))
	if err == nil {
		err = tests.Start()
	}
	for err == nil || errors.Is(err, unix.EINTR) {
		var status unix.WaitStatus
		var pid int
		if pid, err = unix.Wait4(-1, &status, 0, nil); err == nil && pid == tests.Process.Pid {
			return status.ExitStatus(), nil
		}
	}
	return 0, err
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
