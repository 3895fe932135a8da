//go:build unix

package proc

// Lingers reports whether a child that has exited left anything running. It must not be called during End.
func (p *Process) Lingers() bool {
	members, err := p.family.members()
	return err != nil || len(members) > 0
}
