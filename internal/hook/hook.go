// Package hook runs the command hooks that a user has approved, in Cursor's format and Claude Code's.
package hook

import "github.com/spinney-app/spinney/backend/api"

// Runner runs one agent's hooks. A nil Runner has none.
type Runner struct{}

// Verdict is what hooks made of something that is about to happen.
type Verdict struct {
	// Effect is empty when no hook had a view.
	Effect api.Effect
	// Reason names the hook, and gives its message.
	Reason string
}
