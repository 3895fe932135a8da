//go:build unix

package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	termGrace = 2 * time.Second
	killLimit = 10 * time.Second
)

// info is one row of the system's process table.
type info struct {
	pid, parent, session int
	started              string
}

// family is some children and all that descends from them.
type family struct {
	markers map[string]bool
	// known maps the PID of each member seen so far to its start time.
	known map[int]string
	// session is the one that a child of this daemon leads. It is 0 for leftovers,
	// because by then a stranger may have led a session with the same number.
	session int
}

// detached gives a child its own session, away from the daemon's terminal and its signals.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// adopt completes the record of a child that has just started, and returns its family.
func adopt(child *os.Process, entry *record) *family {
	if row, ok := lookUp(child.Pid); ok {
		entry.PID, entry.Started = row.pid, row.started
	}
	f := recall([]record{*entry})
	f.session = child.Pid
	return f
}

func recall(records []record) *family {
	f := &family{markers: map[string]bool{}, known: map[int]string{}}
	for _, entry := range records {
		f.markers[entry.Marker] = true
		if entry.PID > 0 {
			f.known[entry.PID] = entry.Started
		}
	}
	return f
}

// afresh is the family of a child that is running, for looking at while End may be using f.
func (f *family) afresh(child int) *family {
	own := &family{markers: f.markers, known: map[int]string{}, session: child}
	if row, ok := lookUp(child); ok {
		own.known[row.pid] = row.started
	}
	return own
}

// note remembers the present members, so that they are still found once orphaned.
func (f *family) note() { _, _ = f.members() }

// end asks the members to stop, then kills them, until none is left. It counts them.
func (f *family) end() (int, error) {
	signalled := map[int]bool{}
	begun := time.Now()
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		members, err := f.members()
		if err != nil || len(members) == 0 {
			return len(signalled), err
		}
		if time.Since(begun) > killLimit {
			return len(signalled), fmt.Errorf("process %d could not be ended", members[0].pid)
		}
		for _, member := range members {
			if time.Since(begun) > termGrace {
				member.signal(syscall.SIGKILL)
			} else if !signalled[member.pid] {
				member.signal(syscall.SIGTERM)
			}
			signalled[member.pid] = true
		}
		time.Sleep(pause) // only a parent can wait for a process
	}
}

func (row info) signal(signal syscall.Signal) {
	process, err := os.FindProcess(row.pid) // on Linux this pins the process, so the check below cannot go stale
	if err != nil {
		return
	}
	defer func() { _ = process.Release() }()
	if now, ok := lookUp(row.pid); ok && now.started == row.started {
		_ = process.Signal(signal)
	}
}

// members lists the living members, less any Spinney daemon among them and all below it.
func (f *family) members() ([]info, error) {
	table, err := processTable()
	if err != nil {
		return nil, fmt.Errorf("list processes: %w", err)
	}
	children := map[int][]info{}
	var traced, daemons, members []info
	for _, row := range table {
		children[row.parent] = append(children[row.parent], row)
		if row.pid == f.session && row.started != f.known[row.pid] {
			f.session = 0
		}
	}
	for _, row := range table {
		if f.known[row.pid] == row.started || (f.session != 0 && row.session == f.session) || f.marks(row.pid) {
			traced = append(traced, row)
		}
	}
	all := withDescendants(traced, children)
	for _, row := range all {
		if row.pid == os.Getpid() || isDaemon(arguments(row.pid)) {
			daemons = append(daemons, row)
		}
	}
	spared := withDescendants(daemons, children)
	for pid, row := range all {
		if _, ok := spared[pid]; !ok {
			f.known[pid] = row.started
			members = append(members, row)
		}
	}
	return members, nil
}

func (f *family) marks(pid int) bool {
	for _, variable := range environment(pid) {
		if marker, ok := strings.CutPrefix(variable, MarkerVariable+"="); ok && f.markers[marker] {
			return true
		}
	}
	return false
}

func withDescendants(queue []info, children map[int][]info) map[int]info {
	found := map[int]info{}
	for ; len(queue) > 0; queue = queue[1:] {
		if _, seen := found[queue[0].pid]; !seen {
			found[queue[0].pid] = queue[0]
			queue = append(queue, children[queue[0].pid]...)
		}
	}
	return found
}

// isDaemon recognises a daemon that an agent's tool started. It has agents of its own to look after.
func isDaemon(args []string) bool {
	return len(args) > 2 && strings.HasPrefix(filepath.Base(args[0]), "spinney") && args[1] == "daemon" && args[2] == "run"
}

func killGroup(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGKILL) }
