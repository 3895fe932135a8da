//go:build unix

package e2e

import (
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

// copied is an agent on a host, with its worktree there and the copy here.
type copied struct {
	api.Agent
	w           *world
	there, here *gitrepo.Repo
}

func (w *world) finishCopied(h *sshHost, title string, steps ...string) *copied {
	w.t.Helper()
	started := w.startWith(api.StartAgent{Title: title, Host: h.Name, Permissions: api.PermissionsAuto, Prompt: script(steps...)})
	return w.copied(started.ID, h)
}

func (w *world) copied(id string, h *sshHost) *copied {
	w.t.Helper()
	a := w.until(id, func(a api.Agent) bool {
		return a.MoveError != nil || a.Moving == nil && !a.Status.Busy() && (a.Remote == nil || a.Checkouts[0].Copy != "")
	})
	require.Nil(w.t, a.MoveError)
	require.Equal(w.t, []any{h.Name, api.StatusDone}, []any{a.Host, a.Status}, "%+v", a.Error)
	return &copied{Agent: a, w: w, there: gitrepo.At(w.t, a.Checkouts[0].Path), here: gitrepo.At(w.t, a.Checkouts[0].Copy)}
}

// turn runs one more, and returns the last that the agent said.
func (c *copied) turn(steps ...string) string {
	c.w.t.Helper()
	before := must(c.w.c.Agent(c.w.Ctx, c.ID))(c.w.t).Agent.Turns
	c.w.send(c.ID, append(steps, "briefing")...)
	c.untilTurn(before + 1)
	return c.w.lastSaid(c.ID)
}

func (c *copied) untilTurn(number int) {
	c.w.t.Helper()
	c.Agent = c.w.until(c.ID, func(a api.Agent) bool { return a.Turns >= number && !a.Status.Busy() })
	require.Equal(c.w.t, api.StatusDone, c.Status, "%+v", c.Error)
}

func (c *copied) revert(path string) (*api.Operation, error) {
	done, err := c.w.c.Revert(c.w.Ctx, c.ID, api.Revert{Files: []api.FileChoice{{Path: path}}})
	return done.Operation, err
}

func (c *copied) untilLink(state api.LinkState) {
	c.w.t.Helper()
	c.w.until(c.ID, func(a api.Agent) bool { return a.Remote.Link == state })
}

// notices returns those that have some words in them, once all that waits for the host has reached it.
func (c *copied) notices(words string) []string {
	c.w.t.Helper()
	c.turn()
	return slices.DeleteFunc(c.w.texts(c.ID, api.ItemNotice), func(notice string) bool { return !strings.Contains(notice, words) })
}

func (c *copied) requireInStep() {
	c.w.t.Helper()
	require.Equal(c.w.t, c.there.Files(), c.here.Files())
	require.Equal(c.w.t, c.there.Head(), c.here.Head())
	require.Equal(c.w.t, c.there.Git("status", "--porcelain"), c.here.Git("status", "--porcelain"))
}

func (w *world) operationKinds() (kinds []api.OperationKind) {
	for _, op := range slices.Backward(must(w.c.Operations(w.Ctx))(w.t)) {
		if op.Kind != api.OperationMove {
			kinds = append(kinds, op.Kind)
		}
	}
	return kinds
}

func TestARemoteAgentIsReviewedAppliedUpdatedAndLandedThroughItsCopy(t *testing.T) {
	w := newWorld(t)
	settings := scriptedSettings(t)
	settings["ide"], settings["ideCommand"] = "command", []string{program(t, "true")}
	w.WriteSettings(settings)
	h := w.addSSHHost("box")
	c := w.finishCopied(h, "Remote", "write one.txt one", "run git add one.txt && git commit -qm One", "write two.txt two")

	assert.Equal(t, []string{"one.txt", "two.txt"}, w.changed(c.ID, api.ScopeAll))
	assert.Equal(t, []string{"two.txt"}, w.changed(c.ID, api.ScopeUncommitted))
	c.turn("write three.txt three")
	assert.Equal(t, []string{"three.txt"}, w.changed(c.ID, api.ScopeTurn))
	assert.Contains(t, w.Run("diff", c.ID), "+three")
	assert.Len(t, must(w.c.Evidence(w.Ctx, c.ID))(t).FilesChanged, 3)
	assert.Contains(t, must(w.c.OpenInIDE(w.Ctx, c.ID, api.OpenInIDE{}))(t).Command, c.here.Dir)
	_, err := w.c.Promote(w.Ctx, c.ID)
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "--to local")

	reverted := must(c.revert("three.txt"))(t)
	assert.False(t, c.there.Exists("three.txt"))
	assert.Equal(t, 2, must(w.c.Agent(w.Ctx, c.ID))(t).Agent.Checkouts[0].Changes.Files)
	assert.Contains(t, c.turn(), `"three.txt"`)
	w.undo(reverted.ID)
	assert.Equal(t, "three\n", c.there.Read("three.txt"))

	c.there.Write("README.md", "by hand on the host\n")
	w.repo.Write("README.md", "the user's\n")
	_, err = w.c.Apply(w.Ctx, c.ID, api.Apply{})
	assert.Equal(t, []string{"README.md"}, requireCode(t, api.CodeConflict, err).Paths)
	must(w.c.Resolve(w.Ctx, c.ID))(t)
	c.untilTurn(4)
	assert.Contains(t, w.lastSaid(c.ID), c.there.Path("README.md"), "the prompt names the file as the agent knows it")
	assert.Contains(t, c.there.Read("README.md"), "<<<<<<<")

	must(w.c.Rewind(w.Ctx, c.ID, api.Rewind{Turn: 2, Conversation: true}))(t)
	assert.NotContains(t, c.there.Read("README.md"), "<<<<<<<")
	assert.Equal(t, []string{"one.txt", "three.txt", "two.txt"}, w.applied(c.ID))
	assert.Equal(t, "the user's\n", w.repo.Read("README.md"), "the rewind took the user's side out of the apply base too")
	w.undo("latest")

	tip := w.repo.Commit("The user's")
	lock := c.there.Git("rev-parse", "--path-format=absolute", "--git-path", "index.lock")
	require.NoError(t, os.WriteFile(lock, nil, 0o600))
	_, err = w.c.UpdateFromBase(w.Ctx, c.ID, api.UpdateFromBase{})
	require.ErrorContains(t, err, "could not be carried out on box, and was taken back")
	require.NoError(t, os.Remove(lock))
	c.requireInStep()
	updated := must(w.c.UpdateFromBase(w.Ctx, c.ID, api.UpdateFromBase{}))(t)
	assert.Equal(t, 1, updated.Commits)
	c.requireInStep()
	c.turn()
	onHost := must(h.client().Agent(w.Ctx, c.ID))(t).Agent
	assert.Equal(t, []string{tip, tip}, []string{onHost.Checkouts[0].Base, c.Checkouts[0].Base})
	assert.Equal(t, []int{3, 4}, onHost.RewoundTurns)

	rival := w.worked("Rival", "write two.txt another")
	assert.Equal(t, c.ID, w.untilClashes(rival.ID, 1)[0].With)
	must(c.revert("two.txt"))(t)
	w.untilClashes(c.ID, 0)

	w.land(c.ID, api.LandSquash, api.LandingLanded)
	assert.Equal(t, "three", w.repo.Git("show", "HEAD:three.txt"))
	assert.Len(t, c.notices("Landed on"), 1)
	assert.Equal(t, []api.OperationKind{
		api.OperationRevert, api.OperationUndo, api.OperationResolve, api.OperationRewind, api.OperationApply, api.OperationUndo,
		api.OperationUpdate, api.OperationUndo, api.OperationUpdate, api.OperationRevert, api.OperationLand,
	}, w.operationKinds(), "keeping the copy in step is no operation of the user's")
}

func TestEditsInACopyReachTheAgentOrAreKept(t *testing.T) {
	w := newWorld(t)
	h := w.addSSHHost("box")
	c := w.finishCopied(h, "Remote", "write shared.txt first", "write other.txt first")
	w.changed(c.ID, api.ScopeAll)

	c.here.Write("mine.txt", "mine\n")
	c.turn("run cp mine.txt seen.txt")
	assert.Equal(t, "mine\n", c.there.Read("seen.txt"), "they are sent before its next turn")

	step, open := w.gate()
	w.send(c.ID, "say waiting", step)
	w.untilSaid(c.ID, "waiting")
	c.here.Write("mine.txt", "committed here\n")
	c.here.Git("add", "mine.txt")
	c.here.Git("commit", "-qm", "Mine")
	c.here.Write("shared.txt", "the user's\n")
	c.there.Write("shared.txt", "the agent's\n")
	c.there.Write("other.txt", "second\n")
	w.changed(c.ID, api.ScopeAll)
	assert.Equal(t, []string{"committed here\n", "the agent's\n", "second\n"}, []string{c.here.Read("mine.txt"), c.here.Read("shared.txt"), c.here.Read("other.txt")})
	assert.Equal(t, "mine\n", c.there.Read("mine.txt"), "nothing is written under a running turn")
	open()
	c.untilTurn(3)
	notices := c.notices("shared.txt")
	c.requireInStep()
	assert.Equal(t, "Mine", c.there.Git("log", "-1", "--format=%s"))
	saved := w.repo.Git("for-each-ref", "--format=%(refname)", "refs/spinney/set-aside/")
	require.Len(t, notices, 1)
	assert.Contains(t, notices[0], saved)
	assert.Equal(t, "the user's", w.repo.Git("show", saved+":shared.txt"))

	step, open = w.gate()
	w.send(c.ID, "say waiting again", step, "run cp mine.txt during.txt")
	w.untilSaid(c.ID, "waiting again")
	c.here.Write("mine.txt", "for the next turn\n")
	require.False(t, w.send(c.ID, "run cp mine.txt seen.txt").Queue[0].Undelivered, "the message does not wait for them here")
	open()
	c.untilTurn(6)
	assert.Equal(t, []string{"committed here\n", "for the next turn\n"}, []string{c.there.Read("during.txt"), c.there.Read("seen.txt")})

	step, open = w.gate()
	w.send(c.ID, "say waiting once more", step)
	w.untilSaid(c.ID, "waiting once more")
	c.here.Write("mine.txt", "too late\n")
	w.send(c.ID, "say without them")
	h.cut()
	open()
	w.Until(h.client(), c.ID, func(a api.Agent) bool { return a.Turns == 8 && a.Status == api.StatusDone }) // it does not wait for a machine that is away
	h.mend()
	c.untilTurn(8)
	c.turn()
	assert.Equal(t, "too late\n", c.there.Read("mine.txt"))

	require.NoError(t, os.RemoveAll(c.here.Dir))
	assert.Contains(t, w.changed(c.ID, api.ScopeAll), "seen.txt", "a copy that was deleted is made again")
	c = w.copied(c.ID, h)
	c.requireInStep()

	merging := c.there.Git("rev-parse", "--path-format=absolute", "--git-path", "MERGE_HEAD")
	require.NoError(t, os.WriteFile(merging, []byte(c.there.Head()+"\n"), 0o600))
	_, err := w.c.Apply(w.Ctx, c.ID, api.Apply{})
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, `merge is in progress in the worktree of "Remote" on box`)
}

func TestACopyWorksWhileItsHostCannotBeReached(t *testing.T) {
	w := newWorld(t)
	h := w.addSSHHost("box")
	c := w.finishCopied(h, "Remote", "write keep.txt keep", "write drop.txt drop")
	w.changed(c.ID, api.ScopeAll)

	h.cut()
	c.untilLink(api.LinkUnreachable)
	assert.Equal(t, []string{"drop.txt", "keep.txt"}, w.changed(c.ID, api.ScopeTurn))
	assert.Contains(t, must(w.c.PreviewApply(w.Ctx, c.ID))(t).Warnings[0], "box cannot be reached")
	assert.Contains(t, must(c.revert("drop.txt"))(t).Warnings[0], "before the agent's next turn")
	assert.Equal(t, []string{"keep.txt"}, w.applied(c.ID))
	w.undo("latest")
	_, err := w.c.Discard(w.Ctx, c.ID)
	assert.Contains(t, requireCode(t, api.CodeHostUnreachable, err).Message, "must first be saved")
	w.send(c.ID, "run echo * > listing.txt")
	assert.Contains(t, w.land(c.ID, api.LandSquash, api.LandingRefused).Error.Message, "A message is waiting")
	c.there.Write("meanwhile.txt", "on the host\n")
	w.Run("daemon", "stop")
	h.mend()
	w.c = w.Connect()
	c.untilTurn(2)
	assert.Equal(t, []string{"README.md", "keep.txt", "meanwhile.txt"}, strings.Fields(c.there.Read("listing.txt")), "the revert came before the message")
	assert.Len(t, c.notices("You reverted"), 1)
	w.changed(c.ID, api.ScopeAll)

	h.cut()
	c.untilLink(api.LinkUnreachable)
	w.repo.Write("README.md", "newer\n")
	w.repo.Write("base.txt", "newer\n")
	w.repo.Commit("Move on")
	update := must(w.c.UpdateFromBase(w.Ctx, c.ID, api.UpdateFromBase{}))(t).Operation
	c.there.Git("add", "keep.txt")
	c.there.Git("commit", "-qm", "Made while the update waited")
	h.mend()
	assert.NotContains(t, c.turn(), "merged the base branch")
	assert.Len(t, c.notices(update.Summary+" could not be carried out on box"), 1)
	assert.Equal(t, []string{"keep.txt", "listing.txt", "meanwhile.txt"}, w.changed(c.ID, api.ScopeAll))
	c.requireInStep()
	assert.Equal(t, []string{"keep.txt", "listing.txt", "meanwhile.txt"}, w.applied(c.ID), "what the update brought is not taken back out of the user's files")

	// A request to resolve goes with its conflicts, whether the user takes those back or the host cannot take them.
	h.cut()
	c.untilLink(api.LinkUnreachable)
	w.repo.Write("keep.txt", "the user's\n")
	c.here.Write("keep.txt", "the agent's\n")
	require.Len(t, must(w.c.Resolve(w.Ctx, c.ID))(t).Agent.Queue, 1)
	w.undo("latest")
	assert.Empty(t, w.expect(c.ID, api.StatusDone).Queue)
	must(w.c.Resolve(w.Ctx, c.ID))(t)
	require.Len(t, must(w.c.Resolve(w.Ctx, c.ID))(t).Agent.Queue, 2, "it only asks again")
	c.there.Write("keep.txt", "changed on the host\n")
	prompts := w.texts(c.ID, api.ItemPrompt)
	w.send(c.ID, "say after the conflicts")
	h.mend()
	w.untilSaid(c.ID, "after the conflicts")
	w.expect(c.ID, api.StatusDone)
	assert.Equal(t, append(prompts, "say after the conflicts"), w.texts(c.ID, api.ItemPrompt))
	assert.Equal(t, "changed on the host\n", c.there.Read("keep.txt"))

	w.send(c.ID, "say waiting", "wait")
	w.untilSaid(c.ID, "waiting")
	h.cut()
	c.untilLink(api.LinkUnreachable)
	_, err = c.revert("keep.txt")
	assert.Contains(t, requireCode(t, api.CodeHostUnreachable, err).Message, "in the middle of a turn")
}

func TestARemoteAgentIsCheckedThereAndDiscardedHere(t *testing.T) {
	w := newWorld(t)
	settings := scriptedSettings(t)
	settings["checkAfterTurn"], settings["worktreeMaxCount"] = false, 1
	w.WriteSettings(settings)
	w.repo.Write(".gitignore", "*.log\n")
	w.giveApprovedChecks(map[string]any{"test": "echo ran in $PWD; test -e fixed.txt"})
	h := w.addSSHHost("box")
	c := w.finishCopied(h, "Remote", "write work.txt work", "write build.log ignored")
	other := w.finishCopied(h, "Other", "run git init -q nested", "write nested/only.txt there")

	failed := w.freshChecks(c.ID)
	require.Equal(t, api.VerdictFailed, failed.Verdict)
	assert.Equal(t, w.repo.Dir, failed.Checks[0].Root)
	h.cut()
	c.untilLink(api.LinkUnreachable)
	assert.Equal(t, "ran in "+c.there.Dir+"\n", w.checkOutput(c.ID, failed.Checks[0]))
	assert.Equal(t, api.VerdictFailed, must(w.c.Checks(w.Ctx, c.ID))(t).Verdict)
	h.mend()
	c.here.Write("fixed.txt", "in the copy\n")
	assert.Equal(t, api.VerdictPassed, w.freshChecks(c.ID).Verdict)
	c.there.Write("work.txt", "edited since\n")
	assert.True(t, must(w.c.Checks(w.Ctx, c.ID))(t).Checks[0].Stale)

	assert.Empty(t, must(w.c.Cleanup(w.Ctx))(t).Discarded)
	require.NoError(t, os.WriteFile(h.Dir+"/settings.json", []byte(`{"worktreeMaxCount": 1}`), 0o600))
	assert.Empty(t, must(h.client().Cleanup(w.Ctx))(t).Discarded, "a host leaves that to the daemon that sent them")

	assert.Equal(t, "nested", must(w.c.Changes(w.Ctx, other.ID, api.ScopeAll))(t).Skipped[0].Path)
	other.there.Write("README.md", "stashed\n")
	other.there.Git("stash", "--quiet")
	_, err := w.c.Discard(w.Ctx, other.ID)
	assert.Equal(t, []string{"nested", "stash@{0}"}, requireCode(t, api.CodeRefused, err).Paths)

	c.there.Write("last.txt", "never pulled\n")
	discarded := must(w.c.Discard(w.Ctx, c.ID))(t)
	assert.NotNil(t, discarded.Agent.Discarded)
	assert.Equal(t, 1, len(discarded.Operation.Warnings), "%q", discarded.Operation.Warnings)
	assert.NoDirExists(t, c.there.Dir)
	assert.NoDirExists(t, c.here.Dir)
	w.undo("latest")
	restored := must(w.c.Agent(w.Ctx, c.ID))(t).Agent
	assert.Equal(t, []string{api.HostLocal, c.here.Dir}, []string{restored.Host, restored.Checkouts[0].Path})
	assert.Equal(t, []string{"fixed.txt", "last.txt", "work.txt"}, w.changed(c.ID, api.ScopeAll))
	assert.Equal(t, "edited since\n", c.here.Read("work.txt"))
}

func TestSubagentsOnAHostGetCopiesInEveryRoot(t *testing.T) {
	w := newWorld(t)
	h, library := w.addSSHHost("box"), w.repositoryBeside("library")
	w.workOn(w.repo.Dir, library.Dir)
	parent := w.finishCopied(h, "Parent", "write parent.txt parent")

	own := w.copied(w.startUnder(parent.Agent, api.StartSubagent{Prompt: script("write own.txt own", "write ../library/lib.txt lib")}).ID, h)
	shared := w.copied(w.startUnder(parent.Agent, api.StartSubagent{Prompt: "write shared.txt shared", Shared: new(true)}).ID, h)
	assert.NotEqual(t, parent.here.Dir, own.here.Dir)
	assert.Equal(t, parent.here.Dir, shared.here.Dir)
	assert.ElementsMatch(t, []string{"own.txt", "lib.txt"}, w.changed(own.ID, api.ScopeAll))
	assert.Equal(t, []string{"shared.txt"}, w.changed(shared.ID, api.ScopeTurn))

	w.until(parent.ID, func(a api.Agent) bool { return !a.Status.Busy() })
	must(own.revert("lib.txt"))(t)
	assert.NoFileExists(t, own.Checkouts[1].Path+"/lib.txt")
	must(w.c.Merge(w.Ctx, own.ID))(t)
	assert.Equal(t, []string{"own.txt", "parent.txt", "shared.txt"}, w.applied(parent.ID))

	// A comment names its file as the agent knows it.
	parent.turn("write ../library/notes.txt first")
	must(w.c.AddComment(w.Ctx, parent.ID, api.AddComment{Root: library.Dir, Path: "notes.txt", Line: 1, Text: "write ../library/notes.txt better"}))(t)
	assert.Equal(t, 1, must(w.c.SendComments(w.Ctx, parent.ID, api.SendComments{}))(t).Sent)
	parent.untilTurn(parent.Turns + 1)
	prompts, libraryThere := w.texts(parent.ID, api.ItemPrompt), gitrepo.At(t, parent.Checkouts[1].Path)
	assert.Contains(t, prompts[len(prompts)-1], libraryThere.Path("notes.txt"))
	assert.Equal(t, "better\n", libraryThere.Read("notes.txt"))
	assert.NotNil(t, must(w.c.Review(w.Ctx, parent.ID))(t).Comments[0].SentAt)

	// The user's definitions hold there too, and a subagent on another host than its parent has every root.
	must(w.c.SaveDefinition(w.Ctx, api.SaveDefinition{DefinitionSpec: api.DefinitionSpec{Name: "saved", Prompt: "Mind the commas."}}))(t)
	gitrepo.At(t, filepath.Join(filepath.Dir(w.Dir), "user")).Write(".claude/agents/own.md", "Mind the colons.\n")
	apart := func(host, definition, told string) {
		t.Helper()
		steps := script("run cp ../library/notes.txt "+definition+".txt", "write ../library/"+definition+".txt "+host, "briefing")
		child := w.startUnder(parent.Agent, api.StartSubagent{Host: host, Definition: definition, Prompt: steps})
		w.until(child.ID, func(a api.Agent) bool { return a.Host == h.Name && a.Epoch > 1 && a.Moving == nil && !a.Status.Busy() })
		assert.Contains(t, w.lastSaid(child.ID), told)
		w.expect(parent.ID, api.StatusDone)
		must(w.c.Merge(w.Ctx, child.ID))(t)
		assert.Equal(t, "better\n", gitrepo.At(t, parent.Checkouts[0].Path).Read(definition+".txt"))
		assert.Equal(t, host+"\n", gitrepo.At(t, parent.Checkouts[1].Path).Read(definition+".txt"))
	}
	parent.turn("call list_definitions")
	assert.Regexp(t, `(?s)- own: .*- saved: `, w.outcomesOf(parent.ID, "list_definitions")[0])
	apart(api.HostLocal, "own", "Mind the colons.")
	must(w.c.RemoveDefinition(w.Ctx, "saved"))(t)
	_, err := w.c.StartSubagent(w.Ctx, parent.ID, api.StartSubagent{Definition: "saved"})
	assert.Contains(t, requireCode(t, api.CodeInvalid, err).Message, "There is no definition")
	parent.Agent = w.moveTo(parent.ID, api.HostLocal).Agent
	must(w.c.SaveDefinition(w.Ctx, api.SaveDefinition{DefinitionSpec: api.DefinitionSpec{Name: "later", Prompt: "Mind the gap."}}))(t)
	apart(h.Name, "later", "Mind the gap.")
}
