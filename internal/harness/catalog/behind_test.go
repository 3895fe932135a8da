package catalog

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/internal/settings"
)

func TestOnlyTheKnownAdaptersResumeElsewhere(t *testing.T) {
	c := New(Options{Custom: func() map[string]settings.Harness {
		return map[string]settings.Harness{
			"claude": {Env: map[string]string{"CLAUDE_CONFIG_DIR": "/work"}},
			"codex":  {Command: []string{"opencode", "acp"}},
			"work":   {Command: []string{"/opt/bin/codex-acp"}},
			"latest": {Command: []string{"npx", "@agentclientprotocol/claude-agent-acp@latest"}},
		}
	}})
	defer c.Close()
	for name, resumes := range map[string]bool{"claude": true, "codex": false, "work": true, "latest": true, "demo": false} {
		assert.Equal(t, resumes, c.ResumesElsewhere(name), name)
	}
}
