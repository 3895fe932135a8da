//go:build unix

package hooked_test

import (
	"context"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/hooked"
	"github.com/spinney-app/spinney/internal/hook"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

// lenient approves whatever reaches it, as an agent in auto does.
type lenient struct{ harness.Sink }

func (lenient) Update(harness.Update) {}

func (lenient) Approve(context.Context, harness.ToolCall) harness.Verdict {
	return harness.Verdict{Decision: api.DecisionApproved}
}

func TestHooksJudgeARequestBetweenTurns(t *testing.T) {
	for command, want := range map[string]api.Decision{
		"true": api.DecisionApproved, "exit 2": api.DecisionDenied, `echo '{"continue": false}'`: api.DecisionDenied,
	} {
		dirs := []string{t.TempDir()}
		hooks := hook.New(hook.Options{
			Hooks: []repoconfig.Hook{{Event: "PreToolUse", Claude: true, Command: command}}, Dirs: dirs,
			Env: []string{"PATH=" + os.Getenv("PATH")}, Tracker: proc.NewTracker(t.TempDir()), Notify: func(api.Level, string) {},
		})
		var sink harness.Sink
		_, err := hooked.Start(harness.Spec{Dirs: dirs, Hooks: hooks, Sink: lenient{}}, func(spec harness.Spec) (harness.Session, error) {
			sink = spec.Sink
			return struct{ harness.Session }{}, nil
		})
		require.NoError(t, err)
		call := harness.ToolCall{ID: "c1", Tool: api.Tool{Kind: api.ToolExecute, Command: "git push"}}
		assert.Equal(t, want, sink.Approve(t.Context(), call).Decision, command)
		hooks.Close(api.StatusDone)
	}
}
