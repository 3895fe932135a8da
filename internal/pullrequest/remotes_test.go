package pullrequest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

func TestChoosingRemotes(t *testing.T) {
	for _, row := range []struct {
		names  string
		config git.Config
		want   string
	}{
		{"", nil, " "},
		{"github", nil, "github github"},
		{"deploy origin", nil, "origin origin"},
		{"deploy work", nil, " "},
		{"deploy work", git.Config{"branch.main.remote": "work"}, "work work"},
		{"origin", git.Config{"branch.main.remote": ".", "remote.pushdefault": "gone"}, "origin origin"},
		{"origin upstream", git.Config{"branch.main.remote": "upstream"}, "upstream origin"},
		{"mine origin", git.Config{"remote.pushdefault": "mine"}, "origin mine"},
		{"mine origin", git.Config{"branch.main.pushremote": "mine"}, "origin mine"},
		{"mine origin other", git.Config{"remote.pushdefault": "mine", "branch.fix.pushremote": "other"}, "origin other"},
	} {
		base, push := chooseRemotes(row.config, strings.Fields(row.names), "main", "fix")
		assert.Equal(t, row.want, base+" "+push, "%s %v", row.names, row.config)
	}
}

func TestAForkIsReachedAsItsParentIs(t *testing.T) {
	for base, want := range map[string]string{
		"git@example.com:Owner/App.git":            "git@example.com:stranger/app.git",
		"ssh://git@example.com:2222/owner/app":     "ssh://git@example.com:2222/stranger/app.git",
		"https://example.com/code/owner/app.git":   "https://example.com/code/stranger/app.git",
		"https://mirror.example.com/owner/app.git": "https://example.com/code/stranger/app.git",
	} {
		remotes := Remotes{Base: Remote{Address: base, Repository: &api.Repository{Forge: "https://example.com/code", Name: "owner/app"}}}
		assert.Equal(t, want, remotes.beside("stranger/app").Address)
	}
}

func TestAddressesLoseTheirCredentials(t *testing.T) {
	for address, want := range map[string]string{
		"https://owner:se@cret@example.com/a/b": "https://example.com/a/b",
		"https://token@example.com/a/b@c":       "https://example.com/a/b@c",
		"ssh://git:secret@example.com/a/b":      "ssh://git@example.com/a/b",
		"git@example.com:a/b":                   "git@example.com:a/b",
	} {
		assert.Equal(t, want, withoutCredentials(address))
	}
}

func TestRejectionsAreExplained(t *testing.T) {
	const failed = "\nerror: failed to push some refs to 'x'\n"
	for _, row := range []struct {
		code          api.Code
		words, output string
	}{
		{api.CodePushRejected, "never pushes over", "To x\n!\ta:refs/heads/b\t[rejected] (fetch first)\nDone" + failed},
		{api.CodeBranchProtected, "protects", "remote: error: GH006: Protected branch update failed\n!\ta:b\t[remote rejected] (protected branch hook declined)" + failed},
		{api.CodeBranchProtected, "protects", "remote: Gitea: Not allowed to push to protected branch b\n!\ta:b\t[remote rejected] (pre-receive hook declined)" + failed},
		{api.CodeForgeScope, "workflow scope", "!\ta:b\t[remote rejected] (refusing to allow a token to update workflow `ci.yml` without `workflow` scope)" + failed},
		{api.CodePushRejected, "refused the push", "remote: the scanner timed out\n!\ta:b\t[remote rejected] (pre-receive hook declined)" + failed},
		{api.CodePushRejected, "pre-push hook", "FAIL: connection refused on a protected branch" + failed},
		{api.CodeForgeLogin, "sign in", "fatal: could not read Username for 'https://example.com': terminal prompts disabled"},
		{api.CodeForgeLogin, "sign in", "git@example.com: Permission denied (publickey).\nfatal: Could not read from remote repository."},
		{api.CodeForgeScope, "may not push", "remote: Permission to a/b.git denied to stranger.\nfatal: unable to access 'x': The requested URL returned error: 403"},
		{api.CodeForgeRateLimit, "limiting", "fatal: unable to access 'x': The requested URL returned error: 429"},
		{api.CodeForgeFailed, "no repository", "fatal: repository 'https://example.com/a/b/' not found"},
		{api.CodeForgeUnreachable, "could not reach", "ssh: Could not resolve hostname example.com"},
		{api.CodeForgeUnreachable, "could not reach", "error: RPC failed; HTTP 502\nfatal: the remote end hung up unexpectedly" + failed},
		{api.CodeBranchDeleted, "branch", "fatal: couldn't find remote ref refs/heads/b"},
		{api.CodeGitFailed, "output says why", "fatal: something new"},
	} {
		explained := api.AsError(explain(Remote{Name: "origin"}, row.output))
		assert.Equal(t, []any{row.code, row.output}, []any{explained.Code, explained.Output})
		assert.Contains(t, explained.Message, row.words)
	}
}

func TestTheLinkThatGitPrinted(t *testing.T) {
	for output, want := range map[string]string{
		"To https://example.com/a/b.git\nDone\n": "",
		"remote: See https://example.com/status.\nremote:   https://example.com/a/b/-/merge_requests/new?merge_request%5Bsource_branch%5D=c   \n": "https://example.com/a/b/-/merge_requests/new?merge_request%5Bsource_branch%5D=c",
		"remote: Go to https://owner:secret@example.com/a.\n": "https://example.com/a",
		"remote: javascript:alert(1)\n":                       "",
	} {
		assert.Equal(t, want, linkIn(output))
	}
}
