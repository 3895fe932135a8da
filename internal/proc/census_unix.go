//go:build unix

package proc

import "slices"

// Census notes a child's present descendants. The function that it returns reports whether any other is running by then.
func (p *Process) Census() (grown func() bool) {
	members := func() ([]info, error) { return p.family.afresh(p.cmd.Process.Pid).members() }
	before, _ := members()
	return func() bool {
		now, err := members()
		return err != nil || slices.ContainsFunc(now, func(row info) bool {
			return !slices.ContainsFunc(before, func(old info) bool { return old.pid == row.pid && old.started == row.started })
		})
	}
}
