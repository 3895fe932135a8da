// Package subagent UNWRITTEN.
package subagent

import "context"

// Service UNWRITTEN.
type Service struct{}

// Watch takes up what the last daemon left, and works until ctx ends. It returns once all its goroutines have.
func (*Service) Watch(context.Context) {}
