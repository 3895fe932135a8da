// Package spread runs the subagents of one tree on several hosts.
package spread

import "context"

// Spreader is UNWRITTEN.
type Spreader struct{}

// Watch is UNWRITTEN.
func (*Spreader) Watch(context.Context) {}
