package proc

import (
	"os"
	"strconv"
	"strings"
	"sync"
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

// lookUp finds a living process.
func lookUp(pid int) (info, bool) {
	const state, parent, session, threads, started = 0, 1, 3, 17, 19 // proc_pid_stat(5), after the name
	stat := readProc(pid, "stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= started || fields[state] == "X" || (fields[state] == "Z" && fields[threads] == "1") {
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
func readProc(pid int, name string) string {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name)
	return string(data)
}
