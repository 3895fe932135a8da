package proc

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// bootID qualifies start times, which count from boot and so repeat after one.
var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
})

func processTable() ([]info, error) {
	entries, err := os.ReadDir("/proc")
	var table []info
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if row, ok := lookUp(pid); ok {
				table = append(table, row)
			}
		}
	}
	return table, err
}

// lookUp finds a living process. The kernel's own threads, which are often most of the table, do not count.
func lookUp(pid int) (info, bool) {
	const state, parent, session, flags, threads, started = 0, 1, 3, 6, 17, 19 // proc_pid_stat(5), after the name
	const kernelThread = 0x200000                                              // PF_KTHREAD
	stat := readProc(pid, "stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= started || fields[state] == "X" || (fields[state] == "Z" && fields[threads] == "1") {
		return info{}, false
	}
	if bits, _ := strconv.ParseUint(fields[flags], 10, 32); bits&kernelThread != 0 {
		return info{}, false
	}
	row := info{pid: pid, started: bootID() + "/" + fields[started]}
	row.parent, _ = strconv.Atoi(fields[parent])
	row.session, _ = strconv.Atoi(fields[session])
	return row, true
}

func arguments(pid int) []string   { return strings.Split(readProc(pid, "cmdline"), "\x00") }
func environment(pid int) []string { return strings.Split(readProc(pid, "environ"), "\x00") }

// readProc returns nothing for a process that is gone or is another user's.
// Every turn reads the whole table, and os.ReadFile would more than double the system calls.
func readProc(pid int, name string) string {
	fd, err := syscall.Open("/proc/"+strconv.Itoa(pid)+"/"+name, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if errors.Is(err, syscall.EINTR) {
		return readProc(pid, name)
	} else if err != nil {
		return ""
	}
	defer func() { _ = syscall.Close(fd) }()
	var data []byte
	for {
		data = slices.Grow(data, 512)
		n, err := syscall.Read(fd, data[len(data):cap(data)])
		if n > 0 {
			data = data[:len(data)+n]
		} else if !errors.Is(err, syscall.EINTR) {
			return string(data)
		}
	}
}
