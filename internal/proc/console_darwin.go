package proc

import "golang.org/x/sys/unix"

const getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA

// AwaitsLine reports whether the child is blocked in a read of its terminal. On macOS that is not known.
func (c *Console) AwaitsLine() bool { return false }
