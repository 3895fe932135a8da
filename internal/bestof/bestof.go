// Package bestof UNWRITTEN.
package bestof

import "context"

// Contests UNWRITTEN.
type Contests struct{}

// Watch takes up what the last daemon left, and works until ctx ends. It returns once all its goroutines have.
func (*Contests) Watch(context.Context) {}
