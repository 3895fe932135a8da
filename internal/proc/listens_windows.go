package proc

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

var isProcessInJob = windows.NewLazySystemDLL("kernel32.dll").NewProc("IsProcessInJob")

// Listens reports whether a child and its descendants, and nothing else, listen on a TCP port. It connects to nothing.
func (c *Console) Listens(port int) (listens bool) {
	const local, remote, owner = 1, 2, 4
	netstat := exec.Command("netstat", "-ano")
	netstat.SysProcAttr = detached()
	table, _ := netstat.Output()
	for line := range strings.Lines(string(table)) {
		fields := strings.Fields(line) // the state's name is translated, but only a listener has no remote port
		if len(fields) > owner && strings.HasSuffix(fields[local], fmt.Sprint(":", port)) && strings.HasSuffix(fields[remote], ":0") {
			if pid, err := strconv.ParseUint(fields[owner], 10, 32); err != nil || !c.family.holds(uint32(pid)) {
				return false
			}
			listens = true
		}
	}
	return listens
}

func (f *family) holds(pid uint32) bool {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return false
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var inside int32
	_, _, _ = isProcessInJob.Call(uintptr(process), uintptr(f.job), uintptr(unsafe.Pointer(&inside)))
	return f.job != 0 && inside != 0
}
