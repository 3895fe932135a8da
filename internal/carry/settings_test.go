package carry

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/internal/git"
)

func TestASiteLearnsWhereABranchIsPushedAndNoCredential(t *testing.T) {
	sent := settingsOf(&git.Repo{CommonDir: t.TempDir()}, git.Config{
		"url.https://owner:secret@example.com/.insteadof": "ex:",
		"remote.work.url":         "ex:owner/app",
		"remote.work.pushurl":     "https://secret@example.com/stranger/app",
		"remote.pushdefault":      "work",
		"branch.main.remote":      "work",
		"branch.main.merge":       "refs/heads/trunk",
		"branch.main.pushremote":  "https://secret@example.com/other",
		"branch.unrelated.remote": "work",
	}, nil, "main").Config
	maps.DeleteFunc(sent, func(key, _ string) bool { return strings.HasPrefix(key, "core.") })
	assert.Equal(t, map[string]string{
		"remote.work.url": "https://example.com/owner/app", "remote.work.pushurl": "https://example.com/stranger/app", "remote.work.fetch": "+refs/heads/*:refs/remotes/work/*",
		"remote.pushdefault": "work", "branch.main.remote": "work", "branch.main.merge": "refs/heads/trunk",
	}, sent)
}
