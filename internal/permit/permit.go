// Package permit judges an agent's tool calls.
package permit

import (
	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

// ReadOnly judges a call that may change nothing, when there is nobody to ask.
func ReadOnly(call api.Tool, dirs []string, _ []repoconfig.Permission) harness.Verdict {
	decision, reason := harness.Judge(api.PermissionsReadOnly, call, dirs)
	if decision != api.DecisionApproved {
		return harness.Verdict{Decision: api.DecisionDenied, Reason: reason}
	}
	return harness.Verdict{Decision: decision}
}
