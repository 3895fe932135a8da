//go:build unix

package hook_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/hook"
)

func TestSubagentHooksInBothFormats(t *testing.T) {
	f := with(t, map[string][]object{
		"subagentStart": {{"command": "exit 2", "matcher": "^risky$"}},
		"SubagentStart": {{"command": `echo '{"hookSpecificOutput": {"additionalContext": "Mind the gap."}}'`}, {"command": "exit 2"}},
		"SubagentStop":  {{"command": `echo '{"decision": "block", "reason": "Run the tests."}'`, "matcher": "general-purpose"}},
	})
	assert.Equal(t, hook.Verdict{Context: "Mind the gap."}, f.BeforeSubagent(t.Context(), hook.Subagent{}), "Claude Code's cannot block a start")
	assert.Equal(t, api.EffectDeny, f.BeforeSubagent(t.Context(), hook.Subagent{Definition: "risky"}).Effect)

	done := hook.SubagentEnd{Status: api.StatusDone}
	assert.Equal(t, "Run the tests.", f.AfterSubagent(t.Context(), hook.Subagent{}, done))
	assert.Empty(t, f.AfterSubagent(t.Context(), hook.Subagent{Definition: "other"}, done))
	assert.Empty(t, f.AfterSubagent(t.Context(), hook.Subagent{}, hook.SubagentEnd{Status: api.StatusStopped}))
	assert.Empty(t, f.AfterSubagent(t.Context(), hook.Subagent{}, hook.SubagentEnd{Status: api.StatusDone, Loops: 8}))
}
