//go:build unix

package proc

// pids lists a child and its present descendants.
func (c *Console) pids() (pids []int) {
	// A family of its own, since End may be using the child's.
	own := &family{markers: c.family.markers, known: map[int]string{}, session: c.child.Pid}
	if row, ok := lookUp(own.session); ok {
		own.known[row.pid] = row.started
	}
	members, _ := own.members()
	for _, member := range members {
		pids = append(pids, member.pid)
	}
	return pids
}
