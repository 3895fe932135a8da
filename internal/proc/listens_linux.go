package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Listens reports whether a child and its descendants, and nothing else, listen on a TCP port. It connects to nothing.
func (c *Console) Listens(port int) bool {
	const local, state, inode, listening = 1, 3, 9, "0A" // proc_net_tcp(5)
	var sockets []string
	for line := range strings.Lines(readProc(os.Getpid(), "net/tcp") + readProc(os.Getpid(), "net/tcp6")) {
		fields := strings.Fields(line)
		if len(fields) > inode && fields[state] == listening && strings.HasSuffix(fields[local], fmt.Sprintf(":%04X", port)) {
			sockets = append(sockets, "socket:["+fields[inode]+"]")
		}
	}
	if len(sockets) == 0 {
		return false
	}
	for _, pid := range c.pids() {
		descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		for _, descriptor := range descriptors {
			target, _ := os.Readlink(descriptor)
			sockets = slices.DeleteFunc(sockets, func(socket string) bool { return socket == target })
		}
	}
	return len(sockets) == 0
}
