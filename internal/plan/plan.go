// Package plan UNWRITTEN.
package plan

import "context"

// Scheduler UNWRITTEN.
type Scheduler struct{}

// Watch takes up what the last daemon left, and works until ctx ends. It returns once all its goroutines have.
func (*Scheduler) Watch(context.Context) {}
