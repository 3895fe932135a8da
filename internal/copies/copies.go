// Package copies keeps a worktree on this machine in step with each agent on another host.
package copies

import "context"

// Keeper is UNWRITTEN.
type Keeper struct{}

// Watch is UNWRITTEN.
func (*Keeper) Watch(context.Context) {}
