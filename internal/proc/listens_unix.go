//go:build unix

package proc

// pids lists a child and its present descendants.
func (c *Console) pids() (pids []int) {
	members, _ := c.family.afresh(c.child.Pid).members()
	for _, member := range members {
		pids = append(pids, member.pid)
	}
	return pids
}
