// Package gather UNWRITTEN.
package gather

// Gatherer UNWRITTEN.
type Gatherer struct{}
