// Package landing UNWRITTEN.
package landing

import "context"

// Queue UNWRITTEN.
type Queue struct{}

// Watch takes up what the last daemon left, and works until ctx ends. It returns once all its goroutines have.
func (*Queue) Watch(context.Context) {}
