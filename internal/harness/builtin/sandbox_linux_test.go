package builtin

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/sandbox"
)

func TestCommandsAndJobsRunInTheSandbox(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.spec.Sandbox = &sandbox.Policy{Kind: api.SandboxBubblewrap, Home: f.base, Checkouts: []sandbox.Checkout{{Top: f.Dir}}}
	gone := f.watchDescendants()

	assert.Equal(t, "mine\n", f.ok("shell", "command", "echo mine >a; cat a"))
	assert.NotContains(t, f.refused("shell", "command", "cat "+f.logPath()), "spinneyHistory")

	f.startLingeringJob()
	assert.False(t, gone())
	ctx, cancel := context.WithCancel(t.Context())
	_, err := f.try(ctx, harness.Message{Text: "Go."}, hangs("", cancel))
	require.NoError(t, err)
	assert.True(t, gone())
}

func TestACommandThatCannotBeConfinedIsNotRun(t *testing.T) {
	f := newFixture(t)
	f.spec.Sandbox = &sandbox.Policy{Kind: "unknown", Home: f.base, Checkouts: []sandbox.Checkout{{Top: f.Dir}}}
	assert.Contains(t, f.refused("shell", "command", "echo >a"), "could not be started")
	assert.False(t, f.Exists("a"))
}
