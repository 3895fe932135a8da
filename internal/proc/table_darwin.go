package proc

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

func processTable() ([]info, error) {
	processes, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	var table []info
	for i := range processes {
		if row, ok := describe(&processes[i]); ok {
			table = append(table, row)
		}
	}
	return table, err
}

// lookUp finds a living process.
func lookUp(pid int) (info, bool) {
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return info{}, false
	}
	return describe(process)
}

func describe(process *unix.KinfoProc) (info, bool) {
	const zombie = 5 // SZOMB in sys/proc.h
	start := process.Proc.P_starttime
	row := info{
		pid:     int(process.Proc.P_pid),
		parent:  int(process.Eproc.Ppid),
		started: fmt.Sprintf("%d.%06d", start.Sec, start.Usec),
	}
	row.session, _ = unix.Getsid(row.pid)
	return row, row.pid > 0 && process.Proc.P_stat != zombie
}

func arguments(pid int) []string {
	args, _ := startingStrings(pid)
	return args
}

func environment(pid int) []string {
	_, env := startingStrings(pid)
	return env
}

// startingStrings reads kern.procargs2: a count, the program's path, padding, the arguments, the environment.
func startingStrings(pid int) (args, env []string) {
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < 4 {
		return nil, nil
	}
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	all := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	count := min(int(binary.NativeEndian.Uint32(data)), len(all))
	return all[:count], all[count:]
}
