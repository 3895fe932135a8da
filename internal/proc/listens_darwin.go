package proc

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// Listens reports whether a child and its descendants, and nothing else, listen on a TCP port. It connects to nothing.
func (c *Console) Listens(port int) bool {
	listeners, _ := exec.Command("/usr/sbin/lsof", "-nP", "-t", fmt.Sprint("-iTCP:", port), "-sTCP:LISTEN").Output() // it fails if there are none
	own := c.pids()
	return len(listeners) > 0 && !slices.ContainsFunc(strings.Fields(string(listeners)), func(listener string) bool {
		pid, _ := strconv.Atoi(listener)
		return !slices.Contains(own, pid)
	})
}
