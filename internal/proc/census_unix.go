//go:build unix

package proc

import "slices"

// Census notes a child's present descendants. The function that it returns reports whether any other is running by then.
func (p *Process) Census() (grown func() bool) {
	members := func() ([]info, error) {
		// A family of its own, since End may be using the child's.
		own := &family{markers: p.family.markers, known: map[int]string{}, session: p.cmd.Process.Pid}
		if row, ok := lookUp(own.session); ok {
			own.known[row.pid] = row.started
		}
		return own.members()
	}
	before, _ := members()
	return func() bool {
		now, err := members()
		return err != nil || slices.ContainsFunc(now, func(row info) bool {
			return !slices.ContainsFunc(before, func(old info) bool { return old.pid == row.pid && old.started == row.started })
		})
	}
}
