// Package notify tells the user of agents that finish, fail or need them.
package notify

import "context"

// Notifier follows the event log.
type Notifier struct{}

// Watch runs until ctx ends.
func (*Notifier) Watch(context.Context) {}
