//go:build unix

package e2e

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestEveryShapeNameAndSettingThroughEveryOperation(t *testing.T) {
	t.Parallel()
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			j := &journey{world: newWorld(t), shape: s, unmet: maps.Clone(s.refused)}
			if j.user = s.build(j); j.add() {
				for _, step := range []func(){j.create, j.diff, j.checkpoint, j.rewind, j.apply, j.land, j.promoteAndDemote, j.discardAndRestore, j.finishUp} {
					step()
				}
			}
			assert.Empty(t, j.unmet, "the table expects refusals that were never tried")
		})
	}
}

// journey takes one agent in one shape of repository through every operation, and the undo of each.
type journey struct {
	*world
	shape
	roots    []string
	atTheEnd func()
	unmet    map[string]string

	id         string
	user, work *gitrepo.Repo // the same for an agent in the main checkout
	// mine is the user's checkout as they left it.
	mine         gitrepo.State
	afterTurnOne map[string]string
}

func (j *journey) write(r *gitrepo.Repo, name, text string) {
	if j.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	r.Write(name, text)
}

func (j *journey) replace(r *gitrepo.Repo, name, old, text string) {
	r.Write(name, strings.Replace(r.Read(name), old, text, 1))
}

// try runs a step, and reports whether it worked. One that the table refuses must name its cause and change nothing.
func (j *journey) try(step string, do func() error) bool {
	j.t.Helper()
	cause, refused := j.refused[step]
	if !refused {
		require.NoError(j.t, do(), step)
		return true
	}
	everything := func() (all []any) {
		all = append(all, j.user.Files(), must(j.c.Operations(j.Ctx))(j.t), len(must(j.c.Agents(j.Ctx, true))(j.t)))
		if step != "add" {
			all = append(all, j.user.State(), j.user.Fingerprint(), j.user.Git("worktree", "list", "--porcelain"))
		}
		if j.work != nil {
			all = append(all, j.work.State(), j.work.Fingerprint())
		}
		return all
	}
	before := everything()
	err := do()
	require.ErrorContains(j.t, err, cause, step)
	assert.NotEqual(j.t, api.CodeInternal, api.AsError(err).Code, step)
	require.Equal(j.t, before, everything(), "the refused %s changed something", step)
	delete(j.unmet, step)
	return false
}

func (j *journey) undo() {
	j.t.Helper()
	j.try("undo", func() error { return errorOf(j.c.Undo(j.Ctx, "latest")) })
}

func errorOf[T any](_ T, err error) error { return err }

func (j *journey) add() bool {
	if j.roots == nil {
		j.roots = []string{j.user.Dir}
	}
	return j.try("add", func() (err error) {
		j.workspace, err = j.c.AddWorkspace(j.Ctx, api.AddWorkspace{Roots: j.roots, Trust: true})
		return err
	})
}

func (j *journey) create() {
	j.replace(j.user, "src/shared", "top", "the user's")
	j.write(j.user, "src/staged", "staged\n")
	j.user.Git("add", "src/staged")
	j.write(j.user, "src/staged", "staged, then edited\n")
	j.write(j.user, ".env", "the user's\n")
	for _, name := range awkwardNames() {
		j.write(j.user, "src/mine/"+name, "untracked\n")
	}
	if j.then != nil {
		j.then(j)
	}
	before := j.user.Fingerprint()

	wait, open := j.gate()
	request := api.StartAgent{Workspace: j.workspace.ID, Prompt: script("say one", wait)}
	var state api.AgentState
	start := func() (err error) { state, err = j.c.StartAgent(j.Ctx, request); return err }
	if j.try("create", start) {
		path := state.Agent.Checkouts[0].Path
		j.work = gitrepo.At(j.t, gitrepo.At(j.t, path).Git("rev-parse", "--show-toplevel"))
		require.NotEqual(j.t, j.user.Dir, j.work.Dir)
		require.Empty(j.t, j.work.Git("status", "--porcelain", "--untracked-files=all"))
	} else {
		request.Checkout, j.work = api.CheckoutMain, j.user
		require.NoError(j.t, start())
	}
	j.id = state.Agent.ID
	j.untilSaid(j.id, "one")
	j.firstTurn()
	open()
	j.expect(j.id, api.StatusDone)
	require.Equal(j.t, before, j.user.Fingerprint())
	j.afterTurnOne = j.work.Files()
}

func (j *journey) firstTurn() {
	j.replace(j.work, "src/shared", "bottom", "the agent's")
	j.work.Remove("src/deleted")
	j.work.Chmod("src/script", 0o755)
	j.work.Link("src/link", "shared")
	j.work.Write("src/new.bin", "\x00\xff\x01")
	j.write(j.work, ".env", "the agent's\n")
	for _, name := range awkwardNames() {
		j.write(j.work, name, "changed\n")
		j.write(j.work, "src/new/"+name, "added "+name+"\n")
	}
	if j.inWorktree != nil {
		j.inWorktree(j)
	}
}

func (j *journey) expectChanges(changes api.Changes, want map[string]api.FileStatus) {
	j.t.Helper()
	got, shown := map[string]api.FileStatus{}, map[string]api.FileStatus{}
	for _, file := range changes.Files {
		got[file.Path] = file.Status
	}
	for name, status := range want {
		shown[strings.ToValidUTF8(name, "\ufffd")] = status // JSON cannot carry other bytes
	}
	require.Equal(j.t, shown, got)
}

// diff has git apply the patch to the first tree, which must give the second.
func (j *journey) diff() {
	want := map[string]api.FileStatus{"src/shared": "modified", "src/deleted": "deleted", "src/script": "modified", "src/link": "added", "src/new.bin": "added"}
	for _, name := range awkwardNames() {
		want[name], want["src/new/"+name] = "modified", "added"
	}
	changes := must(j.c.Changes(j.Ctx, j.id, api.ScopeAll))(j.t)
	j.expectChanges(changes, want)

	var patch bytes.Buffer
	require.NoError(j.t, j.c.Patch(j.Ctx, j.id, changes.Ranges[0], &patch))
	assert.Contains(j.t, patch.String(), "\n+the agent's")
	scratch := j.t.TempDir()
	require.NoError(j.t, os.WriteFile(filepath.Join(scratch, "patch"), patch.Bytes(), 0o600))
	aside := j.work.With("GIT_INDEX_FILE=" + filepath.Join(scratch, "index"))
	aside.Git("read-tree", changes.Ranges[0].From)
	aside.Git("apply", "--cached", filepath.Join(scratch, "patch"))
	require.Equal(j.t, changes.Ranges[0].To, aside.Git("write-tree"))
}

func (j *journey) checkpoint() {
	j.write(j.work, "src/between", "edited between turns\n")
	wait, open := j.gate()
	j.send(j.id, "say two", wait)
	j.untilSaid(j.id, "two")
	j.write(j.work, "src/old.bin", "second turn\n")
	want := map[string]api.FileStatus{"src/old.bin": "modified"}
	for _, name := range awkwardNames() {
		j.work.Remove("src/new/" + name)
		j.write(j.work, name, "changed again\n")
		want[name], want["src/new/"+name] = "modified", "deleted"
	}
	j.work.Remove("src/new")
	open()
	j.expect(j.id, api.StatusDone)
	j.expectChanges(must(j.c.Changes(j.Ctx, j.id, api.ScopeTurn))(j.t), want)
	j.mine = j.user.State()
}

func (j *journey) rewind() {
	before := j.work.State()
	if !j.try("rewind", func() error { return errorOf(j.c.Rewind(j.Ctx, j.id, api.Rewind{Turn: 1})) }) {
		return
	}
	rewound := before
	rewound.Files = j.afterTurnOne
	require.Equal(j.t, rewound, j.work.State())
	j.undo()
	require.Equal(j.t, before, j.work.State())
	require.Equal(j.t, j.mine, j.user.State())
}

// agentsFiles is what the main checkout holds with all of the agent's changes and none of the user's.
// Ignored files, submodules and nested repositories stay as the user has them.
func (j *journey) agentsFiles() map[string]string {
	stays := func(name, _ string) bool {
		top, _, _ := strings.Cut(name, "/")
		return slices.Contains([]string{".env", "lib", "nested"}, top)
	}
	files := j.work.Files()
	maps.DeleteFunc(files, stays)
	for name, content := range j.mine.Files {
		if stays(name, content) {
			files[name] = content
		}
	}
	return files
}

// bothSidesFiles is agentsFiles with the user's changes too.
func (j *journey) bothSidesFiles() map[string]string {
	files := j.agentsFiles()
	for name, content := range j.mine.Files {
		if name == "src/staged" || strings.HasPrefix(name, "src/mine") {
			files[name] = content
		}
	}
	files["src/shared"] = strings.Replace(j.mine.Files["src/shared"], "bottom", "the agent's", 1)
	return files
}

func (j *journey) apply() {
	raw := j.user.Fingerprint()
	if !j.try("apply", func() error { return errorOf(j.c.Apply(j.Ctx, j.id, api.Apply{})) }) {
		return
	}
	want := j.mine
	want.Files = j.bothSidesFiles()
	require.Equal(j.t, want, j.user.State())
	j.undo()
	require.Equal(j.t, j.mine, j.user.State())
	require.Equal(j.t, raw, j.user.Fingerprint())
}

func (j *journey) land() {
	uncommitted := j.user.Git("--no-optional-locks", "status", "--porcelain")
	landed := j.try("land", func() error {
		landing, err := j.tryToLand(api.Land{Agents: []string{j.id}})
		if err == nil && landing.Error != nil {
			j.expect(j.id, api.StatusDone) // it may have been sent back
			return landing.Error
		}
		return err
	})
	if j.requireNoScratch(j.user); !landed {
		return
	}
	require.Equal(j.t, j.bothSidesFiles(), j.user.Files())
	require.Equal(j.t, uncommitted, j.user.Git("--no-optional-locks", "status", "--porcelain"))
	j.undo()
	require.Equal(j.t, j.mine, j.user.State())
}

func (j *journey) promoteAndDemote() {
	theirs, files := j.work.State(), j.agentsFiles()
	promote := func() error { return errorOf(j.c.Promote(j.Ctx, j.id)) }
	demote := func() error { return errorOf(j.c.Demote(j.Ctx, j.id, api.Demote{})) }
	if !j.try("promote", promote) {
		j.try("demote", demote)
		return
	}
	promoted := j.user.State()
	require.Equal(j.t, files, promoted.Files)
	require.Equal(j.t, theirs.Head, promoted.Head)
	j.undo()
	require.Equal(j.t, j.mine, j.user.State())
	require.Equal(j.t, theirs, j.work.State())

	j.try("promote", promote)
	j.write(j.user, "src/meanwhile", "edited while promoted\n")
	promoted.Files["src/meanwhile"] = j.user.Files()["src/meanwhile"]
	theirs.Files["src/meanwhile"] = promoted.Files["src/meanwhile"]
	j.try("demote", demote)
	require.Equal(j.t, j.mine, j.user.State())
	require.Equal(j.t, theirs, j.work.State())
	j.undo()
	require.Equal(j.t, promoted, j.user.State())
	j.undo()
	require.Equal(j.t, j.mine, j.user.State())
	require.Equal(j.t, theirs, j.work.State())
}

func (j *journey) discardAndRestore() {
	theirs := j.work.State()
	if !j.try("discard", func() error { return errorOf(j.c.Discard(j.Ctx, j.id)) }) {
		assert.Nil(j.t, must(j.c.Restore(j.Ctx, j.id))(j.t).Operation, "there is nothing to restore")
		return
	}
	require.NoDirExists(j.t, j.work.Dir)
	require.Equal(j.t, j.mine.Files, j.user.Files())
	j.undo()
	require.Equal(j.t, theirs, j.work.State())
	j.undo()
	require.NoDirExists(j.t, j.work.Dir)

	j.user.Git("gc", "--quiet", "--prune=now")
	j.try("restore", func() error { return errorOf(j.c.Restore(j.Ctx, j.id)) })
	require.Equal(j.t, theirs, j.work.State())
	j.undo()
	require.NoDirExists(j.t, j.work.Dir)
	j.undo()
	require.Equal(j.t, theirs, j.work.State())
}

func (j *journey) finishUp() {
	j.send(j.id, "cwd")
	agent := j.expect(j.id, api.StatusDone)
	assert.Equal(j.t, agent.Checkouts[0].Path, j.lastSaid(j.id))
	assert.Nil(j.t, agent.Checkouts[0].Changes.Error)
	assert.Equal(j.t, j.mine, j.user.State())
	j.user.Git("fsck")
	if j.atTheEnd != nil {
		j.atTheEnd()
	}
}
