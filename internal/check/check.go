// Package check UNWRITTEN.
package check

import "context"

// Runner UNWRITTEN.
type Runner struct{}

// Watch takes up what the last daemon left, and works until ctx ends. It returns once all its goroutines have.
func (*Runner) Watch(context.Context) {}
