package agent

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spinney-app/spinney/backend/api"
)

// HarnessCommands returns the commands that a harness, or the default one, last offered in a workspace.
// A harness lists them only while it runs, so there are none before its first turn there.
func (m *Manager) HarnessCommands(workspace, harness string) (offered []api.Command) {
	harness = cmp.Or(harness, m.lastGoodSettings().DefaultHarness)
	if m.opts.Harnesses.Preset(harness) == api.HarnessBuiltin {
		return []api.Command{{Name: "compact", Description: "Summarise the conversation to make room", Hint: "what to keep"}}
	}
	if doc, err := os.ReadFile(m.commandsFile(workspace, harness)); err != nil || json.Unmarshal(doc, &offered) != nil {
		return nil
	}
	return offered
}

// rememberCommands keeps the list out of the agent, which every event carries whole.
func (r *runner) rememberCommands(offered []api.Command) {
	if err := writeCommands(r.m.commandsFile(r.agent.Workspace, r.agent.Harness), r.id, offered); err != nil {
		slog.Warn("cannot save a harness's commands", "agent", r.id, "error", err)
	}
}

func (m *Manager) commandsFile(workspace, harness string) string {
	return filepath.Join(m.opts.Home, "harness-commands", fingerprint([]string{workspace, harness})+".json")
}

func writeCommands(path, agentID string, offered []api.Command) error {
	doc, err := json.Marshal(offered)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := path + "." + agentID // another agent may be writing the same list
	if err := os.WriteFile(draft, doc, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
