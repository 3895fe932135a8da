package permit

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/hook"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

func onFiles(kind api.ToolKind, paths ...string) api.Tool { return api.Tool{Kind: kind, Paths: paths} }

func fetch(url string) api.Tool {
	return api.Tool{Kind: api.ToolFetch, Input: `{"url": "` + url + `"}`}
}

func TestRulesForFilesHostsAndTools(t *testing.T) {
	mcp := api.Tool{Kind: api.ToolOther, MCP: "docs:search"}
	// One letter a mode, in the order read-only, ask, edits, auto: approved, denied or open.
	for _, c := range []struct {
		rules string
		call  api.Tool
		want  string
	}{
		{"deny Read(.env)", onFiles(api.ToolRead, "src/.ENV"), "dddd"},
		{"deny Read(.env)", onFiles(api.ToolRead, "alias"), "dddd"},
		{"deny Read(.env)", onFiles(api.ToolMove, ".env", "x"), "dddd"},
		{"deny Read(.env)", onFiles(api.ToolRead), "oooo"},
		{"deny Read(./.env)", onFiles(api.ToolRead, "src/.env"), "aaaa"},
		{"deny Read(keys/)", onFiles(api.ToolSearch, "keys/id"), "dddd"},
		{"deny Read(keys/**)", onFiles(api.ToolSearch, "."), "aaaa"},
		{"deny Read(out/**)", onFiles(api.ToolRead, "../elsewhere/a"), "dddd"},
		{"deny Read([)", onFiles(api.ToolRead, "a"), "oooo"},
		{"deny Read", onFiles(api.ToolRead), "dddd"},
		{"ask Read(*.go), allow Read", onFiles(api.ToolRead, "src/a.go"), "oooo"},
		{"allow Read(TOP/elsewhere)", onFiles(api.ToolRead, "../elsewhere/a"), "aaaa"},
		{"allow Read(out/**)", onFiles(api.ToolRead, "out/a"), "aooa"},
		{"allow Write(src/**)", onFiles(api.ToolEdit, "src/new/a.go"), "daaa"},
		{"allow Write(src/**)", onFiles(api.ToolEdit, "src/../a.go"), "doaa"},
		{"allow Write(*.go)", onFiles(api.ToolEdit, "src/a.go"), "doaa"},
		{"allow Write(out/**)", onFiles(api.ToolEdit, "out/a"), "dooa"},
		{"allow Write(TOP/elsewhere/**)", onFiles(api.ToolEdit, "../elsewhere/a"), "daaa"},
		{"allow Write(TOP/elsewhere/**)", onFiles(api.ToolEdit, "../elsewhere/.git/config"), "dooa"},
		{"allow Write", onFiles(api.ToolEdit, "../elsewhere/a"), "dooa"},
		{"allow Write(**)", onFiles(api.ToolEdit, ".git/config"), "dooa"},
		{"allow Write(**)", onFiles(api.ToolEdit, ".gemini/settings.json"), "dooa"},
		{"allow Write(**)", onFiles(api.ToolEdit, "src/opencode.json"), "dooa"},
		{"allow Write(**)", onFiles(api.ToolEdit, ".github/hooks/a.json"), "dooa"},
		{"deny Write(keys/id), allow Write", onFiles(api.ToolDelete, "keys"), "dddd"},
		{"allow WebFetch(*.example.org)", fetch("https://Docs.Example.org./a"), "aaaa"},
		{"allow WebFetch(*.example.org)", fetch("https://example.com/a.example.org"), "oooa"},
		{"allow WebFetch(example.org)", fetch("https://example.org@example.com"), "oooa"},
		{"deny WebFetch(example.org)", fetch("https://example.org:8443"), "dddd"},
		{"deny WebFetch(example.org)", api.Tool{Kind: api.ToolFetch}, "oooo"},
		{"allow Mcp(Docs:*)", mcp, "daaa"},
		{"allow Mcp(docs:write)", mcp, "dooa"},
		{"allow Mcp, ask Mcp(*:search)", mcp, "dooo"},
		{"deny Mcp(docs:*)", api.Tool{Kind: api.ToolOther, Title: "search"}, "dooo"},
	} {
		j, got := judgeWith(t, "", strings.Split(c.rules, ", ")...), ""
		for _, j.Permissions = range []api.Permissions{api.PermissionsReadOnly, api.PermissionsAsk, api.PermissionsEdits, api.PermissionsAuto} {
			got += string(j.Decide(harness.ToolCall{Tool: c.call}).Decision[:1])
		}
		assert.Equal(t, c.want, got, "%s: %+v", c.rules, c.call)
	}
}

func TestPlanAndAskModesChangeNothing(t *testing.T) {
	j := judgeWith(t, api.PermissionsAuto, "allow Write", "allow Shell")
	for _, j.Mode = range []string{api.ModePlan, api.ModeAsk} {
		got := j.Decide(harness.ToolCall{Tool: onFiles(api.ToolEdit, "a"), Hook: hook.Verdict{Effect: api.EffectAllow}})
		assert.Equal(t, api.DecisionDenied, got.Decision)
		assert.Contains(t, got.Reason, j.Mode+" mode")
		expectLines(t, j, api.DecisionDenied, "make")
	}
}

func TestHooksYieldToRulesThatRestrict(t *testing.T) {
	j := judgeWith(t, api.PermissionsEdits, "allow Shell(ls)", "ask Shell(make)", "deny Shell(rm)")
	for effect, want := range map[api.Effect]string{api.EffectAllow: "aaod", api.EffectAsk: "oood", api.EffectDeny: "dddd"} {
		got := ""
		for _, line := range []string{"ls", "touch", "make", "rm"} {
			got += string(j.Decide(harness.ToolCall{Tool: api.Tool{Command: line}, Hook: hook.Verdict{Effect: effect, Reason: "A hook."}}).Decision[:1])
		}
		assert.Equal(t, want, got, effect)
	}
}

func TestAListCountsFromItsOwnCheckout(t *testing.T) {
	dirs := []string{t.TempDir(), t.TempDir()}
	lists := []repoconfig.Permission{{Effect: api.EffectDeny, Pattern: "Read(*.pem)", Dir: dirs[1], Source: ".cursor/cli.json"}}
	assert.Equal(t, api.DecisionApproved, ReadOnly(onFiles(api.ToolRead, "a.pem"), dirs, lists).Decision)
	assert.Equal(t, harness.Verdict{Decision: api.DecisionDenied, Reason: "Denied by Read(*.pem) in .cursor/cli.json."},
		ReadOnly(onFiles(api.ToolRead, filepath.Join(dirs[1], "a.pem")), dirs, lists))
	assert.Equal(t, api.DecisionDenied, ReadOnly(fetch("https://example.org"), dirs, lists).Decision)

	unreadable := Judge{Dirs: dirs, Rules: Compile(nil, lists)}.Unreadable()
	assert.True(t, unreadable(filepath.Join(dirs[1], "deep", "a.pem")))
	assert.False(t, unreadable(filepath.Join(dirs[1], "deep")))
}

func TestSpinneysOwnFilesAreDenied(t *testing.T) {
	j := judgeWith(t, api.PermissionsAuto, "allow Read")
	j.Private = func(path string) bool { return filepath.Base(filepath.Dir(path)) == "elsewhere" }
	assert.Equal(t, api.DecisionDenied, j.Decide(harness.ToolCall{Tool: onFiles(api.ToolRead, "out/a")}).Decision)
	assert.Equal(t, api.DecisionApproved, j.Decide(harness.ToolCall{Tool: onFiles(api.ToolRead, "src/a.go")}).Decision)
}

func TestNormalise(t *testing.T) {
	for text, want := range map[string]string{
		" shell( npm test * ) ": "Shell(npm test *)", "mcp": "Mcp", `Shell(echo "a && b")`: `Shell(echo "a && b")`,
		"npm test": "", "Bash(ls)": "", "Shell(ls": "", "Shell()": "", "Shell(a && b)": "", "Shell(a\nb)": "", "Read([)": "", "WebFetch(https://example.org)": "", "Mcp(docs)": "",
	} {
		if got, err := Normalise(text); want == "" {
			assert.True(t, api.HasCode(err, api.CodeInvalid), text)
		} else {
			assert.NoError(t, err)
			assert.Equal(t, want, got)
		}
	}
}

func TestKeyIgnoresOnlyAWorktreesOwnPath(t *testing.T) {
	key := func(path, command string) string {
		checkout := api.Checkout{Root: "/app", Path: path, Kind: api.CheckoutWorktree}
		if path == checkout.Root {
			checkout.Kind = api.CheckoutMain
		}
		return Key("w", []api.Checkout{checkout}, api.Tool{Kind: api.ToolExecute, Title: path, Command: command})
	}
	assert.Equal(t, key("/t/a", "cd /t/a && rm /t/a/x"), key("/t/b", "cd /t/b && rm /t/b/x"))
	assert.NotEqual(t, key("/t/a", "rm /t/a/x"), key("/t/b", "rm /t/a/x"))
	assert.NotEqual(t, key("/t/a", "rm /t/a/x"), key("/t/b", "rm /app/x"))
	assert.NotEqual(t, key("/t/a", "rm /t/a-2/x"), key("/t/b", "rm /t/b-2/x"))
	assert.NotEqual(t, key("/t/a", "git clean -fd"), key("/app", "git clean -fd"))
	assert.NotEqual(t, Key("w", nil, fetch("a")), Key("other", nil, fetch("a")))
	assert.Empty(t, Key("w", nil, api.Tool{Kind: api.ToolEdit, Edits: []api.Edit{{Path: "a", Added: 9000}}}), "its text is not known")
}

func TestOnlyACallThatSaysWhatItDoesHasAKey(t *testing.T) {
	for _, c := range []struct {
		call api.Tool
		want bool
	}{
		{api.Tool{Kind: api.ToolOther, MCP: "db:query", Input: `{"sql":"SELECT 1"}`}, true},
		{api.Tool{Kind: api.ToolOther, MCP: "db:query"}, false},
		{api.Tool{Kind: api.ToolOther, MCP: "db:query", Input: "{}"}, false},
		{api.Tool{Kind: api.ToolRead, MCP: "db:query", Paths: []string{"a"}}, false},
		{api.Tool{Kind: api.ToolOther, Title: "query"}, false},
		{api.Tool{Kind: api.ToolExecute, Title: "Shell"}, false},
		{api.Tool{Kind: api.ToolFetch, Title: "Fetch"}, false},
		{onFiles(api.ToolEdit, "a"), false},
		{onFiles(api.ToolMove, "a"), false},
		{onFiles(api.ToolMove, "a", "b"), true},
		{onFiles(api.ToolRead, "a"), true},
		{onFiles(api.ToolDelete, "a"), true},
	} {
		assert.Equal(t, c.want, Key("w", nil, c.call) != "", "%+v", c.call)
	}
}

func TestOnlyRulesThatRestrictReachTheMainCheckout(t *testing.T) {
	worktree, root := t.TempDir(), t.TempDir()
	secret := filepath.Join(root, ".env")
	for effect, want := range map[api.Effect]string{api.EffectDeny: "dd", api.EffectAsk: "oo", api.EffectAllow: "oa"} {
		for _, rules := range []Rules{
			Compile([]api.Rule{{Effect: effect, Pattern: "Read(.env)"}}, nil),
			Compile(nil, []repoconfig.Permission{{Effect: effect, Pattern: "Read(./.env)", Dir: worktree, From: repoconfig.Origin{Main: root}}}),
		} {
			j, got := Judge{Dirs: []string{worktree}, Roots: []string{root}, Rules: rules}, ""
			for _, j.Permissions = range []api.Permissions{api.PermissionsEdits, api.PermissionsAuto} {
				got += string(j.Decide(harness.ToolCall{Tool: onFiles(api.ToolRead, secret)}).Decision[:1])
			}
			assert.Equal(t, want, got, "%+v", rules)
			assert.Equal(t, want[1:], string(j.run("cat " + secret).Decision[:1]), "%+v", rules)
			assert.Equal(t, effect != api.EffectAllow, j.Unreadable()(secret), "%+v", rules)
		}
	}
}
