package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestEveryShapeOfWorktreeIsRebuilt(t *testing.T) {
	t.Parallel()
	for name, root := range map[string]func(w *world) string{
		"SHA-256, from a subfolder with no file in git": func(w *world) string {
			w.repo = gitrepo.Init(w.t, "--object-format=sha256")
			w.repo.Commit("Start")
			require.NoError(w.t, os.Mkdir(w.repo.Path("empty"), 0o777))
			return w.repo.Path("empty")
		},
		"sparse, with a filter": func(w *world) string {
			w.repo.Git("config", "filter.wrap.clean", "cat; echo stored")
			w.repo.Git("config", "filter.wrap.smudge", "read line; echo $line")
			w.repo.Write(".gitattributes", "*.dat filter=wrap\n")
			w.repo.Write("in/a.dat", "plain\n")
			w.repo.Write("out/b.txt", "left out\n")
			w.repo.Commit("Files")
			w.repo.Git("sparse-checkout", "set", "--sparse-index", "in")
			return w.repo.Dir
		},
		"shallow and bare, with sibling worktrees": func(w *world) string {
			w.repo.Commit("Second")
			bare := gitrepo.At(w.t, filepath.Join(filepath.Dir(w.repo.Dir), "bare.git"))
			w.repo.Git("clone", "--quiet", "--bare", "--depth=1", "file://"+filepath.ToSlash(w.repo.Dir), bare.Dir)
			bare.Git("worktree", "add", "--quiet", "../sibling", "main")
			w.repo = gitrepo.At(w.t, bare.Path("../sibling"))
			return w.repo.Dir
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.workOn(root(w))
			agent := w.finish("say hi")
			tree := gitrepo.At(t, w.checkout(agent).Git("rev-parse", "--show-toplevel"))
			tree.Write("new.dat", "work\n")
			before := stateOfWorktree(tree)

			w.discardAgent(agent.ID)
			assert.Equal(t, 1, w.emptyTrash().TrashEmptied)
			assert.Equal(t, []string{agent.Checkouts[0].Branch}, w.gc().Branches)
			collectGarbage(w.repo)
			assert.Nil(t, w.restoreAgent(agent.ID).Agent.Checkouts[0].Changes.Error)
			assert.Equal(t, before, stateOfWorktree(tree))
			w.repo.Git("fsck", "--no-dangling")
		})
	}
}

func TestTheTrashKeepsALateWriteAndAnUndoneMoveOnlyForItsTime(t *testing.T) {
	w := newWorld(t)
	agent := w.finish("write work.txt work")
	open := must(os.OpenFile(w.checkout(agent).Path("work.txt"), os.O_WRONLY|os.O_APPEND, 0))(t)
	w.discardAgent(agent.ID)
	moved := w.expect(w.startWith(api.StartAgent{Prompt: "write a.txt a", Checkout: api.CheckoutMain}).ID, api.StatusDone)
	must(w.c.Move(w.Ctx, moved.ID, api.Move{To: "worktree"}))(t)
	must(w.c.Undo(w.Ctx, "latest"))(t)
	must(open.WriteString("late\n"))(t)
	require.NoError(t, open.Close())

	assert.Zero(t, w.gc().TrashEmptied)
	emptied := w.emptyTrash()
	assert.Equal(t, 1, emptied.TrashEmptied)
	assert.Contains(t, emptied.Warnings[0], "work.txt was written after the work was saved")
	assert.Equal(t, "work\nlate\n", w.checkout(w.restoreAgent(agent.ID).Agent).Read("work.txt"))
	assert.Empty(t, gitrepo.At(t, filepath.Join(w.Dir, "trash")).Files())
}
