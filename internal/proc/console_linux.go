package proc

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const getTermios, setTermios = unix.TCGETS, unix.TCSETS

// AwaitsLine reports whether the child or a descendant is blocked in a read of its terminal.
func (c *Console) AwaitsLine() bool {
	table, _ := processTable()
	return slices.ContainsFunc(table, func(row info) bool {
		if row.session != c.child.Pid {
			return false
		}
		call := strings.Fields(readProc(row.pid, "syscall")) // its number, then its arguments
		if len(call) < 2 || call[0] != strconv.Itoa(unix.SYS_READ) {
			return false
		}
		fd, _ := strconv.ParseInt(call[1], 0, 64)
		file, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", row.pid, fd))
		return file == c.name || file == "/dev/tty"
	})
}
