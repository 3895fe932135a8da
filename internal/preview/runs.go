// Package preview starts a project's run scripts, and finds the page that each serves.
package preview

// Runs owns the scripts that are running.
type Runs struct{}

// Close ends them all.
func (*Runs) Close() {}
