// Package mirror follows the daemons of other hosts, and keeps a record of their agents here.
package mirror

import "context"

// Mirror is UNWRITTEN.
type Mirror struct{}

// Watch is UNWRITTEN.
func (*Mirror) Watch(context.Context) {}
