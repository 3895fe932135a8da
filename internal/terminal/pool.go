// Package terminal runs programs in pseudo-terminals that outlive their viewers.
package terminal

// Pool owns every terminal.
type Pool struct{}

// Close ends them all.
func (*Pool) Close() {}
