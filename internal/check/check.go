// Package check runs a project's checks, and ties each result to the files that it ran on.
package check

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

// Runner runs checks.
type Runner struct{}

var errUnwritten = api.Errorf(api.CodeInternal, "UNWRITTEN")

// Watch takes up what the last daemon left, and works until ctx ends.
func (*Runner) Watch(context.Context) {}

// Ensure returns a result of each check for an agent's present files.
func (*Runner) Ensure(context.Context, string) ([]api.Check, error) { return nil, errUnwritten }

// RunIn runs an agent's approved checks in other folders.
func (*Runner) RunIn(context.Context, api.Agent, []api.Checkout, func([]api.Check)) ([]api.Check, error) {
	return nil, errUnwritten
}

// Configured reports whether an agent has checks.
func (*Runner) Configured(context.Context, api.Agent) (bool, error) { return false, errUnwritten }

// Failures lays out the failed checks for a prompt.
func (*Runner) Failures(string, []api.Check) string { return "" }
