//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/fakegithub"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestAPushGoesOverTheWebWhenSSHFails(t *testing.T) {
	p := newPublisher(t, fakegithub.Owner)
	repo := p.publish("owner/app", p.repo, "origin")
	p.repo.Git("remote", "set-url", "origin", "git@127.0.0.1:owner/app.git")
	p.repo.Git("config", "ssh.variant", "simple")
	standInForSSH := func(script string) { p.repo.Git("config", "core.sshCommand", script+" >&2; exit 255; :") }
	a := p.finishWith(api.StartAgent{Title: "Fix", Prompt: "write a.txt x"})
	mine := p.checkout(a)

	// The file comes while the remote is asked, as it would from a turn that was queued.
	standInForSSH(fmt.Sprintf("echo KEY=1 >'%s'; echo 'Permission denied (publickey).'", mine.Path(".env")))
	p.refusedWith(3, "may hold secrets", "pr", a.ID)
	mine.Remove(".env")

	standInForSSH("echo 'ERROR: Repository not found.'")
	p.Run("pr", a.ID)
	pushed := mine.Head()
	assert.Equal(t, pushed, repo.Pull(1).View().HeadCommit)

	p.repo.Git("remote", "set-url", "--push", "origin", "no_push")
	mine.Write("b.txt", "y\n")
	require.Error(t, p.Command("push", a.ID).Run())
	assert.Equal(t, pushed, repo.Tip("spinney/fix"), "the user has turned pushes off")
}

func TestASubmoduleRootIsPushedFirstAndOnlyWhatNeedsAForkGetsOne(t *testing.T) {
	p := newPublisher(t, fakegithub.Owner)
	source := p.repositoryBeside("source")
	library := p.hub.Create("reviewer/lib", source)
	library.Grant(fakegithub.Owner, "read")
	p.repo.Git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", source.Dir, "lib")
	p.repo.Commit("Add the library")
	lib := gitrepo.At(t, p.repo.Path("lib"))
	lib.Git("config", "user.name", "Test")
	lib.Git("config", "user.email", "test@example.com")
	lib.Git("remote", "set-url", "origin", library.URL)
	app := p.publish("owner/app", p.repo, "origin")
	p.workOn(p.repo.Dir, lib.Dir)
	id := p.finishWith(api.StartAgent{Title: "Both", Prompt: script("write lib/two 2", "write uses two")}).ID
	must(p.c.Commit(p.Ctx, id, "Use two"))(t)

	p.refusedWith(3, `The submodule "lib"`, "pr", id, "--root", p.repo.Dir)
	p.refusedWith(1, `The submodule "lib"`, "pr", id)
	assert.Empty(t, app.Tip("spinney/both"))

	p.anotherTurn(id, "write lib/three 3")
	p.Run("pr", id, "--fork")
	inner, outer := library.Pull(1).View(), app.Pull(1).View()
	assert.Equal(t, []string{"owner/lib", "owner/app"}, []string{inner.HeadRepo, outer.HeadRepo})
	assert.Contains(t, app.Git("ls-tree", outer.HeadCommit, "lib"), inner.HeadCommit)

	p.anotherTurn(id, "write lib/four 4")
	p.Run("push", id)
	assert.Contains(t, app.Git("ls-tree", outer.Head, "lib"), library.Pull(1).AwaitPush(inner.HeadCommit))
}

func TestOpeningIsFinishedAfterTheDaemonIsKilled(t *testing.T) {
	p := newPublisher(t, fakegithub.Owner)
	repo := p.publish("owner/app", p.repo, "origin")
	a := p.finishWith(api.StartAgent{Title: "Fix", Prompt: "write a.txt x"})

	// Git moves the remote-tracking branch once the push has arrived, and before Spinney has heard so.
	p.repo.Hook("reference-transaction", fmt.Sprintf(`case "$(cat)" in *refs/remotes/*) rm "$0"; kill -9 %d;; esac`, must(p.c.Daemon(p.Ctx))(t).PID))
	_, err := p.c.OpenPullRequests(p.Ctx, a.ID, api.OpenPullRequests{})
	require.Error(t, err)
	require.Equal(t, p.checkout(a).Head(), repo.Tip("spinney/fix"))
	p.c = p.Connect()

	lift := p.hub.Inject(fakegithub.Fault{Kind: fakegithub.Outage, Operation: "pulls/get"})
	p.refusedWith(1, "may not be open", "pr", a.ID)
	require.Len(t, repo.Pulls(), 1)
	p.killDaemon()
	lift()
	p.c = p.Connect()
	assert.Equal(t, 1, p.publications("pr", a.ID).Roots[0].PullRequest.Number)
	assert.Equal(t, 1, p.hub.Count("pulls/create"))
}

func TestAutopilotPushesEachCommitButNoneThatSomeoneRewrote(t *testing.T) {
	t.Parallel()
	w := newPiloted(t)
	pull := w.openPull()
	mine, branch := w.checkout(must(w.c.Agent(w.Ctx, w.id))(t).Agent), pull.View().Head
	mine.Write("note.txt", "note\n")
	w.repo.Hook("pre-push", `rm "$0"; git commit --quiet --allow-empty --message "During the push"`)
	w.engage(api.StartAutopilot{})
	w.untilPilot(api.AutopilotReady, "")
	assert.Equal(t, "During the push", strings.TrimSpace(w.remote.Git("log", "-1", "--format=%s", branch)))

	amended := w.remote.Commit(fakegithub.Reviewer, "amended", "Raise it without the secret", map[string]string{"tax.txt": "20\n"})
	w.remote.Git("update-ref", "refs/heads/"+branch, amended)
	amended = w.remote.Commit(fakegithub.Reviewer, branch, "Add a footer", map[string]string{"footer.txt": "footer\n"})
	w.untilPilot(api.AutopilotStopped, "took the agent's commits off")
	assert.Equal(t, amended, w.remote.Tip(branch))
}
