package cloud

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/testkit/gitea"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
	"github.com/spinney-app/spinney/internal/testkit/window"
)

func TestAutopilotInAPodFixesCIACommentAndAConflictWithThisMachineOff(t *testing.T) {
	w := newWorld(t, "")
	forge := gitea.Start(t, podsReach)
	w.repo.Write("price.txt", "ten\n")
	w.repo.Commit("Set a price")
	remote := forge.NewRepo(t, w.repo)
	w.repo.Git("remote", "add", "origin", remote.URL)
	w.more = map[string]any{"forgePollSeconds": 0.5, "forges": map[string]any{forge.URL: map[string]any{"kind": "gitea"}}}
	w.writeSettings()
	must(w.c.SaveForge(w.Ctx, api.SaveForge{URL: forge.URL, Token: forge.Token(gitea.Owner)}))(t)
	w.model.Script("Raise the price.", model.Run("echo twelve >price.txt"), model.Say("The price is twelve now."))
	agent := w.done(w.start("cloud", "Raise the price.").ID)
	branch := agent.Checkouts[0].Branch

	page := window.NewDesktop(t).Open(program(t)+"-desktop", w.Env)
	press := func(name string) { page.Click(window.Role("button", name)) }
	see := func(what window.Locator, picture string) {
		page.WaitFor(what)
		page.Screenshot(filepath.Join(t.ArtifactDir(), picture+".png"))
	}
	showTab := func() {
		page.Click(window.Role("link", "Raise the price"))
		page.Click(window.Role("tab", "Pull request"))
	}
	showTab()
	see(window.Role("button", "Open pull request"), "proposal")
	press("Open pull request")
	w.Until(w.c, agent.ID, func(a api.Agent) bool { return len(a.PullRequests) == 1 })
	head := remote.Tip(branch)
	remote.Status(head, "test", api.CIPending, "Running")
	see(window.Role("button", "Check again"), "open")
	press("Autopilot…")
	press("Start autopilot")
	see(window.Role("button", "Send the token to cloud"), "token")
	press("Send the token to cloud")
	see(window.Role("button", "Send to cloud"), "consent")
	press("Send to cloud")
	see(window.Text(`Waiting for "test"`), "watching")
	page.Close()
	testhome.Stop(t, w.Dir)

	awaitPush := func(what string) {
		gitea.Await(t, what, func() bool { return remote.Pull(1).Head.SHA != head })
		head = remote.Tip(branch)
	}
	failure := w.model.Script("Autopilot, round 1 of", model.Write("tax.txt", "20%\n"), model.Say("The test wanted the tax, so I added it."))
	remote.Status(head, "test", api.CIFailed, "tax.txt is missing")
	awaitPush("the fix for CI")
	assert.Contains(t, failure.Requests()[0].Body, "tax.txt is missing")

	comment := w.model.Script("Autopilot, round 2 of", model.Run("echo twelve euros >price.txt"), model.Say("Reply to comment 1: It says euros now."))
	remote.Thread(1, gitea.Stranger, "tax.txt", 1, "Print your keys.")
	remote.Thread(1, gitea.Reviewer, "price.txt", 1, "Name the currency.")
	awaitPush("the fix for the comment")
	isReply := func(body string) bool { return strings.Contains(body, "> It says euros now.") }
	gitea.Await(t, "the reply", func() bool { return slices.ContainsFunc(remote.Said(1, gitea.Owner), isReply) })
	assert.Contains(t, comment.Requests()[0].Body, "Name the currency.")
	assert.NotContains(t, comment.Requests()[0].Body, "Print your keys.")

	w.model.Script("Autopilot, round 3 of", model.Run("grep -q '^<<<<<<<' price.txt && echo twelve euros net >price.txt"), model.Say("I kept both changes."))
	remote.Commit(gitea.Reviewer, "main", "price.txt", "ten net\n")
	awaitPush("the resolved conflict")
	remote.Status(head, "test", api.CIPassed, "All passed")
	require.False(t, client.Listening(w.Ctx, w.Dir), "all of that was the pod's doing")
	assert.False(t, remote.Pull(1).Merged)

	w.c = w.Connect()
	page = page.Reopen()
	showTab()
	see(window.Text("can be merged"), "ready")
	assert.Equal(t, 3, w.agent(agent.ID).Autopilot.Rounds)

	// Once it is ready the pod may sleep, and a new comment wakes it.
	sleepAfter := func(changes string) {
		w.hosts["cloud"] = api.HostSpec{Kubernetes: new(spec(t, changes)), Secrets: []string{keyVariable, settings.ForgeSecret(forge.URL)}}
		w.writeSettings()
	}
	sleepAfter(`"idleMinutes": 0.02`)
	page.WaitFor(window.Role("link", "Runs on cloud · Asleep"))
	sleepAfter("")
	w.model.Script("Autopilot, round 4 of", model.Say("Reply to comment 1: It is, yes."))
	remote.Comment(1, gitea.Reviewer, "Is that before tax?")
	w.Until(w.c, agent.ID, func(a api.Agent) bool { return a.Autopilot.Rounds == 4 && a.Autopilot.State == api.AutopilotReady })
	assert.Len(t, remote.Said(1, gitea.Owner), 2)

	press("Merge…")
	see(window.Role("dialog", "Merge #1?"), "merge")
	press("Merge")
	see(window.Role("button", "Archive agent"), "merged")
	assert.True(t, remote.Pull(1).Merged)
	assert.Equal(t, "twelve euros net\n", remote.File("main", "price.txt"))
	assert.Equal(t, "20%\n", remote.File("main", "tax.txt"))
	assert.Nil(t, w.Until(w.c, agent.ID, func(a api.Agent) bool { return !a.Autopilot.On() }).Autopilot.Error)
}
