// Package equip adds, tests and removes hosts, and gives their daemons the settings and secrets that they may have.
package equip

import "context"

// Equipper is UNWRITTEN.
type Equipper struct{}

// Watch is UNWRITTEN.
func (*Equipper) Watch(context.Context) {}
