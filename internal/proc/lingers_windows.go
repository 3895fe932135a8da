package proc

// Lingers reports whether a child that has exited left anything running. On Windows that is not known.
func (p *Process) Lingers() bool { return false }
