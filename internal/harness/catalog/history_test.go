package catalog

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/settings"
)

func TestAHistoryGoesWhereItsHarnessLooksAndOverwritesNoOther(t *testing.T) {
	const session, record = "0123abcd-ef", `{"cwd":"/old","text":"hello"}` + "\n"
	f := newFixture(t)
	for name, files := range map[string]struct{ variable, from, to, holds string }{
		"claude": {"CLAUDE_CONFIG_DIR", "projects/-old/0123abcd-ef.jsonl", "projects/-new-My-app/0123abcd-ef.jsonl", record},
		"codex":  {"CODEX_HOME", "sessions/2026/1/2/rollout-9-0123abcd-ef.jsonl", "sessions/2026/1/2/rollout-9-0123abcd-ef.jsonl", record},
		"gemini": {"GEMINI_CLI_HOME", ".gemini/tmp/old/chats/session-9-0123abcd.jsonl", ".gemini/tmp/my-app-1/chats/session-9-0123abcd.jsonl", record},
		"qwen":   {"QWEN_HOME", "projects/-old/chats/0123abcd-ef.jsonl", "projects/-new-My-app/chats/0123abcd-ef.jsonl", strings.Replace(record, "/old", "/new/My app", 1)},
	} {
		on := func(machine string) {
			f.custom[name] = settings.Harness{Env: map[string]string{files.variable: f.path(machine + name)}}
		}
		f.write("here"+name+"/"+files.from, record)
		f.write("there"+name+"/.gemini/tmp/my-app/.project_root", "/another/my-app")
		on("here")
		history, content, err := f.OpenHistory(t.Context(), Conversation{Harness: name, Session: session, Dir: "/old"})
		require.NoError(t, err, name)

		on("there")
		there := Conversation{Harness: name, Session: session, Dir: "/new/My app"}
		require.NoError(t, f.PutHistory(t.Context(), there, history, content, false), name)
		require.NoError(t, content.Close())
		put := func(of Conversation, h History, replace bool) error {
			return f.PutHistory(t.Context(), of, h, strings.NewReader("another"), replace)
		}
		assert.ErrorIs(t, put(there, history, false), ErrHistoryExists, name)
		assert.Error(t, put(Conversation{Harness: name, Session: "*", Dir: "/new"}, history, true), name)
		for _, elsewhere := range []string{"../settings.json", "../" + strings.SplitN(history.Name, "/", 2)[1]} {
			history.Name = elsewhere
			assert.Error(t, put(there, history, true), name)
		}
		written, err := os.ReadFile(f.path("there" + name + "/" + files.to))
		require.NoError(t, err, name)
		assert.Equal(t, files.holds, string(written), name)
	}
	f.custom["mine"] = settings.Harness{Command: []string{"my-agent"}}
	assert.False(t, f.MovesHistory("mine"))
}
