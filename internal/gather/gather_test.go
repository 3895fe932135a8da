package gather_test

import (
	"errors"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/gather"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/idleagents"
)

var lines = idleagents.Lines

type scene struct {
	*idleagents.Home
	*gather.Gatherer
	t    *testing.T
	user *gitrepo.Repo
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func over(t *testing.T, roots ...string) *scene {
	h := idleagents.New(t, roots...)
	return &scene{Home: h, t: t, user: gitrepo.At(t, roots[0]), Gatherer: gather.New(gather.Options{Store: h.Store, Agents: h.Agents, Operations: h.Operations})}
}

// start has the files a, b and c.
func start(t *testing.T) *scene {
	t.Parallel()
	return over(t, idleagents.Repo(t, gitrepo.TempDir(t), "a", "b", "c").Dir)
}

func (s *scene) changed(a idleagents.Agent) (paths []string) {
	s.t.Helper()
	for _, file := range must(s.Changed(s.t.Context(), a.ID))(s.t) {
		paths = append(paths, file.Path)
	}
	return paths
}

func (s *scene) merge(a idleagents.Agent) api.MergeResult {
	s.t.Helper()
	return must(s.Merge(s.t.Context(), a.ID))(s.t)
}

func (s *scene) refused(a idleagents.Agent, code api.Code) api.Error {
	s.t.Helper()
	_, err := s.Merge(s.t.Context(), a.ID)
	require.True(s.t, api.HasCode(err, code), "%v", err)
	return *api.AsError(err)
}

func (s *scene) catchUp(a idleagents.Agent) gather.CaughtUp {
	s.t.Helper()
	return must(s.CatchUp(s.t.Context(), a.ID))(s.t)
}

func (s *scene) undo(id string) api.Operation {
	s.t.Helper()
	return must(s.Operations.Undo(s.t.Context(), id))(s.t)
}

func TestMergeBringsOnlyWhatIsNewAndCanBeUndone(t *testing.T) {
	s := start(t)
	parent := s.Start("Parent")
	parent.Write("a", lines("a", 1, "before the child"))
	child := s.Child(parent, "Child")
	child.Write("a", lines("a", 1, "the child's, on top"))
	child.Git("mv", "--", "b", "-moved é")
	child.Commit("Its commits count too")
	child.Write("new/file", "new\n")
	parent.Write("a", lines("a", 1, "before the child", 20, "after the child"))
	parent.Git("add", "a")
	before, users, childs := parent.State(), s.user.State(), child.State()
	assert.Equal(t, []string{"-moved é", "a", "new/file"}, s.changed(child))

	first := s.merge(child)
	assert.Len(t, first.Files, 3)
	assert.Equal(t, lines("a", 1, "the child's, on top", 20, "after the child"), parent.Read("a"))
	assert.Equal(t, lines("b"), parent.Read("-moved é"))
	assert.Equal(t, []string{before.Index, before.Head}, []string{parent.State().Index, parent.State().Head})
	assert.Equal(t, users, s.user.State())
	assert.Equal(t, childs, child.State())
	assert.True(t, s.Get(child).Settled)
	assert.Equal(t, 3, s.Get(parent).Checkouts[0].Changes.Files)
	assert.Empty(t, s.changed(child))

	parent.Remove("new/file")
	assert.Nil(t, s.merge(child).Operation, "what the parent has since removed does not come back")
	parent.Write("new/file", "new\n")

	child.Write("a", lines("a", 1, "the child's, again"))
	second := s.merge(child)
	assert.Equal(t, lines("a", 1, "the child's, again", 20, "after the child"), parent.Read("a"))

	s.undo(second.Operation.ID)
	s.undo(first.Operation.ID)
	assert.Equal(t, before, parent.State())
	assert.Equal(t, []string{"-moved é", "a", "new/file"}, s.changed(child))
}

func TestAConflictGoesToTheSubagentAndThenMerges(t *testing.T) {
	s := start(t)
	parent := s.Start("Parent")
	first, second := s.Child(parent, "First"), s.Child(parent, "Second")
	first.Write("a", lines("a", 5, "first"))
	first.Remove("b")
	first.Write("sibling", "first's\n")
	second.Write("a", lines("a", 5, "second"))
	second.Write("b", lines("b", 1, "second"))
	s.merge(first)
	before, own, base := parent.State(), second.State(), s.Get(second).Checkouts[0].Base

	assert.Equal(t, []string{"a", "b"}, s.refused(second, api.CodeConflict).Paths)
	conflicts := must(s.Preview(t.Context(), second.ID))(t).Conflicts
	require.Len(t, conflicts, 2)
	assert.Equal(t, []string{"first\n", "second\n"}, []string{conflicts[0].Hunks[0].Yours, conflicts[0].Hunks[0].Agent})
	assert.Equal(t, "The parent deleted it, and the subagent changed it.", conflicts[1].Reason)

	s.undo(s.catchUp(second).Operation.ID)
	assert.Equal(t, own, second.State())
	assert.Equal(t, base, s.Get(second).Checkouts[0].Base)
	s.refused(second, api.CodeConflict)

	caught := s.catchUp(second)
	assert.Equal(t, []api.FileRef{{Root: s.user.Dir, Path: "a"}, {Root: s.user.Dir, Path: "b"}}, caught.Conflicts)
	assert.Contains(t, second.Read("a"), "<<<<<<< ")
	assert.Equal(t, "first's\n", second.Read("sibling"))
	assert.Equal(t, []string{"a", "b"}, s.changed(second), "neither its sibling's file nor the notes on the conflicts are its own")
	again := s.catchUp(second)
	assert.Nil(t, again.Operation)
	assert.Equal(t, caught.Prompt, again.Prompt, "so a prompt that a crash lost can be sent again")

	assert.Equal(t, []string{"a", ".spinney-conflicts"}, s.refused(second, api.CodeConflict).Paths)
	second.Write("a", lines("a", 5, "both"))
	assert.Len(t, must(s.Preview(t.Context(), second.ID))(t).Unresolved, 1)
	s.refused(second, api.CodeConflict)
	assert.Equal(t, before, parent.State())

	second.Remove(".spinney-conflicts")
	assert.Equal(t, gather.CaughtUp{}, s.catchUp(second))
	s.merge(second)
	assert.Equal(t, second.Files(), parent.Files())
	assert.Equal(t, gather.CaughtUp{}, s.catchUp(second))
	assert.Equal(t, 2, must(s.Agents.Refresh(t.Context(), second.ID))(t).Agent.Checkouts[0].Changes.Files, "it keeps its diff")
}

func TestSeveralRootsMergeAllOrNone(t *testing.T) {
	t.Parallel()
	dir := gitrepo.TempDir(t)
	app, lib := idleagents.Repo(t, filepath.Join(dir, "app"), "web/a", "cli/a"), idleagents.Repo(t, filepath.Join(dir, "lib"), "a")
	s := over(t, app.Path("web"), app.Path("cli"), lib.Dir)
	parent := s.Start("Parent")
	child := s.Child(parent, "Child")
	child.Roots[1].Write("a", "child\n")
	child.Roots[2].Write("a", "child\n")
	parent.Roots[0].Write("a", "parent\n")
	parent.Roots[2].Write("a", "parent\n")
	files := must(s.Changed(t.Context(), child.ID))(t)
	require.Len(t, files, 2)
	assert.Equal(t, []string{app.Path("cli"), "cli/a", lib.Dir, "a"}, []string{files[0].Root, files[0].Path, files[1].Root, files[1].Path})

	s.refused(child, api.CodeConflict)
	assert.Equal(t, lines("cli/a"), parent.Roots[1].Read("a"))

	s.catchUp(child)
	checkouts := s.Get(child).Checkouts
	assert.Equal(t, checkouts[0].Base, checkouts[1].Base)
	child.Roots[2].Write("a", "both\n")
	s.merge(child)
	for i, want := range []string{"parent\n", "child\n", "both\n"} {
		assert.Equal(t, want, parent.Roots[i].Read("a"))
	}
}

func TestMergeIntoTheMainCheckoutSparesIgnoredFilesAndCanBeRefused(t *testing.T) {
	s := start(t)
	parent := s.StartAs(api.StartAgent{Checkout: api.CheckoutMain}, agent.Birth{})
	child := s.Child(parent, "Child")
	child.Write("secret", "the child's\n")
	s.user.Write(".gitignore", "secret\n")
	s.user.Write("secret", "the user's\n")
	assert.Equal(t, []string{"secret"}, s.refused(child, api.CodeRefused).Paths)

	child.Remove("secret")
	child.Write("a", "child\n")
	notOwned := errors.New("not owned")
	_, err := s.Merge(t.Context(), child.ID, func(files []api.FileChange) error {
		assert.Len(t, files, 1)
		return notOwned
	})
	require.ErrorIs(t, err, notOwned)
	assert.Equal(t, lines("a"), s.user.Read("a"))

	s.merge(child)
	assert.Equal(t, []string{"child\n", "the user's\n"}, []string{s.user.Read("a"), s.user.Read("secret")})

	assert.Contains(t, s.refused(parent, api.CodeRefused).Message, "not a subagent")
	shared := s.StartAs(api.StartAgent{}, agent.Birth{Parent: parent.ID, Shared: true})
	assert.Contains(t, s.refused(shared, api.CodeRefused).Message, "already there")
}

func TestMergesAtOnceHappenOnceEach(t *testing.T) {
	s := start(t)
	parent := s.Start("Parent")
	top, bottom := s.Child(parent, "Top"), s.Child(parent, "Bottom")
	top.Write("a", lines("a", 1, "top"))
	bottom.Write("a", lines("a", 30, "bottom"))
	var all sync.WaitGroup
	for _, child := range []idleagents.Agent{top, bottom, top, bottom} {
		all.Go(func() {
			_, err := s.Merge(t.Context(), child.ID)
			assert.NoError(t, err)
		})
	}
	all.Wait()
	assert.Equal(t, lines("a", 1, "top", 30, "bottom"), parent.Read("a"))
	assert.Len(t, must(s.Operations.List(t.Context(), "", 0))(t).Operations, 2)
}

func TestAMergeCutShortHappensOnce(t *testing.T) {
	for point, recorded := range map[string]bool{"intent recorded": false, "verified": true} {
		t.Run(point, func(t *testing.T) {
			s := start(t)
			parent := s.Start("Parent")
			child := s.Child(parent, "Child")
			child.Write("a", lines("a", 1, "child"))
			s.Operations.Observe = func(reached string) {
				if reached == point {
					panic(point)
				}
			}
			require.PanicsWithValue(t, point, func() { s.merge(child) })

			next := oplog.New(s.Store, filepath.Join(s.Dir, "operations"), s.Agents)
			require.NoError(t, next.Recover(t.Context()))
			s.Gatherer = gather.New(gather.Options{Store: s.Store, Agents: s.Agents, Operations: next})
			assert.Equal(t, recorded, s.merge(child).Operation == nil)
			assert.Equal(t, lines("a", 1, "child"), parent.Read("a"))
			assert.Empty(t, s.changed(child))
		})
	}
}
