//go:build unix

package cli

import "golang.org/x/sys/unix"

// hideTyping turns a terminal's echo off, and leaves its line editing and Ctrl-C as they are.
func hideTyping(terminal int) error {
	modes, err := unix.IoctlGetTermios(terminal, getTermios)
	if err != nil {
		return err
	}
	modes.Lflag &^= unix.ECHO
	return unix.IoctlSetTermios(terminal, setTermios, modes)
}
