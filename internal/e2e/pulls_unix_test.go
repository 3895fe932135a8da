//go:build unix

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/testkit/fakegithub"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

// publisher is a world whose user is signed in to a GitHub.
type publisher struct {
	*world
	hub *fakegithub.Server
}

func newPublisher(t *testing.T, user string) *publisher {
	t.Parallel()
	p := &publisher{world: &world{t: t, repo: gitrepo.New(t), Home: testhome.New(t, program(t, "spinney"))}, hub: fakegithub.Start(t)}
	p.Env = append(p.Env, "HUB_TOKEN="+p.hub.Token(user))
	settings := scriptedSettings(t)
	settings["forges"], settings["forgePollSeconds"] = map[string]any{p.hub.URL: map[string]any{"kind": "github", "tokenEnv": "HUB_TOKEN"}}, 0.2
	p.WriteSettings(settings)
	p.c = p.Connect()
	p.workspace = must(p.c.AddWorkspace(p.Ctx, api.AddWorkspace{Roots: []string{p.repo.Dir}, Trust: true}))(t)
	return p
}

func (p *publisher) publish(name string, local *gitrepo.Repo, remote string) *fakegithub.Repo {
	repo := p.hub.Create(name, local)
	local.Git("remote", "add", remote, repo.URL)
	return repo
}

// publications runs a command that prints them.
func (w *world) publications(args ...string) (all api.Publications) {
	w.t.Helper()
	require.NoError(w.t, json.Unmarshal([]byte(w.Run(append(args, "--json")...)), &all))
	return all
}

func (w *world) nextStepIs(id string, next api.NextStep) api.Publication {
	w.t.Helper()
	first := must(w.c.PullRequests(w.Ctx, id, true))(w.t).Roots[0]
	require.Equal(w.t, next, first.Next, "%s %+v", first.Why, first.Error)
	return first
}

// refusedWith runs a command that must end with a status, and say some words.
func (w *world) refusedWith(status int, words string, args ...string) {
	w.t.Helper()
	cmd := w.Command(args...)
	output, _ := cmd.CombinedOutput()
	require.Equal(w.t, status, cmd.ProcessState.ExitCode(), "%s", output)
	require.Contains(w.t, string(output), words)
}

func (w *world) untilLinked(id string, met func(api.PullRequestLink) bool) api.Agent {
	w.t.Helper()
	return w.until(id, func(a api.Agent) bool { return len(a.PullRequests) > 0 && met(a.PullRequests[0]) })
}

// publishShot has an agent save an image, and attaches it. The comment must show it from the repository given.
func (p *publisher) publishShot(id string, pull *fakegithub.Pull, in *fakegithub.Repo) {
	p.t.Helper()
	turns := must(p.c.Agent(p.Ctx, id))(p.t).Agent.Turns
	p.send(id, `run printf 'GIF89a\000' > "$SPINNEY_ARTIFACTS/shot.gif"`)
	p.until(id, func(a api.Agent) bool { return a.Turns > turns && a.Status == api.StatusDone })
	p.refusedWith(3, "committed to "+in.Name, "artifacts", id, "--attach")
	for range 2 {
		p.Run("artifacts", id, "--attach", "--publish")
	}
	commit := in.Git("for-each-ref", "--format=%(objectname)", "refs/artifacts")
	file, comments := in.Git("ls-tree", "--name-only", commit), pull.View().Comments
	require.Len(p.t, comments, 1)
	assert.Contains(p.t, comments[0].Body, "![shot.gif]("+p.hub.URL+"/"+in.Name+"/raw/"+commit+"/"+file+")")
	assert.Equal(p.t, "GIF89a\x00", in.File(commit, file))
}

func TestAPullRequestFromItsDraftToItsMerge(t *testing.T) {
	p := newPublisher(t, fakegithub.Owner)
	p.repo.Write(".github/PULL_REQUEST_TEMPLATE.md", "## Summary\n\n## Testing\n\n- [ ] By hand\n")
	p.giveApprovedChecks(map[string]any{"test": "true"})
	repo := p.publish("owner/app", p.repo, "work")
	config := p.repo.Read(".git/config")
	agent := p.finishWith(api.StartAgent{Title: "Limit checkout", Prompt: script(`write limit.txt "one\ntwo"`, "say Adds a limit.")})
	id, branch := agent.ID, agent.Checkouts[0].Branch
	p.untilVerdict(id, api.VerdictPassed)
	assert.Equal(t, 1, p.nextStepIs(id, api.NextOpen).Uncommitted)
	preview := p.Run("pr", "preview", id)

	var clicks sync.WaitGroup
	for range 3 {
		clicks.Go(func() {
			_, err := p.c.OpenPullRequests(p.Ctx, id, api.OpenPullRequests{Draft: true})
			assert.NoError(t, err)
		})
	}
	clicks.Wait()
	require.Len(t, repo.Pulls(), 1)
	pull := repo.Pull(1)
	opened := pull.View()
	assert.Equal(t, []any{"Limit checkout", "main", branch, true}, []any{opened.Title, opened.Base, opened.Head, opened.Draft})
	assert.Regexp(t, "(?s)## Summary\n\nAdds a limit.*`limit.txt` added.*## Testing.*- test \\(`true`\\): passed\n\n- \\[ \\] By hand", opened.Body)
	assert.Equal(t, opened.Title+"\n\n"+opened.Body+"\n", preview)
	assert.Equal(t, config, p.repo.Read(".git/config"))
	assert.Contains(t, p.Run("pr", id), pull.URL)

	p.mark(id, api.UpdateAgent{Unread: new(false)})
	pull.Check(fakegithub.Check{Name: "unit", State: fakegithub.Failed, Log: "expected 2, got 3"})
	p.untilLinked(id, func(link api.PullRequestLink) bool { return link.CI == api.CIFailed })
	p.until(id, func(a api.Agent) bool { return a.Unread })
	p.nextStepIs(id, api.NextFixCI)
	assert.Contains(t, p.Run("pr", "log", id), "expected 2, got 3")

	pull.Thread(fakegithub.Reviewer, "limit.txt", 2, "Why two?")
	p.anotherTurn(id, `write limit.txt "zero\none\ntwo"`)
	thread := p.nextStepIs(id, api.NextPush).PullRequest.Threads[0]
	assert.Equal(t, &api.ThreadPlace{Path: "limit.txt", Line: 3}, thread.Place)
	p.Run("pr", "ready", id)
	p.refusedWith(3, "1 uncommitted file that #1 lacks", "pr", "merge", id)
	p.Run("push", id, "-m", "Start from zero")
	p.nextStepIs(id, api.NextAddressComments)
	for range 2 {
		p.Run("pr", "reply", id, "It is the limit.", "--thread", thread.ID)
	}
	assert.Len(t, pull.View().Threads[0].Comments, 2)

	theirs := repo.Commit(fakegithub.Reviewer, branch, "Add a note", map[string]string{"note.txt": "x\n"})
	p.refusedWith(3, "1 commit that the agent lacks", "push", id)
	assert.Equal(t, theirs, repo.Tip(branch))
	assert.Equal(t, 1, p.nextStepIs(id, api.NextPull).Unpulled)
	p.Run("pr", "pull", id)
	p.nextStepIs(id, api.NextMerge)
	p.refusedWith(3, "moved on", "pr", "merge", id, "--head", opened.HeadCommit)
	assert.False(t, must(p.c.Agent(p.Ctx, id))(t).Agent.Settled)
	assert.Equal(t, api.NextDone, p.publications("pr", "merge", id, "--method", "squash", "--head", theirs).Roots[0].Next)
	assert.True(t, must(p.c.Agent(p.Ctx, id))(t).Agent.Settled)
	assert.Equal(t, "zero\none\ntwo", strings.TrimSpace(repo.File("main", "limit.txt")))
	p.Run("pr", id)
	assert.Len(t, repo.Pulls(), 1, "there is nothing new")

	repo.DeleteBranch(branch)
	p.anotherTurn(id, "write more.txt x")
	p.nextStepIs(id, api.NextOpen)
	written := must(p.c.DraftPullRequests(p.Ctx, id, api.DraftProposals{AskAgent: true}))(t).Proposals[0]
	assert.Regexp(t, `(?s)By hand.*\+\+\+ b/more.txt.*## Checks`, written.Body, "the scripted agent repeats the question")
	assert.NotContains(t, written.Body, "limit.txt")
	p.refusedWith(3, "its branch was deleted", "push", id)
	second := p.publications("pr", id, "--title", "Add more")
	assert.Equal(t, []any{2, "Add more"}, []any{second.Roots[0].PullRequest.Number, repo.Pull(2).View().Title})
	assert.Contains(t, strings.Join(second.Warnings, " "), "#1 was squashed")
	p.anotherTurn(id, `write limit.txt "zero\none\nthree"`)
	p.Run("pr", "update", id)
	assert.Empty(t, p.publications("push", id).Warnings)
	assert.Equal(t, "1\t1\tlimit.txt\n1\t0\tmore.txt", strings.TrimSpace(repo.Git("diff", "--numstat", "main..."+branch)), "the squashed lines neither conflict nor show again")
}

func TestLinkedPullRequestsSettleTheirAgentWhenAllAreMerged(t *testing.T) {
	p := newPublisher(t, fakegithub.Owner)
	lib, untouched := p.repositoryBeside("lib"), p.repositoryBeside("untouched")
	app, shared, quiet := p.publish("owner/app", p.repo, "origin"), p.publish("owner/lib", lib, "origin"), p.publish("owner/untouched", untouched, "origin")
	p.workOn(p.repo.Dir, lib.Dir, untouched.Dir)
	id := p.finish("write a.txt x", "write ../lib/b.txt y").ID

	shared.RejectPushes("The library is frozen")
	_, err := p.c.OpenPullRequests(p.Ctx, id, api.OpenPullRequests{})
	failure := requireCode(t, api.CodePushRejected, err)
	assert.Contains(t, failure.Output, "The library is frozen")
	assert.Contains(t, failure.Message, app.Pull(1).URL+" is open")

	shared.RejectPushes("")
	before := app.Pull(1).View().Body
	p.Run("pr", id)
	assert.Equal(t, []int{1, 1, 0}, []int{len(app.Pulls()), len(shared.Pulls()), len(quiet.Pulls())})
	assert.True(t, strings.HasPrefix(app.Pull(1).View().Body, before))
	assert.Contains(t, app.Pull(1).View().Body, shared.Pull(1).URL)
	assert.Contains(t, shared.Pull(1).View().Body, app.Pull(1).URL)
	p.refusedWith(2, "which root", "pr", "merge", id)

	p.Run("pr", "merge", id, "--root", "lib")
	assert.False(t, must(p.c.Agent(p.Ctx, id))(t).Agent.Settled)
	app.Commit(fakegithub.Reviewer, app.Pull(1).View().Head, "Tidy up", map[string]string{"tidy.txt": "x\n"})
	app.Pull(1).Merge(fakegithub.Reviewer, "squash")
	app.DeleteBranch(app.Pull(1).View().Head)
	p.until(id, func(a api.Agent) bool { return a.Settled })

	// The user has not pulled, and would otherwise miss the other agent's worktrees less.
	other := p.finish("write c.txt z")
	p.mark(other.ID, api.UpdateAgent{Settled: new(true)})
	p.mark(id, api.UpdateAgent{Settled: new(false), Unread: new(true)})
	p.limit(map[string]any{"worktreeMaxCount": 3})
	p.gc()
	assert.NotNil(t, must(p.c.Agent(p.Ctx, id))(t).Agent.Discarded, "squashed work counts as merged")
	assert.Nil(t, must(p.c.Agent(p.Ctx, other.ID))(t).Agent.Discarded)
	p.nextStepIs(id, api.NextDone)
}

func TestAPullRequestFromAFork(t *testing.T) {
	p := newPublisher(t, fakegithub.Stranger)
	repo := p.publish("owner/app", p.repo, "origin")
	agent := p.finishWith(api.StartAgent{Title: "Fix", Permissions: api.PermissionsAuto, Prompt: "write a.txt x"})
	assert.True(t, p.nextStepIs(agent.ID, api.NextOpen).NeedsFork)
	p.refusedWith(1, "--fork", "pr", agent.ID)
	p.Run("pr", agent.ID, "--fork")
	wait, open := p.gate()
	p.send(agent.ID, "write b.txt half", "say Halfway", wait, "write b.txt whole")
	p.untilSaid(agent.ID, "Halfway")
	assert.Contains(t, p.nextStepIs(agent.ID, api.NextWait).Why, "working")
	push := p.Command("push", agent.ID)
	require.NoError(t, push.Start())
	open()
	require.NoError(t, push.Wait())
	assert.Equal(t, "whole", p.checkout(agent).Git("show", "HEAD:b.txt"))
	fork := p.hub.Repo("stranger/app")
	assert.Equal(t, []string{"stranger/app", p.checkout(agent).Head(), ""}, []string{repo.Pull(1).View().HeadRepo, fork.Tip("spinney/fix"), repo.Tip("spinney/fix")})
	assert.Contains(t, p.nextStepIs(agent.ID, api.NextWait).Why, "who may merge")
	p.publishShot(agent.ID, repo.Pull(1), fork)
	assert.Empty(t, repo.Git("for-each-ref", "refs/artifacts"))

	p.repo.Git("remote", "rename", "origin", "upstream")
	p.repo.Git("remote", "add", "origin", fork.URL)
	p.Run("pr", p.finishWith(api.StartAgent{Title: "Other", Prompt: "write c.txt z"}).ID)
	assert.Equal(t, "stranger/app", repo.Pull(2).View().HeadRepo)
	assert.Empty(t, fork.Pulls())

	namesake := p.finishWith(api.StartAgent{Title: "Taken", Prompt: "write d.txt z"})
	fork.Commit(fakegithub.Stranger, "spinney/taken", "Unrelated", map[string]string{"e.txt": "x\n"})
	repo.OpenPull(fakegithub.Stranger, "stranger:spinney/taken", "main", "Unrelated", "")
	p.refusedWith(3, "with other work", "pr", namesake.ID)
	assert.Empty(t, must(p.c.Agent(p.Ctx, namesake.ID))(t).Agent.PullRequests)
}

func TestARemoteAgentsPullRequestFromHomeAndFromItsHost(t *testing.T) {
	p := newPublisher(t, fakegithub.Owner)
	repo := p.publish("owner/app", p.repo, "origin")
	p.repo.Git("config", "core.hooksPath", "hooks")
	ran := filepath.Join(t.TempDir(), "ran")
	h := p.addSSHHost("box")
	c := p.finishCopied(h, "Far", "write a.txt x")
	c.there.Write("hooks/pre-push", "#!/bin/sh\n: >"+ran+"\n")
	c.there.Chmod("hooks/pre-push", 0o755)

	opened := p.publications("pr", c.ID).Roots[0]
	assert.Equal(t, []string{c.there.Head(), c.there.Head()}, []string{opened.PullRequest.HeadCommit, c.here.Head()})
	assert.Empty(t, c.there.Git("status", "--porcelain"))
	assert.NoFileExists(t, ran, "a hook that came from the host")
	assert.False(t, must(p.c.Agent(p.Ctx, c.ID))(t).Agent.Settled)

	c.turn("write b.txt y")
	p.Run("push", c.ID)
	assert.Equal(t, c.there.Head(), repo.Tip("spinney/far"))
	p.publishShot(c.ID, repo.Pull(1), repo)

	// Once it has the token, the host's own daemon finds that pull request, though it lacks the base's newer commits.
	repo.Commit(fakegithub.Reviewer, "main", "Move on", map[string]string{"later.txt": "x\n"})
	p.Run("forge", "send", h.Name, p.hub.URL)
	c.turn("write c.txt z")
	there := must(h.client().OpenPullRequests(p.Ctx, c.ID, api.OpenPullRequests{}))(t).Roots[0]
	assert.Equal(t, []any{1, c.there.Head(), 1}, []any{there.PullRequest.Number, repo.Tip("spinney/far"), len(repo.Pulls())})
	p.nextStepIs(c.ID, api.NextMerge)

	// A host that reports someone else's pull request as the agent's is not believed.
	repo.Commit(fakegithub.Reviewer, "release", "Prepare", map[string]string{"version.txt": "2\n"})
	repo.OpenPull(fakegithub.Reviewer, "release", "main", "Release", "")
	h.cut()
	h.killDaemon()
	site := must(store.Open(p.Ctx, filepath.Join(h.Dir, "spinney.db")))(t)
	require.NoError(t, site.Write(p.Ctx, func(tx *store.Tx) error {
		told, err := tx.Agent(c.ID)
		if err != nil {
			return err
		}
		link := &told.PullRequests[0]
		told.Model, link.Number, link.URL, link.Head = "large", 2, repo.Pull(2).URL, "release"
		return tx.PutAgent(told)
	}))
	require.NoError(t, site.Close())
	h.mend()
	p.Run("push", c.ID)
	p.until(c.ID, func(a api.Agent) bool { return a.Model == "large" })
	assert.Equal(t, 1, p.nextStepIs(c.ID, api.NextMerge).PullRequest.Number)

	p.mark(c.ID, api.UpdateAgent{Settled: new(false)})
	h.cut()
	repo.Pull(1).Merge(fakegithub.Reviewer, "merge")
	p.untilLinked(c.ID, func(link api.PullRequestLink) bool { return link.State == api.PullRequestMerged })
	p.until(c.ID, func(a api.Agent) bool { return a.Settled })
}

func TestPushingToAnUnknownForge(t *testing.T) {
	w := newWorld(t)
	lfs, err := exec.LookPath("git-lfs")
	require.NoError(t, err, "this needs Git LFS, which `make test` installs")
	require.NoError(t, os.Symlink(lfs, filepath.Join(filepath.Dir(w.Dir), "bin", "git-lfs")))
	w.repo.Git("lfs", "install", "--local", "--skip-repo")
	agent := w.finishWith(api.StartAgent{Title: "Fix", Prompt: script("write a.txt x", "write .env KEY=1")})
	id, mine := agent.ID, w.checkout(agent)
	w.refusedWith(3, "no remote", "pr", id)

	bare := gitrepo.At(t, gitrepo.TempDir(t))
	w.repo.Git("clone", "--quiet", "--bare", ".", bare.Dir)
	bare.Write("hooks/post-receive", "#!/bin/sh\necho 'Open one at https://example.com/app/compare/fix'\n")
	bare.Chmod("hooks/post-receive", 0o755)
	w.repo.Git("remote", "add", "origin", "file://"+bare.Dir)
	w.repo.Git("config", "push.followTags", "true")
	w.repo.Git("tag", "--message", "Private", "private")
	w.refusedWith(3, "may hold secrets", "pr", id)
	mine.Remove(".env")
	w.repo.Hook("pre-push", "echo The tests fail; exit 1")
	w.refusedWith(3, "The tests fail", "pr", id)

	w.repo.Hook("pre-commit", "exit 1")
	mine.Write(".gitattributes", "*.bin filter=lfs -text\n")
	mine.Write("large.bin", "large\n")
	assert.Contains(t, w.Run("pr", id, "--no-verify"), "https://example.com/app/compare/fix")
	assert.Equal(t, "refs/heads/main\nrefs/heads/spinney/fix", bare.Git("for-each-ref", "--format=%(refname)"))
	assert.Equal(t, []string{w.repo.Head(), mine.Head()}, strings.Fields(bare.Git("rev-parse", "main", "spinney/fix")))
	assert.Len(t, must(filepath.Glob(bare.Path("lfs/objects/*/*/*")))(t), 1)
	w.nextStepIs(id, api.NextDone)

	mine.Git("switch", "--quiet", "--detach")
	w.refusedWith(3, "detached", "push", id)
	w.repo.Write("notes.txt", "the user's own\n")
	inMain := w.finishInMain("write b.txt y")
	w.refusedWith(3, "does not push to a base branch", "pr", inMain.ID)
	assert.Equal(t, "?? b.txt\n?? notes.txt", w.repo.Git("status", "--porcelain"))
	w.repo.Git("switch", "--quiet", "--create", "feature")
	w.repo.Git("remote", "set-url", "origin", must(filepath.Rel(w.repo.Dir, bare.Dir))(t))
	bare.Git("branch", "feature", "main")
	w.refusedWith(3, "others may share", "push", inMain.ID)
	w.Run("pr", inMain.ID, "--no-verify", "--base", "main")
	assert.Equal(t, "README.md\nb.txt", bare.Git("ls-tree", "--name-only", "feature"))

	mine.Git("switch", "--quiet", "spinney/fix")
	mine.Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", bare.Dir, "lib")
	lib := gitrepo.At(t, mine.Path("lib")).With(w.Env...)
	lib.Git("commit", "--quiet", "--allow-empty", "--message", "Only here")
	w.refusedWith(3, `The submodule "lib"`, "push", id, "--no-verify")
	lib.Git("push", "--quiet", "origin", "HEAD:refs/heads/lib")
	w.Run("push", id, "--no-verify")
	assert.Equal(t, mine.Head(), bare.Git("rev-parse", "spinney/fix"))
}
