package permit

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

func TestPermissionsWithoutRules(t *testing.T) {
	top := t.TempDir()
	at := func(path string) string { return filepath.Join(top, path) }
	for _, dir := range []string{"app/.git", "app/src", "app/nested/.git", "app-other", "lib", "shown", "elsewhere/deep"} {
		require.NoError(t, os.MkdirAll(at(dir), 0o700))
	}
	for link, target := range map[string]string{
		"app/out": "elsewhere/deep", "app/alias": "app/src", "app/meta": "app/.git",
		"app/dangling": "elsewhere/new", "elsewhere/in": "app/src", "linked": "app", "shown/out": "elsewhere",
	} {
		require.NoError(t, os.Symlink(at(target), at(link)))
	}
	dirs := []string{at("linked"), at("lib")}
	call := func(kind api.ToolKind, paths ...string) api.Tool { return api.Tool{Kind: kind, Paths: paths} }

	// One letter a mode, in the order read-only, ask, edits, auto: approved, denied or open.
	for name, c := range map[string]struct {
		call api.Tool
		want string
	}{
		"think":                  {call(api.ToolThink), "aaaa"},
		"read inside":            {call(api.ToolRead, "src/a.go"), "aaaa"},
		"search the checkout":    {call(api.ToolSearch, "."), "aaaa"},
		"read outside":           {call(api.ToolRead, at("elsewhere/a")), "aooa"},
		"read of nothing named":  {call(api.ToolRead), "aooa"},
		"read by a command":      {api.Tool{Kind: api.ToolRead, Paths: []string{"a"}, Command: "cat a"}, "dooa"},
		"think by a command":     {api.Tool{Kind: api.ToolThink, Command: "make"}, "dooa"},
		"fetch":                  {call(api.ToolFetch), "oooa"},
		"command":                {call(api.ToolExecute), "dooa"},
		"unknown tool":           {call(api.ToolOther, "a"), "dooa"},
		"edit a new folder":      {call(api.ToolEdit, "new/deep/a.go"), "doaa"},
		"edit by real path":      {call(api.ToolEdit, at("app/a.go")), "doaa"},
		"edit the second root":   {call(api.ToolEdit, "../lib/a.go"), "doaa"},
		"edit by an inner link":  {call(api.ToolEdit, "alias/a.go"), "doaa"},
		"read an artifact":       {call(api.ToolRead, at("shown/a.png")), "aaaa"},
		"write an artifact":      {call(api.ToolEdit, at("shown/new/a.md")), "doaa"},
		"leave the artifacts":    {call(api.ToolEdit, at("shown/out/a")), "dooa"},
		"edit .gitignore":        {call(api.ToolEdit, ".gitignore"), "doaa"},
		"delete":                 {call(api.ToolDelete, "src"), "doaa"},
		"move":                   {call(api.ToolMove, "a", "b"), "doaa"},
		"move out":               {call(api.ToolMove, "a", "../b"), "dooa"},
		"move with one end":      {call(api.ToolMove, "a"), "dooa"},
		"edit of nothing named":  {call(api.ToolEdit), "dooa"},
		"edit a similar name":    {call(api.ToolEdit, at("app-other/a")), "dooa"},
		"edit by an outer link":  {call(api.ToolEdit, "out/a"), "dooa"},
		"edit above a link":      {call(api.ToolEdit, "out/../a"), "dooa"},
		"edit a dangling link":   {call(api.ToolEdit, "dangling"), "dooa"},
		"delete a link outside":  {call(api.ToolDelete, at("elsewhere/in")), "dooa"},
		"edit under ~":           {call(api.ToolEdit, "~/.profile"), "dooa"},
		"edit .git":              {call(api.ToolEdit, ".GIT/hooks/pre-commit"), "dooa"},
		"edit .git by a link":    {call(api.ToolEdit, "meta/config"), "dooa"},
		"delete the checkout":    {call(api.ToolDelete, "."), "dooa"},
		"delete a repository":    {call(api.ToolDelete, "nested"), "dooa"},
		"delete .github":         {call(api.ToolDelete, ".github"), "dooa"},
		"move to .vscode":        {call(api.ToolMove, "src", ".VSCode/"), "dooa"},
		"delete workflows":       {call(api.ToolDelete, ".github/workflows"), "doaa"},
		"edit harness settings":  {call(api.ToolEdit, ".claude/settings.json"), "dooa"},
		"edit that hides a path": {api.Tool{Kind: api.ToolEdit, Paths: []string{"a"}, Edits: []api.Edit{{Path: "../b"}}}, "dooa"},
	} {
		got := ""
		for _, mode := range []api.Permissions{api.PermissionsReadOnly, api.PermissionsAsk, api.PermissionsEdits, api.PermissionsAuto} {
			approval := Judge{Permissions: mode, Dirs: dirs, Artifacts: at("shown")}.Decide(harness.ToolCall{Tool: c.call})
			decision, reason := approval.Decision, approval.Reason
			got += string(decision[:1])
			assert.Equal(t, decision == api.DecisionApproved, reason == "", "%s in %s: %q", name, mode, reason)
		}
		assert.Equal(t, c.want, got, name)
	}
}
