package terminal

// Listens reports whether a TCP port belongs to the program, or to something that it started.
func (p *Program) Listens(port int) bool { return p.console.Listens(port) }
