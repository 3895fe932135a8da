//go:build unix

package proc

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// device is the daemon's side of a pseudo-terminal.
type device struct {
	master *os.File
	// name is the path of the child's side.
	name  string
	child *os.Process
}

func startInDevice(command Command, columns, rows int) (*device, error) {
	blocking, tty, err := pty.Open()
	if err != nil {
		return nil, err
	}
	defer closeAll(blocking, tty)
	// The library's file blocks, so closing it would not end a read or a write.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	err = unix.SetNonblock(fd, true)
	d := &device{master: os.NewFile(uintptr(fd), "terminal"), name: tty.Name()}

	catchIgnoredSignals()
	cmd := exec.Command(command.Args[0], command.Args[1:]...)
	cmd.Dir, cmd.Env = command.Dir, command.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err = errors.Join(err, d.Resize(columns, rows), d.control(useUTF8)); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		closeAll(d.master)
		return nil, err
	}
	d.child = cmd.Process
	return d, nil
}

// catchIgnoredSignals lets a child hear Ctrl+C and a hang-up when we were started deaf to them, as by nohup.
// A child inherits an ignored signal, and not one that is caught and dropped.
func catchIgnoredSignals() {
	for _, each := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(each) {
			signal.Notify(make(chan os.Signal, 1), each)
		}
	}
}

// useUTF8 makes Backspace take back a whole character.
func useUTF8(fd int) error {
	modes, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return err
	}
	modes.Iflag |= unix.IUTF8
	return unix.IoctlSetTermios(fd, setTermios, modes)
}

func (d *device) control(use func(fd int) error) error {
	raw, err := d.master.SyscallConn()
	if err != nil {
		return err
	}
	var failure error
	err = raw.Control(func(fd uintptr) { failure = use(int(fd)) })
	return errors.Join(err, failure)
}

func (d *device) Read(into []byte) (int, error)  { return d.master.Read(into) }
func (d *device) Write(data []byte) (int, error) { return d.master.Write(data) }

// Close ends any Read or Write.
func (d *device) Close() error { return d.master.Close() }

// Resize tells the program of a new size.
func (d *device) Resize(columns, rows int) error {
	return d.control(func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(columns), Row: uint16(rows)})
	})
}

// ReadsKeys reports whether the program takes each key as it comes, as an interactive one does.
func (d *device) ReadsKeys() (raw bool) {
	_ = d.control(func(fd int) error {
		modes, err := unix.IoctlGetTermios(fd, getTermios)
		raw = err == nil && modes.Lflag&unix.ICANON == 0
		return err
	})
	return raw
}

// Job names a program that the child, being a shell, has started and that still runs. It is empty if there is none.
func (d *device) Job() string {
	var group int
	err := d.control(func(fd int) (err error) {
		group, err = unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		return err
	})
	if err != nil || group <= 0 || group == d.child.Pid {
		return ""
	}
	if args := arguments(group); len(args) > 0 && args[0] != "" {
		name, _, _ := strings.Cut(filepath.Base(args[0]), " ")
		return strings.ToValidUTF8(name, "")
	}
	return "a program" // the first of a pipeline has ended
}

func (d *device) hangUp(f *family) {
	members, _ := f.members()
	for _, member := range members {
		member.signal(syscall.SIGHUP)
		member.signal(syscall.SIGCONT)
	}
}

func exitOf(state *os.ProcessState) Exit {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return Exit{Code: 128 + int(status.Signal()), Signal: unix.SignalName(status.Signal())}
	}
	return Exit{Code: state.ExitCode()}
}
