package copies

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestWhatClashesGoesToTheHostAndTheRestIsKept(t *testing.T) {
	t.Parallel()
	r := gitrepo.New(t)
	repo, err := git.Open(t.Context(), r.Dir)
	require.NoError(t, err)
	tree := func(a, b string) string {
		r.Write("a", a)
		r.Write("b", b)
		r.Git("add", "a", "b")
		return r.Git("write-tree")
	}
	old, mine, theirs, both, clashing := tree("", ""), tree("mine", ""), tree("", "theirs"), tree("mine", "theirs"), tree("theirs", "theirs")
	state := func(commit, files, staged string) carry.Agreed {
		return carry.Agreed{Head: git.Head{Branch: "work", Commit: commit}, Tree: files, Staged: staged}
	}
	base := state("1", old, old)
	for name, c := range map[string]struct {
		base, own, hosts, want carry.Agreed
		clash                  string
	}{
		"other files":         {base, state("1", mine, mine), state("1", theirs, old), state("1", both, mine), ""},
		"a commit here":       {base, state("2", mine, mine), state("1", theirs, old), state("2", both, mine), ""},
		"a commit there":      {base, state("1", mine, old), state("3", theirs, theirs), state("3", both, theirs), ""},
		"put back already":    {base, state("2", mine, mine), state("2", both, mine), state("2", both, mine), ""},
		"one file":            {base, state("1", mine, old), state("1", clashing, old), state("1", clashing, old), `"a"`},
		"only the staging":    {base, state("1", old, mine), state("1", old, clashing), state("1", old, clashing), `"a"`},
		"a commit at each":    {base, state("2", mine, mine), state("3", theirs, theirs), state("3", theirs, theirs), "the branch's commits"},
		"no record of a base": {carry.Agreed{}, state("1", mine, old), state("1", theirs, old), state("1", theirs, old), "the files"},
	} {
		merged, clash, err := merge(t.Context(), repo, c.base, c.own, c.hosts)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, merged, name)
		assert.Equal(t, c.clash, clash, name)
	}
}

func TestAHostsPathsAreNeverTakenForThisMachines(t *testing.T) {
	t.Parallel()
	adopted := api.Agent{Host: "box", Remote: &api.Remote{}, Checkouts: []api.Checkout{
		{Root: t.TempDir(), Path: "/there/shop", Kind: api.CheckoutWorktree},
		{Root: "/here/notes", Path: "/there/notes", Kind: api.CheckoutMain, NotIsolated: true},
	}}
	assert.True(t, api.HasCode(Require(adopted), api.CodeHostUnreachable))
	assert.Empty(t, topsOf(adopted))

	adopted.Checkouts[0].Copy = "/here/copy"
	require.NoError(t, Require(adopted))
	here := Here(adopted).Checkouts
	assert.Equal(t, []string{"/here/copy", "/here/notes"}, []string{here[0].Path, here[1].Path})
}
