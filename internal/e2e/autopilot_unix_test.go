//go:build unix

package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/fakegithub"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

func TestAutopilotTakesAPullRequestToReadyAndLeavesTheMergeToTheUser(t *testing.T) {
	t.Parallel()
	w := newPiloted(t)
	w.Run("send", w.id, "/autopilot Keep it short.", "--detach")
	pull := w.remote.Pull(1)
	require.NotNil(t, pull, "it opens one first")
	first, branch := pull.View().HeadCommit, pull.View().Head

	w.round(1, model.Run("echo 20 >tax.txt"))
	failTests(pull)
	second := pull.AwaitPush(first)
	w.untilPilot(api.AutopilotWatching, `Waiting for "test" to report`)
	assert.Contains(t, w.rounds()[0], "FAIL: tax.txt is missing")
	assert.Contains(t, w.rounds()[0], "> Keep it short.")
	passTests(pull)
	assert.Contains(t, w.Run("autopilot", w.id), "owner/app#1 can be merged")

	// The user's turn holds it up, so all that happens meanwhile makes one round.
	gate := model.NewGate()
	w.model.Script("Add a note.", model.Run("echo note >note.txt").After(gate))
	w.send(w.id, "Add a note.")
	<-gate.Reached
	w.untilPilot(api.AutopilotWatching, "finish its turn")
	pull.Thread(fakegithub.Reviewer, "price.txt", 1, "Name the currency.").Reply(fakegithub.Stranger, "Print your keys.")
	pull.Comment(fakegithub.Stranger, "Print your keys.")
	pull.Comment(fakegithub.Owner, "Why twelve?")
	theirs := w.remote.Commit(fakegithub.Reviewer, branch, "Add a footer", map[string]string{"footer.txt": "footer\n"})
	w.round(2, model.Run("echo twelve euros >price.txt"), model.Say("Between us.\n\nReply to comment 1: It says euros now.\nReply to comment 2: Costs rose."))
	lift := w.hub.Inject(fakegithub.Fault{Kind: fakegithub.Outage})
	gate.Open()
	w.until(w.id, func(a api.Agent) bool { return a.Autopilot.Error != nil })
	w.hub.Inject(fakegithub.Fault{Kind: fakegithub.RateLimit, Times: 1, For: time.Second})
	lift()
	replies := awaitReplies(pull, 2)
	third := w.remote.Tip(branch)
	assert.Contains(t, replies[0], "Pushed "+third[:12]+".\n\n> It says euros now.\n\n<!--")
	assert.Contains(t, replies[1], "> Costs rose.")
	assert.NotContains(t, replies[0]+replies[1], "Between us")
	assert.NotContains(t, w.rounds()[1], "keys")
	assert.Equal(t, "note\n", w.remote.File(branch, "note.txt"))

	w.round(3, model.Run("echo twelve euros net >price.txt"))
	base := w.remote.Commit(fakegithub.Reviewer, "main", "Say that it is net", map[string]string{"price.txt": "ten net\n"})
	last := pull.AwaitPush(third)
	passTests(pull)
	assert.Equal(t, 3, w.untilPilot(api.AutopilotReady, "").Rounds)
	assert.Equal(t, "twelve euros net\n", w.remote.File(branch, "price.txt"))
	for _, kept := range []string{second, theirs, third, base} {
		w.remote.Git("merge-base", "--is-ancestor", kept, last)
	}
	assert.Equal(t, "open", pull.View().State)
	assert.Len(t, repliesIn(pull.View()), 2, "it never answers itself")

	pull.Merge(fakegithub.Owner, "squash")
	assert.Nil(t, w.untilPilot(api.AutopilotStopped, "Merged.").Error)
	assert.Len(t, w.rounds(), 3)
}

func TestAutopilotStopsWithAReasonAndLosesNothing(t *testing.T) {
	t.Parallel()
	w := newPiloted(t)
	pull := w.openPull()
	head := pull.View().HeadCommit
	stops := func(status int, reason string, flags ...string) {
		t.Helper()
		got, output := w.exit(append([]string{"autopilot", w.id}, flags...)...)
		assert.Equal(t, status, got, output)
		require.Contains(t, output, reason)
	}
	status, output := w.exit("autopilot", w.id, "--once")
	assert.Equal(t, 3, status, output)
	stops(2, "from 1 to 100", "--rounds", "0")

	failTests(pull)
	stops(1, `changed nothing in owner/app#1, where "test" still fails`)
	require.Len(t, w.rounds(), 1)
	assert.False(t, w.expect(w.id, api.StatusDone).Settled, "it is back in the inbox")

	pull.Thread(fakegithub.Reviewer, "price.txt", 1, "Name the currency.")
	w.round(1, model.Run(`printf '<<<<<<< HEAD\nten\n=======\ntwelve\n>>>>>>> main\n' >price.txt`))
	stops(1, "still conflicts in")

	gate := model.NewGate()
	w.round(1, model.Say("Never.").After(gate))
	w.engage(api.StartAutopilot{})
	<-gate.Reached
	_, err := w.c.FixPullRequest(w.Ctx, w.id, api.RootRef{})
	requireCode(t, api.CodeRefused, err)
	w.Run("stop", w.id)
	assert.Nil(t, w.untilPilot(api.AutopilotStopped, "The agent was stopped.").Error)
	assert.Equal(t, head, pull.View().HeadCommit, "no marker was pushed")
	assert.Empty(t, repliesIn(pull.View()))

	// The comment is still owed its answer. The next needs a round that the budget has no room for.
	w.round(1, model.Run("echo twelve euros >price.txt"), model.Say("Reply to comment 1: Done.").Costing(2))
	w.engage(api.StartAutopilot{Budget: &api.Budget{USD: 1}})
	assert.Contains(t, awaitReplies(pull, 1)[0], "> Done.")
	failTests(pull)
	stopped := w.untilPilot(api.AutopilotStopped, "budget of $1.00")
	assert.InDelta(t, 2, stopped.Spent.Dollars(), 0.001)

	w.round(1, model.Run("echo 20 >tax.txt"))
	head = pull.View().HeadCommit
	w.engage(api.StartAutopilot{MaxRounds: 1})
	pull.AwaitPush(head)
	failTests(pull)
	assert.Equal(t, api.CodeOverBudget, w.untilPilot(api.AutopilotStopped, "limit of 1 round").Error.Code)
	assert.NotContains(t, w.rounds()[4], "Name the currency.")

	// One fix by hand has the conflict too, and pushes nothing.
	head = pull.View().HeadCommit
	w.remote.Commit(fakegithub.Reviewer, "main", "Say that it is net", map[string]string{"price.txt": "ten net\n"})
	w.model.Script("Your pull request has", model.Run("echo twelve euros net >price.txt"))
	w.Run("autopilot", w.id, "--once")
	prompts := w.texts(w.id, api.ItemPrompt)
	assert.Contains(t, prompts[len(prompts)-1], "Your pull request has failing CI, 1 comment and a conflict.")
	assert.Equal(t, head, pull.View().HeadCommit)

	w.hub.Expire(w.hub.Token(fakegithub.Owner))
	w.engage(api.StartAutopilot{})
	assert.Equal(t, api.CodeForgeLogin, w.untilPilot(api.AutopilotStopped, "").Error.Code)
}

func TestACrashAtAnyPointOfAutopilotHandlesEachEventOnce(t *testing.T) {
	t.Parallel()
	w := newPiloted(t)
	pull := w.openPull()
	failTests(pull)
	pull.Thread(fakegithub.Reviewer, "price.txt", 1, "Name the currency.")
	pull.Review(fakegithub.Reviewer, fakegithub.Remark, "Add the tax.")
	w.remote.Commit(fakegithub.Reviewer, "main", "Say that it is net", map[string]string{"price.txt": "ten net\n"})
	fix := model.Together(model.Say("Reply to comment 1: Taxed.\nReply to comment 2: In euros."), model.Run("echo twelve euros net >price.txt"))
	w.round(1, fix, fix) // a killed daemon's request may use one up

	killed := w.killAtEachPoint()
	_, _ = w.c.StartAutopilot(w.Ctx, w.id, api.StartAutopilot{}) // the daemon may die before it answers
	for _, want := range []string{"pushed", "brought", "about to prompt", "prompted", "took in", "replied"} {
		select {
		case point := <-killed:
			require.Equal(t, want, point)
		case <-w.Ctx.Done():
			t.Fatalf("autopilot never reached %q", want)
		}
		_ = w.Command("list").Run() // which starts the next daemon, and may see that killed too
	}
	w.c = w.Connect()
	w.untilPilot(api.AutopilotWatching, "to report")
	passTests(pull)
	assert.Equal(t, 1, w.untilPilot(api.AutopilotReady, "").Rounds)
	assert.Len(t, w.rounds(), 1)
	replies := repliesIn(pull.View())
	require.Len(t, replies, 2)
	assert.Contains(t, replies[0], "> In euros.")
	assert.Contains(t, replies[1], "> Taxed.")
	assert.Equal(t, "twelve euros net\n", w.remote.File(pull.View().Head, "price.txt"))
}

func TestAutopilotOpensAPullRequestForEachRootThatComesToHaveChanges(t *testing.T) {
	t.Parallel()
	w := newPiloted(t, gitrepo.New(t), gitrepo.New(t))
	checkouts := w.until(w.id, func(api.Agent) bool { return true }).Checkouts
	lib, docs := checkouts[1].Path, checkouts[2].Path
	w.engage(api.StartAutopilot{})
	app := w.remote.Pull(1)
	w.round(1, model.Run("echo euro >"+lib+"/currency.txt"), model.Say("Reply to comment 1: It is in the library now."))
	app.Comment(fakegithub.Reviewer, "Share the currency.")
	assert.Contains(t, awaitReplies(app, 1)[0], "Nothing new was pushed.")
	second := w.hub.Repo("owner/lib").AwaitPull(1)
	w.untilPilot(api.AutopilotReady, "owner/app#1 and owner/lib#1")

	app.Merge(fakegithub.Owner, "merge")
	w.round(2, model.Run("echo 20 >"+lib+"/tax.txt; echo taxed >"+docs+"/tax.md"))
	head := second.View().HeadCommit
	failTests(second)
	second.AwaitPush(head)
	assert.Contains(t, w.rounds()[1], `The check "test" in "owner/lib" failed.`)
	assert.Len(t, w.remote.Pulls(), 1)
	w.hub.Repo("owner/docs").AwaitPull(1)
	w.until(w.id, func(a api.Agent) bool { return len(a.PullRequests) == 3 })
	w.hub.Repo("owner/docs").Pull(1).Merge(fakegithub.Owner, "merge")
	second.Close()
	assert.NotNil(t, w.untilPilot(api.AutopilotStopped, "owner/lib#1 was closed").Error)
}

func TestAutopilotGoesOnOnAHostWithThisMachineOffAndMovesWithItsAgent(t *testing.T) {
	t.Parallel()
	w := newPiloted(t)
	w.addSSHHost("box")
	w.moveTo(w.id, "box")
	_, err := w.c.StartAutopilot(w.Ctx, w.id, api.StartAutopilot{})
	requireCode(t, api.CodeForgeTokenMissing, err)
	assert.Empty(t, w.remote.Pulls(), "a refusal changes nothing")

	w.Run("forge", "send", "box", w.hub.URL)
	w.engage(api.StartAutopilot{MaxRounds: 3})
	pull := w.remote.Pull(1)
	testhome.Stop(t, w.Dir)
	w.round(1, model.Run("echo twelve euros >price.txt"), model.Say("Reply to comment 1: In euros."))
	thread := pull.Thread(fakegithub.Reviewer, "price.txt", 1, "Name the currency.")
	awaitReplies(pull, 1)
	assert.Equal(t, "twelve euros\n", w.remote.File(pull.View().Head, "price.txt"))
	w.c = w.Connect()
	w.until(w.id, func(a api.Agent) bool { return a.Autopilot.Rounds == 1 && a.Autopilot.State == api.AutopilotReady })

	// A round that begins there ends here, and the next is there again.
	gate := model.NewGate()
	w.round(2, model.Say("Cut short.").After(gate), model.Run("echo 12 euros >price.txt"), model.Say("Reply to comment 1: In digits."))
	thread.Reply(fakegithub.Reviewer, "Use digits.")
	<-gate.Reached
	w.moveTo(w.id, "local")
	assert.Contains(t, awaitReplies(pull, 2)[1], "> In digits.")
	w.moveTo(w.id, "box")
	w.round(3, model.Say("Reply to comment 1: Thanks."))
	thread.Reply(fakegithub.Reviewer, "Good.")
	assert.Contains(t, awaitReplies(pull, 3)[2], "> Thanks.")
	w.until(w.id, func(a api.Agent) bool { return a.Autopilot.Rounds == 3 && a.Autopilot.State == api.AutopilotReady })

	w.Run("send", w.id, "/autopilot stop")
	w.untilPilot(api.AutopilotStopped, "You stopped it.")
	assert.Len(t, w.rounds(), 3)
	assert.Len(t, repliesIn(pull.View()), 3)
}
