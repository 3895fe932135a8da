// Package transfer moves agents between hosts.
package transfer

import "context"

// Mover is UNWRITTEN.
type Mover struct{}

// Watch is UNWRITTEN.
func (*Mover) Watch(context.Context) {}
