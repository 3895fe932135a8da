//go:build unix

package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

func TestMentionsNameTheAgentsOwnFiles(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Setenv("HOME", dir)
	for _, folder := range []string{"shop/.git", "shop/web", "wt/shop/.git", "wt/shop/web"} {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, folder), 0o755))
	}
	require.NoError(t, os.Symlink("shop", filepath.Join(dir, "link")))
	worktree := func(root, path string) api.Checkout {
		return api.Checkout{Root: filepath.Join(dir, root), Path: filepath.Join(dir, path), Kind: api.CheckoutWorktree}
	}
	shop, web, lib := worktree("shop", "wt/shop"), worktree("shop/web", "wt/shop/web"), worktree("lib", "wt/lib")
	parent := api.Checkout{Root: dir, Path: dir, Kind: api.CheckoutMain, NotIsolated: true}
	inMain := api.Checkout{Root: shop.Root, Path: shop.Root, Kind: api.CheckoutMain}

	const unchanged = ""
	for _, c := range []struct {
		checkouts  []api.Checkout
		text, want string
	}{
		{[]api.Checkout{shop, lib}, `see @a.go, @"b c/" and @../lib/x.go`, unchanged},
		{[]api.Checkout{shop}, "mail me@$/shop/a, read $/shop/a, @$/shopping/a, @$/wt/shop/a, @. and @", unchanged},
		{[]api.Checkout{inMain}, "@$/shop/a.go", unchanged},
		{[]api.Checkout{shop}, "(@$/shop/a.go:12), @$/shop. @$/shop/web/", "(@$/wt/shop/a.go:12), @$/wt/shop. @$/wt/shop/web/"},
		{[]api.Checkout{shop}, `見て@"$/shop/a b.go"`, `見て@"$/wt/shop/a b.go"`},
		{[]api.Checkout{shop}, "@~/shop/a.go @$/link/web", "@$/wt/shop/a.go @$/wt/shop/web"},
		{[]api.Checkout{web}, "@$/shop/go.mod @../go.mod", "@$/wt/shop/go.mod @../go.mod"},
		{[]api.Checkout{parent, shop}, "@shop/a.go @notes.txt", "@$/wt/shop/a.go @notes.txt"},
		{[]api.Checkout{shop, worktree("lib", "my trees/lib")}, "@../lib/x.go.", `@"$/my trees/lib/x.go".`},
	} {
		if c.want == unchanged {
			c.want = c.text
		}
		text, want := strings.ReplaceAll(c.text, "$", dir), strings.ReplaceAll(c.want, "$", dir)
		got := withOwnPaths(api.Agent{Checkouts: c.checkouts}, harness.Message{Text: "A note\n" + text, Typed: text})
		assert.Equal(t, harness.Message{Text: "A note\n" + want, Typed: want}, got)
	}
}

func TestACommandLineHasNoMentions(t *testing.T) {
	agent := api.Agent{Checkouts: []api.Checkout{{Root: "/code/shop", Path: "/worktrees/shop", Kind: api.CheckoutWorktree}}}
	line := harness.Message{Text: "curl -d @/code/shop/a.json"}
	assert.NotEqual(t, line, withOwnPaths(agent, line))
	agent.Harness, agent.Terminal = api.HarnessTerminal, true
	assert.Equal(t, line, withOwnPaths(agent, line))
}
