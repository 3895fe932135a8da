package update_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/idlegate"
	"github.com/spinney-app/spinney/internal/update"
	"github.com/spinney-app/spinney/internal/worktree"
)

// scene is a user's checkout with the files a, b and c, and an agent with a worktree of it.
type scene struct {
	t          *testing.T
	user, work *gitrepo.Repo
	id         string
	store      *store.Store
	log        *oplog.Log
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

// start gives the worktree whatever the steps leave uncommitted in the user's checkout.
func start(t *testing.T, steps ...func(user *gitrepo.Repo)) *scene {
	t.Helper()
	t.Parallel()
	s := &scene{t: t, user: gitrepo.Init(t), id: api.NewID()}
	for _, name := range []string{"a", "b", "c"} {
		s.user.Write(name, text(name))
	}
	s.user.Commit("Start")
	for _, step := range steps {
		step(s.user)
	}
	home, repo := gitrepo.TempDir(t), must(git.Open(t.Context(), s.user.Dir))(t)
	changes := must(snapshot.Take(t.Context(), repo))(t)
	made := must(worktree.Create(t.Context(), repo, worktree.Options{Home: home, Title: "Task", Changes: &changes}))(t)
	c := must(made.Checkout(s.user.Dir))(t)
	if made.HasChanges() {
		c.Start, c.Base = made.Base, must(repo.CommitTree(t.Context(), made.Tree, "Changes", made.Base))(t)
	}
	gate := idlegate.With(t, &api.Agent{ID: s.id, Title: "Task", Checkouts: []api.Checkout{c}})
	s.work, s.store, s.log = gitrepo.At(t, made.Path), gate.Store, oplog.New(gate.Store, filepath.Join(home, "journal"), gate)
	return s
}

func (s *scene) agent() api.Agent {
	return must(store.Get(s.t.Context(), s.store, func(tx *store.Tx) (api.Agent, error) { return tx.Agent(s.id) }))(s.t)
}

func (s *scene) agents(context.Context) ([]api.Agent, error) { return []api.Agent{s.agent()}, nil }

func (s *scene) update(resolve bool) (update.Result, error) {
	user := s.user.State()
	defer func() {
		after := s.user.State()
		after.Refs = user.Refs // the agent's branch is among them
		assert.Equal(s.t, user, after)
	}()
	return update.Run(s.t.Context(), s.log, s.agents, s.agent(), api.UpdateFromBase{Resolve: resolve})
}

func (s *scene) apply() (api.ApplyResult, error) {
	return integrate.Apply(s.t.Context(), s.log, s.agents, s.agent(), api.Apply{})
}

func (s *scene) commit() (api.CommitResult, error) {
	return review.Commit(s.t.Context(), s.store, s.log, s.agent(), api.Commit{Message: "Work"}, func() error { return nil })
}

func (s *scene) changed() (files []string) {
	for _, file := range must(review.Changes(s.t.Context(), s.agent(), review.Query{}))(s.t).Files {
		files = append(files, fmt.Sprintf("%s +%d -%d", file.Path, file.Added, file.Removed))
	}
	return files
}

// text returns twenty lines, "a1" to "a20", with pairs of old and new lines replaced.
func text(prefix string, edits ...string) string {
	var content string
	for i := 1; i <= 20; i++ {
		content += fmt.Sprintf("%s%d\n", prefix, i)
	}
	for i := 0; i < len(edits); i += 2 {
		content = strings.Replace(content, edits[i]+"\n", edits[i+1]+"\n", 1)
	}
	return content
}

func TestUpdateKeepsCommittedStagedAndUncommittedWorkApart(t *testing.T) {
	s := start(t)
	s.work.Write("a", text("a", "a2", "committed"))
	own := s.work.Commit("Work")
	s.work.Write("a", text("a", "a2", "committed", "a8", "staged"))
	s.work.Git("add", "a")
	s.work.Write("a", text("a", "a2", "committed", "a8", "staged", "a13", "unstaged"))
	s.work.Write("untracked", "x\n")
	s.work.Git("update-index", "--assume-unchanged", "b")
	s.user.Write("a", text("a", "a19", "base"))
	s.user.Write("b", "base\n")
	s.user.Remove("c")
	tip := s.user.Commit("Moved on")
	before, agent := s.work.State(), s.agent()

	preview := must(update.Preview(t.Context(), s.log, agent))(t)
	assert.Equal(t, 1, preview.Behind)
	assert.Equal(t, "Moved on", preview.Roots[0].Commits[0].Subject)
	assert.Empty(t, preview.Conflicts)

	done := must(s.update(false))(t)
	assert.Equal(t, own+" "+tip, s.work.Git("log", "-1", "--format=%P"))
	assert.Equal(t, s.user.Git("log", "-1", "--format=%an"), s.work.Git("log", "-1", "--format=%an"))
	assert.Equal(t, text("a", "a2", "committed", "a19", "base"), s.work.Git("show", "HEAD:a")+"\n")
	assert.Equal(t, text("a", "a2", "committed", "a8", "staged", "a19", "base"), s.work.Git("show", ":a")+"\n")
	assert.Equal(t, "H a\nh b", s.work.Git("ls-files", "-v"))
	assert.Equal(t, []string{"a +3 -3", "untracked +1 -0"}, s.changed())
	assert.Nil(t, must(s.update(false))(t).Operation)

	after := s.work.State()
	undo := must(s.log.Undo(t.Context(), done.Operation.ID))(t)
	assert.Equal(t, before, s.work.State())
	assert.Equal(t, agent.Checkouts, s.agent().Checkouts)
	redo := must(s.log.Undo(t.Context(), undo.ID))(t)
	assert.Equal(t, after, s.work.State())

	s.user.Write("b", "changed again\n")
	assert.Equal(t, 2, must(s.apply())(t).Operation.FileCount, "only the agent's own work is applied")
	s.work.Commit("Since")
	_, err := s.log.Undo(t.Context(), redo.ID)
	assert.ErrorContains(t, err, "has committed or switched since")
}

func TestConflictsChangeNothingUnlessHandedToTheAgent(t *testing.T) {
	s := start(t)
	s.work.Write("a", text("a", "a2", "agent"))
	s.work.Commit("Work")
	s.work.Remove("b")
	s.user.Write("a", text("a", "a2", "base"))
	s.user.Write("b", text("b", "b2", "base"))
	s.user.Commit("Moved on")
	before := s.work.State()

	conflicts := must(update.Preview(t.Context(), s.log, s.agent()))(t).Conflicts
	require.Len(t, conflicts, 2)
	assert.Equal(t, "base\n", conflicts[0].Hunks[0].Yours)
	assert.Equal(t, "The base branch changed it, and the agent deleted it.", conflicts[1].Reason)
	_, err := s.update(false)
	require.True(t, api.HasCode(err, api.CodeConflict), err)
	assert.Equal(t, []string{"a", "b"}, api.AsError(err).Paths)
	assert.Equal(t, before, s.work.State())

	must(s.log.Undo(t.Context(), must(s.update(true))(t).Operation.ID))(t)
	assert.Equal(t, before, s.work.State())

	assert.Contains(t, must(s.update(true))(t).Prompt, fmt.Sprintf("%q", s.work.Path("a")))
	assert.Regexp(t, `<<< the user, for agent \w+\nbase\n=+\nagent\n>+ you`, s.work.Read("a"))
	assert.Equal(t, s.user.Read("b"), s.work.Read(".spinney-conflicts/user/b"))
	assert.Empty(t, s.work.Git("diff", "HEAD", s.user.Head()), "no marker is committed")
	_, err = s.apply()
	assert.True(t, api.HasCode(err, api.CodeConflict), err)
	_, err = s.commit()
	assert.True(t, api.HasCode(err, api.CodeConflict), err)

	s.work.Write("a", text("a", "a2", "both"))
	s.work.Remove(".spinney-conflicts")
	assert.Equal(t, []string{"a +1 -1", "b +0 -20"}, s.changed())
	assert.Contains(t, must(s.apply())(t).Warnings[0], `"b" by keeping its own side`)
	assert.Equal(t, text("a", "a2", "both"), s.user.Read("a"))
}

func TestAppliedWorkThatWasCommittedDoesNotConflictWithWhatFollowed(t *testing.T) {
	s := start(t)
	s.work.Write("new", "first\n")
	s.work.Write("b", text("b", "b2", "applied"))
	must(s.apply())(t)
	s.user.Git("add", "new")
	s.user.Git("commit", "--message", "Take one file")
	s.work.Write("new", "second\n")

	must(s.update(false))(t)
	assert.Equal(t, s.user.Head(), s.work.Head())
	assert.Equal(t, []string{"b +1 -1", "new +1 -1"}, s.changed())
	s.user.Write("b", text("b", "b2", "edited by the user"))
	assert.Equal(t, 1, must(s.apply())(t).Operation.FileCount, "what was applied is not applied again")
	assert.Equal(t, "second\n", s.user.Read("new"))
}

func TestTheUsersOwnChangesNeverBecomeTheAgents(t *testing.T) {
	s := start(t, func(user *gitrepo.Repo) {
		user.Write("a", text("a", "a2", "draft"))
		user.Write("mine", "still uncommitted\n")
	})
	s.work.Write("b", text("b", "b2", "agent"))
	s.user.Write("a", text("a", "a2", "final"))
	s.user.Git("commit", "--all", "--message", "Finished")

	assert.Contains(t, must(s.update(false))(t).Operation.Warnings[0], `changes of yours to "a"`)
	assert.Equal(t, s.user.Read("a"), s.work.Read("a"))
	assert.True(t, s.work.Exists("mine"))
	assert.Equal(t, []string{"b +1 -1"}, s.changed())
	assert.Equal(t, 1, must(s.apply())(t).Operation.FileCount)
}

func TestUpdateAfterTheAgentsOwnMergeOnlyMovesItsBase(t *testing.T) {
	s := start(t)
	s.work.Write("a", "agent\n")
	s.work.Commit("Work")
	s.user.Write("b", "base\n")
	s.work.Git("merge", "--no-edit", s.user.Commit("Moved on"))
	before := s.work.State()
	require.Len(t, s.changed(), 2)

	must(s.update(false))(t)
	assert.Equal(t, before, s.work.State())
	assert.Equal(t, []string{"a +1 -20"}, s.changed())
}

func TestWhatCannotBeUpdatedSaysWhy(t *testing.T) {
	s := start(t)
	for why, change := range map[string]func(*api.Agent){
		"is promoted":           func(a *api.Agent) { a.Promotion = &api.Promotion{} },
		"in your main checkout": func(a *api.Agent) { a.Checkouts[0].Kind = api.CheckoutMain },
		"not from a branch":     func(a *api.Agent) { a.Checkouts[0].BaseBranch = "" },
		"gone is no longer in":  func(a *api.Agent) { a.Checkouts[0].BaseBranch = "gone" },
	} {
		agent := s.agent()
		change(&agent)
		_, err := update.Run(t.Context(), s.log, s.agents, agent, api.UpdateFromBase{})
		assert.True(t, api.HasCode(err, api.CodeRefused), why)
		assert.ErrorContains(t, err, why)
	}
}
