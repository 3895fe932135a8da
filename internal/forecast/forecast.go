// Package forecast UNWRITTEN.
package forecast

import "context"

// Forecaster UNWRITTEN.
type Forecaster struct{}

// Watch takes up what the last daemon left, and works until ctx ends. It returns once all its goroutines have.
func (*Forecaster) Watch(context.Context) {}
