// Package cloud puts idle pods to sleep, and removes those that no agent needs.
package cloud

import "context"

// Tender is UNWRITTEN.
type Tender struct{}

// Watch is UNWRITTEN.
func (*Tender) Watch(context.Context) {}
