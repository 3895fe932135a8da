package e2e

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

const nineLines = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"

// withLines is nineLines with the lines that the pairs name replaced.
func withLines(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(nineLines) }

func writeStep(path, text string) string {
	quoted, _ := json.Marshal(text)
	return "write " + path + " " + string(quoted)
}

func (w *world) finishInMain(steps ...string) api.Agent {
	w.t.Helper()
	request := api.StartAgent{Prompt: script(steps...), Title: "Fix", Checkout: api.CheckoutMain, Permissions: api.PermissionsAuto}
	return w.expect(w.startWith(request).ID, api.StatusDone)
}

func (w *world) anotherTurn(id string, steps ...string) api.Agent {
	w.t.Helper()
	w.send(id, steps...)
	return w.expect(id, api.StatusDone)
}

func (w *world) moved(id string) api.AgentOperation {
	w.t.Helper()
	return must(w.c.Move(w.Ctx, id, api.Move{To: api.MoveToWorktree}))(w.t)
}

// exactly describes a checkout: the bytes and modes of its files, its index and its branches.
func exactly(t *testing.T, r *gitrepo.Repo) map[string]string {
	t.Helper()
	facts := map[string]string{" index": r.Git("ls-files", "--stage", "-v"), " branches": r.Git("branch", "-v")}
	require.NoError(t, filepath.WalkDir(r.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		content, _ := os.ReadFile(path) // a folder has none
		facts[path] = must(entry.Info())(t).Mode().String() + string(content)
		return err
	}))
	return facts
}

func TestAMoveTakesOnlyTheAgentsChangesAndIsUndoneExactly(t *testing.T) {
	w := newWorld(t)
	w.repo.Git("config", "core.autocrlf", "input")
	w.repo.Write(".gitignore", ".env\n")
	w.repo.Write("shared.txt", nineLines)
	w.repo.Write("old.txt", "old\n")
	w.repo.Commit("More")
	w.repo.Write(".env", "secret\n")
	w.repo.Write("staged.txt", "mine\n")
	w.repo.Git("add", "staged.txt")
	w.repo.Write("shared.txt", withLines("1", "mine before"))
	id := w.finishInMain(writeStep("shared.txt", withLines("1", "mine before", "5", "the agent's")), "run git mv old.txt new.txt").ID
	w.repo.Write("shared.txt", withLines("1", "mine before", "5", "the agent's", "9", "mine between"))
	w.anotherTurn(id, writeStep("keys/private.txt", "crlf\r\n"))
	w.repo.Chmod("keys/private.txt", 0o600)
	w.repo.Chmod("keys", 0o700)
	w.repo.Write("later.txt", "mine after\n")
	before := exactly(t, w.repo)

	var agent api.Agent
	require.NoError(t, json.Unmarshal([]byte(w.Run("move", id, "--to", "worktree", "--json")), &agent))

	assert.Equal(t, []string{"worktree", "spinney/fix"}, []string{string(agent.Checkouts[0].Kind), agent.Checkouts[0].Branch})
	assert.Equal(t, " M shared.txt\nA  staged.txt\n?? later.txt", w.repo.Git("status", "--porcelain"))
	assert.Equal(t, withLines("1", "mine before", "9", "mine between"), w.repo.Read("shared.txt"))
	own := w.checkout(agent)
	assert.Equal(t, "R  old.txt -> new.txt\n M shared.txt\nA  staged.txt\n?? keys/\n?? later.txt", own.Git("status", "--porcelain"))
	assert.Equal(t, "crlf\r\n", own.Read("keys/private.txt"))
	assert.ElementsMatch(t, []string{"keys/private.txt", "new.txt", "shared.txt"}, w.changed(id, api.ScopeAll))
	own.Write(".env", "the worktree's own\n")
	afterInMain, afterInWorktree := exactly(t, w.repo), exactly(t, own)

	w.Run("undo")
	assert.Equal(t, before, exactly(t, w.repo))
	assert.NoDirExists(t, own.Dir)
	assert.Equal(t, w.repo.Dir, must(w.c.Agent(w.Ctx, id))(t).Agent.Checkouts[0].Path)

	w.repo.Git("gc", "--quiet", "--prune=now")
	w.Run("undo")
	assert.Equal(t, afterInMain, exactly(t, w.repo))
	assert.Equal(t, afterInWorktree, exactly(t, own))
	w.repo.Git("fsck")

	w.applied(id)
	assert.Equal(t, own.Read("shared.txt"), w.repo.Read("shared.txt"))
}

func TestARunningAgentCarriesOnInItsWorktree(t *testing.T) {
	w := newWorld(t)
	w.repo.Write(".cursor/worktrees.json", `{"setup-worktree": ["echo $SPINNEY_PORT > port.txt"]}`)
	w.repo.Commit("Setup")
	w.Run("trust", w.repo.Dir)
	id := w.startWith(api.StartAgent{Prompt: script("write early.txt x", "say swordfish", "wait"), Checkout: api.CheckoutMain}).ID
	w.untilSaid(id, "swordfish")
	w.send(id, "write late.txt y")

	own := w.checkout(w.moved(id).Agent)

	agent := w.expect(id, api.StatusDone)
	assert.Empty(t, w.repo.Git("status", "--porcelain"))
	assert.Equal(t, "x\ny\n", own.Read("early.txt")+own.Read("late.txt"))
	assert.NotZero(t, agent.Checkouts[0].Port)
	assert.Regexp(t, `^\d+\n$`, own.Read("port.txt"))
	assert.Regexp(t, `(?s)> swordfish.*Work in ".*".*Your last turn ended`, w.texts(id, api.ItemMessage)[1])
	assert.Contains(t, strings.Join(w.texts(id, api.ItemNotice), "\n"), "started afresh")
}

func TestWhatAMoveLeavesInTheMainCheckout(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		work            func(w *world) (id string)
		status, warning string
		file            string // a.txt afterwards
	}{
		"a line that the user then edited": {func(w *world) string {
			id := w.finishInMain(writeStep("a.txt", withLines("5", "agent")), "write b.txt x").ID
			w.repo.Write("a.txt", withLines("5", "user"))
			return id
		}, " M a.txt", `other edits: "a.txt"`, withLines("5", "user")},
		"what the agent committed": {func(w *world) string {
			return w.finishInMain(writeStep("a.txt", withLines("5", "committed")), "run git commit -qam Work", writeStep("a.txt", withLines("5", "later"))).ID
		}, "", "", withLines("5", "committed")},
		"what the user committed and went on from": {func(w *world) string {
			id := w.finishInMain(writeStep("a.txt", withLines("1", "first"))).ID
			w.anotherTurn(id, writeStep("a.txt", withLines("1", "second")))
			w.repo.Commit("Keep")
			w.repo.Write("a.txt", withLines("1", "second", "9", "user"))
			w.anotherTurn(id, writeStep("a.txt", withLines("1", "second", "5", "third", "9", "user")))
			return id
		}, " M a.txt", "", withLines("1", "second", "9", "user")},
		"an edit of the user's that the agent overwrote": {func(w *world) string {
			w.repo.Write("a.txt", withLines("5", "user"))
			return w.finishInMain("run git checkout a.txt").ID
		}, " M a.txt", "", withLines("5", "user")},
		"nothing of turns that were taken back": {func(w *world) string {
			id := w.finishInMain(writeStep("a.txt", withLines("5", "first"))).ID
			w.anotherTurn(id, writeStep("a.txt", withLines("5", "second")))
			w.anotherTurn(id, writeStep("a.txt", withLines("5", "third")))
			w.repo.Write("a.txt", withLines("5", "first"))
			return id
		}, "", "", nineLines},
		"a file that the agent stopped ignoring": {func(w *world) string {
			w.repo.Write(".env", "secret\n")
			return w.finishInMain("write .gitignore other").ID
		}, "!! .env", "", nineLines},
		"what the user staged": {func(w *world) string {
			id := w.finishInMain(writeStep("a.txt", withLines("5", "agent"))).ID
			w.repo.Git("add", "a.txt")
			return id
		}, "MM a.txt", `still staged for "a.txt"`, nineLines},
		"a folder that the user added to": {func(w *world) string {
			id := w.finishInMain("delete .gitignore", "write .gitignore/x y").ID
			w.repo.Write(".gitignore/mine", "z\n")
			return id
		}, " D .gitignore\n?? .gitignore/mine", `other edits: ".gitignore"`, nineLines},
		"another agent's work": {func(w *world) string {
			wait, open := w.gate()
			id := w.startWith(api.StartAgent{Prompt: script("say begun", wait, "write own.txt x"), Checkout: api.CheckoutMain}).ID
			w.untilSaid(id, "begun")
			w.finishInMain(writeStep("a.txt", withLines("5", "other")))
			open()
			return w.expect(id, api.StatusDone).ID
		}, " M a.txt", `"Fix" was working there too`, withLines("5", "other")},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.repo.Write("a.txt", nineLines)
			w.repo.Write(".gitignore", ".env\n")
			w.repo.Commit("More")
			id := c.work(w)
			was := w.repo.Read("a.txt")

			done := w.moved(id)

			assert.Equal(t, c.status, w.repo.Git("status", "--porcelain", "--ignored", "--untracked-files=all"))
			assert.Equal(t, c.file, w.repo.Read("a.txt"))
			assert.Equal(t, was, w.checkout(done.Agent).Read("a.txt"))
			warnings := strings.Join(done.Operation.Warnings, " ")
			assert.Contains(t, warnings, c.warning)
			assert.Equal(t, c.warning == "", warnings == "", warnings)
		})
	}
}

func TestUndoingAMoveBringsBackWhatWasDoneSince(t *testing.T) {
	w := newWorld(t)
	id := w.finishInMain("write a.txt first").ID
	move := w.moved(id)
	w.anotherTurn(id, "write b.txt second", "run git add -A && git commit -qm Work", "write README.md edited")
	w.repo.Write("README.md", "mine\n")
	before := exactly(t, w.repo)

	_, err := w.c.Undo(w.Ctx, move.Operation.ID)
	assert.Equal(t, []string{"README.md"}, requireCode(t, api.CodeConflict, err).Paths)
	assert.Equal(t, before, exactly(t, w.repo))

	w.repo.Git("checkout", "README.md")
	w.repo.Write("mine.txt", "x\n")
	undo := must(w.c.Undo(w.Ctx, move.Operation.ID))(t)
	assert.Equal(t, " M README.md\n?? a.txt\n?? b.txt\n?? mine.txt", w.repo.Git("status", "--porcelain"))
	assert.Contains(t, undo.Warnings[0], "spinney/fix")
	assert.Equal(t, "Work", w.repo.Git("log", "-1", "--format=%s", "spinney/fix"))

	w.anotherTurn(id, "write c.txt third")
	must(w.c.Undo(w.Ctx, undo.ID))(t)
	assert.Equal(t, "?? mine.txt", w.repo.Git("status", "--porcelain"))
	assert.ElementsMatch(t, []string{"README.md", "a.txt", "b.txt", "c.txt"}, w.changed(id, api.ScopeAll))
}

func TestAMoveIsRedoneAfterItsTrashWasEmptied(t *testing.T) {
	w := newWorld(t)
	own := w.checkout(w.moved(w.finishInMain("write a.txt x").ID).Agent)
	w.Run("undo")
	w.Run("gc")
	require.Len(t, must(os.ReadDir(filepath.Join(w.Dir, "trash")))(t), 1)

	w.Run("gc", "--empty-trash")
	assert.Empty(t, must(os.ReadDir(filepath.Join(w.Dir, "trash")))(t))
	assert.False(t, w.repo.Exists(".git/spinney-trash"))
	w.Run("undo")
	assert.Equal(t, "x\n", own.Read("a.txt"))
	assert.False(t, w.repo.Exists("a.txt"))
}

func TestAMoveTakesAllRootsOrNone(t *testing.T) {
	w := newWorld(t)
	lib, notes := w.repositoryBeside("lib"), gitrepo.At(t, filepath.Join(filepath.Dir(w.repo.Dir), "notes"))
	nested := gitrepo.InitAt(t, lib.Path("nested"))
	nested.Commit("Start")
	notes.Write("todo.txt", "plan\n")
	require.NoError(t, os.Mkdir(lib.Path("docs"), 0o777))
	w.workOn(w.repo.Dir, lib.Dir, lib.Path("docs"), nested.Dir, notes.Dir)
	id := w.finishInMain("write a.txt x", "write ../lib/docs/b.txt y", "write ../lib/nested/c.txt z").ID
	all := func() []map[string]string {
		return []map[string]string{exactly(t, w.repo), exactly(t, lib), exactly(t, nested)}
	}
	before := all()
	lib.Hook("post-checkout", "echo changed > README.md")

	_, err := w.c.Move(w.Ctx, id, api.Move{To: api.MoveToWorktree})
	assert.Equal(t, []string{"README.md"}, requireCode(t, api.CodeRefused, err).Paths)
	assert.Equal(t, before, all())
	assert.NoDirExists(t, filepath.Join(w.Dir, "worktrees", "shop"))

	lib.Hook("post-checkout", "")
	done := w.moved(id)
	assert.Empty(t, done.Operation.Warnings)
	made := gitrepo.At(t, filepath.Join(w.Dir, "worktrees", "shop", "fix"))
	assert.Equal(t, "x\ny\nz\nplan\n", made.Read("repo/a.txt")+made.Read("lib/docs/b.txt")+made.Read("lib/nested/c.txt")+made.Read("notes/todo.txt"))
	assert.Equal(t, "?? nested/", w.repo.Git("status", "--porcelain")+lib.Git("status", "--porcelain")+nested.Git("status", "--porcelain"))
	assert.Equal(t, 3, changedFiles(done.Agent))

	w.Run("undo")
	assert.Equal(t, before, all())
	assert.Equal(t, "plan\n", notes.Read("todo.txt"))
}

func TestMovesThatAreRefused(t *testing.T) {
	w := newWorld(t)
	inMain, inWorktree := w.finishInMain("write a.txt x").ID, w.finish("write b.txt y").ID
	refused := func(id string, request api.Move, code api.Code, message string) {
		t.Helper()
		before := exactly(t, w.repo)
		_, err := w.c.Move(w.Ctx, id, request)
		assert.Contains(t, requireCode(t, code, err).Message, message)
		assert.Equal(t, before, exactly(t, w.repo))
	}
	plain := api.Move{To: api.MoveToWorktree}
	refused(inMain, api.Move{To: "moon"}, api.CodeInvalid, "Use worktree")
	refused(inMain, api.Move{To: api.MoveToWorktree, WorktreeName: "../up"}, api.CodeInvalid, "cannot name")
	refused(inWorktree, plain, api.CodeRefused, "already works in a worktree")
	w.repo.Write(".git/MERGE_HEAD", w.repo.Head())
	refused(inMain, plain, api.CodeRefused, "merge is in progress")
	w.repo.Remove(".git/MERGE_HEAD")

	w.Run("promote", inWorktree)
	refused(inWorktree, plain, api.CodeRefused, "spinney demote "+inWorktree)
	refused(inMain, plain, api.CodeRefused, "spinney demote "+inWorktree)
}

func TestAPromotedAgentCommitsItsWorkButNotWhatTheUserIgnores(t *testing.T) {
	w := newWorld(t)
	w.repo.Write(".gitignore", "key.pem\n")
	w.repo.Commit("Ignore the key")
	id := w.finish("write a.txt x").ID
	w.repo.Write(".gitignore", "key.pem\n.env\n")
	w.repo.Write(".env", "secret\n")
	w.repo.Write("key.pem", "secret\n")
	assert.Contains(t, must(w.c.Promote(w.Ctx, id))(t).Operation.Warnings[0], `".env"`)
	w.repo.Remove(".gitignore")

	made := must(w.c.Commit(w.Ctx, id, "Work"))(t).Commits[0]

	assert.Equal(t, ".gitignore\na.txt", w.repo.Git("show", "--name-only", "--format="))
	assert.Contains(t, made.Warning, `"key.pem"`)
}
