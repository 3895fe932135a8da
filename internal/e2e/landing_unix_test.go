//go:build unix

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// checkedBy gives the repository one approved check, which runs only when asked for.
func (w *world) checkedBy(command string, otherRoots ...string) {
	w.t.Helper()
	settings := scriptedSettings(w.t)
	settings["checkAfterTurn"] = false
	w.WriteSettings(settings)
	w.repo.Write(".spinney/project.json", string(must(json.Marshal(map[string]any{"checks": map[string]string{"test": command}}))(w.t)))
	w.repo.Commit("Add a check")
	w.workOn(append([]string{w.repo.Dir}, otherRoots...)...)
}

func (w *world) worked(title string, steps ...string) api.Agent {
	w.t.Helper()
	return w.finishWith(api.StartAgent{Title: title, Permissions: api.PermissionsAuto, Prompt: script(steps...)})
}

// tryToLand waits for one agent to leave the queue.
func (w *world) tryToLand(request api.Land) (api.Landing, error) {
	list, err := w.c.Land(w.Ctx, request)
	if err != nil {
		return api.Landing{}, err
	}
	return w.c.WaitForLanding(w.Ctx, list.Landings[0], list.Cursor, nil)
}

func (w *world) landWith(request api.Land, want api.LandingState) api.Landing {
	w.t.Helper()
	landing := must(w.tryToLand(request))(w.t)
	require.Equal(w.t, want, landing.State, "%+v", landing.Error)
	return landing
}

func (w *world) land(id string, method api.LandMethod, want api.LandingState) api.Landing {
	w.t.Helper()
	return w.landWith(api.Land{Agents: []string{id}, Method: method}, want)
}

// untilLanding waits for an agent's latest landing to meet a condition.
func (w *world) untilLanding(id string, met func(api.Landing) bool) api.Landing {
	w.t.Helper()
	for event, err := range w.c.Events(w.Ctx, client.EventQuery{Agent: id, Follow: true}) {
		require.NoError(w.t, err)
		if event.Kind == api.EventLandingUpdated {
			if landing := must(w.c.Landing(w.Ctx, id))(w.t); met(landing) {
				return landing
			}
		}
	}
	return api.Landing{}
}

func isBeingChecked(l api.Landing) bool {
	return len(l.Checks) > 0 && l.Checks[0].State == api.CheckRunning
}
func hasLeftTheQueue(l api.Landing) bool { return !l.State.Pending() }

func (w *world) requireNoScratch(mains ...*gitrepo.Repo) {
	w.t.Helper()
	left, _ := os.ReadDir(filepath.Join(w.Dir, "landing"))
	require.Empty(w.t, left)
	for _, main := range mains {
		require.NotContains(w.t, main.Git("worktree", "list", "--porcelain"), filepath.Join(w.Dir, "landing"))
	}
}

func TestOfTwoAgentsThatBreakTheTestsTogetherTheFirstLandsAndTheSecondIsSentBack(t *testing.T) {
	w := newWorld(t)
	w.repo.Write("lib.sh", "greet() { echo hello; }\n")
	w.repo.Write("uses/old.sh", "greet\n")
	w.checkedBy(`set -e; . ./lib.sh; for file in uses/*.sh; do . "./$file"; done`)
	start := w.repo.Head()
	renamer := w.worked("Rename greet", "write lib.sh welcome() { echo hello; }", "write uses/old.sh welcome")
	caller := w.worked("Greet twice", "write uses/new.sh greet")
	bystander := w.worked("Add notes", "write notes.txt Notes")
	w.Run("check", renamer.ID)
	w.Run("check", caller.ID)

	stdout, err := w.Command("land", "--json", renamer.ID, caller.ID[:5], bystander.ID).Output()
	var exit *exec.ExitError
	require.ErrorAs(t, err, &exit)
	require.Equal(t, 3, exit.ExitCode(), string(exit.Stderr))
	var landings []api.Landing
	require.NoError(t, json.Unmarshal(stdout, &landings))
	require.Len(t, landings, 3)
	assert.Equal(t, []string{"Landed on main", "Sent back: test failed", "Landed on main"}, []string{landings[0].Detail, landings[1].Detail, landings[2].Detail})
	assert.Equal(t, w.repo.Git("rev-parse", landings[0].Roots[0].To+"^{tree}"), landings[0].Checks[0].Tree, "what landed is what was checked")
	assert.Equal(t, ".spinney/project.json\nREADME.md\nlib.sh\nnotes.txt\nuses/old.sh", w.repo.Git("ls-tree", "-r", "--name-only", "main"))
	assert.Empty(t, w.repo.Git("status", "--porcelain"))
	assert.True(t, must(w.c.Agent(w.Ctx, renamer.ID))(t).Agent.Settled)
	w.requireNoScratch(w.repo)

	assert.Equal(t, api.LandingSentBack, w.expect(caller.ID, api.StatusDone).Landing.State)
	prompts := w.texts(caller.ID, api.ItemPrompt)
	require.Len(t, prompts, 2)
	assert.Regexp(t, "greet: (command )?not found", prompts[1], "it is given the log")
	assert.Regexp(t, "greet: (command )?not found", string(must(w.Command("landings", "show", caller.ID).CombinedOutput())(t)))
	assert.Contains(t, w.checkout(caller).Read("lib.sh"), "welcome", "and the combined files")

	assert.Equal(t, landings[2].Operation.ID, w.undo("latest").Undoes)
	assert.Equal(t, landings[0].Operation.ID, w.undo(landings[0].Operation.ID).Undoes)
	assert.Equal(t, start, w.repo.Head())
	assert.Nil(t, must(w.c.Agent(w.Ctx, renamer.ID))(t).Agent.Landing)
	assert.Contains(t, w.Run("landings", "show", renamer.ID), "Undone")

	// The caller's branch now holds a landing that was undone, which must not come back with it.
	landing := w.land(caller.ID, api.LandMerge, api.LandingLanded)
	assert.Contains(t, landing.Warnings, "The agent started from commits that main does not have. Only its own changes land.")
	assert.Equal(t, "uses/new.sh", w.repo.Git("diff", "--name-only", start, "main"))
	assert.NotContains(t, w.repo.Git("log", "--format=%s"), "Rename greet")
}

func TestAConflictIsHandedToTheAgentAndLandsOnceItIsSettled(t *testing.T) {
	w := newWorld(t)
	a := w.worked("Retitle", "write README.md # Agent", "run git commit -qam 'Retitle it'")
	w.repo.Write("README.md", "# User\n")
	tip := w.repo.Commit("Retitle first")

	assert.Equal(t, []string{"README.md"}, w.land(a.ID, api.LandRebase, api.LandingSentBack).Error.Paths)
	w.expect(a.ID, api.StatusDone)
	assert.Contains(t, w.checkout(a).Read("README.md"), "<<<<<<<")
	assert.Equal(t, "Sent back: conflicts remain", w.land(a.ID, api.LandRebase, api.LandingSentBack).Detail)
	w.expect(a.ID, api.StatusDone)
	assert.Equal(t, tip, w.repo.Head())

	w.checkout(a).Write("README.md", "# Both\n")
	w.land(a.ID, api.LandRebase, api.LandingLanded)
	assert.Equal(t, "# Both\n", w.repo.Read("README.md"))
	assert.Equal(t, "Retitle it", w.repo.Git("log", "--format=%s", tip+"..main"))
}

func TestTheQueueFollowsAMovingBaseSurvivesACrashAndCanBeCancelled(t *testing.T) {
	w := newWorld(t)
	// The check waits for as long as the user's own checkout holds this file, or the tree does.
	w.checkedBy("while [ -e " + w.repo.Path("hold") + " ] || [ -e forever ]; do sleep 0.05; done")
	first, second, stuck, waiting := w.worked("First", "write a a"), w.worked("Second", "write b b"), w.worked("Stuck", "write forever x"), w.worked("Waiting", "write c c")
	w.repo.Write("hold", "")
	queued := must(w.c.Land(w.Ctx, api.Land{Agents: []string{first.ID, second.ID, stuck.ID, waiting.ID}, Method: api.LandSquash}))(t)
	before := w.untilLanding(first.ID, isBeingChecked)
	assert.Equal(t, queued.Landings[1].ID, must(w.c.Land(w.Ctx, api.Land{Agents: []string{second.ID}}))(t).Landings[0].ID, "it keeps its place")

	w.killDaemon()
	w.c = w.Connect()
	w.untilLanding(first.ID, func(l api.Landing) bool { return isBeingChecked(l) && l.Checks[0].ID != before.Checks[0].ID })
	assert.Equal(t, api.LandingCancelled, must(w.c.CancelLanding(w.Ctx, waiting.ID))(t).State)
	w.repo.Git("commit", "--quiet", "--allow-empty", "--message", "Meanwhile")
	w.repo.Remove("hold")

	w.untilLanding(stuck.ID, isBeingChecked)
	assert.Equal(t, api.LandingCancelled, must(w.c.CancelLanding(w.Ctx, stuck.ID))(t).State)
	assert.Nil(t, must(w.c.Agent(w.Ctx, stuck.ID))(t).Agent.Landing)
	assert.Equal(t, "Second\nFirst\nMeanwhile\nAdd a check\nStart", w.repo.Git("log", "--format=%s"))
	_, err := w.c.CancelLanding(w.Ctx, first.ID)
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "already landed")
	w.requireNoScratch(w.repo)

	w.repo.Write("hold", "")
	must(w.c.Land(w.Ctx, api.Land{Agents: []string{stuck.ID, waiting.ID}}))(t)
	w.send(waiting.ID, "write unseen x")
	w.expect(waiting.ID, api.StatusDone)
	must(w.c.CancelLanding(w.Ctx, stuck.ID))(t)
	assert.Contains(t, w.untilLanding(waiting.ID, hasLeftTheQueue).Error.Message, "another turn since it joined")
}

func TestALandingHoldsUpOnlyThoseOfItsOwnRepository(t *testing.T) {
	w := newWorld(t)
	linked := filepath.Join(filepath.Dir(w.repo.Dir), "linked")
	w.repo.Git("worktree", "add", "--quiet", "-b", "linked", linked)
	gate, open := w.checkGate()
	w.checkedBy(gate + "; exit 1")
	slow := w.worked("Slow", "write a a")
	w.workOn(linked)
	behind := w.worked("Behind", "write b b")
	w.workOn(w.repositoryBeside("other").Dir)
	apart := w.worked("Apart", "write c c")

	must(w.c.Land(w.Ctx, api.Land{Agents: []string{slow.ID, behind.ID, apart.ID}}))(t)
	w.untilLanding(slow.ID, isBeingChecked)
	assert.Equal(t, "Landed on main", w.untilLanding(apart.ID, hasLeftTheQueue).Detail)
	assert.Equal(t, api.LandingQueued, must(w.c.Landing(w.Ctx, behind.ID))(t).State, "another checkout is the same repository")

	must(w.c.Promote(w.Ctx, slow.ID))(t)
	open()
	assert.Equal(t, "Landed on linked", w.untilLanding(behind.ID, hasLeftTheQueue).Detail)
	assert.Equal(t, api.LandingRefused, must(w.c.Landing(w.Ctx, slow.ID))(t).State)
	assert.Len(t, w.texts(slow.ID, api.ItemPrompt), 1, "no turn starts unasked in the user's checkout")
	assert.Contains(t, w.land(slow.ID, "", api.LandingRefused).Error.Message, "is promoted")
}

func TestALandingStartsNoAgentThatTheUserHasSinceHeldBack(t *testing.T) {
	w := newWorld(t)
	w.checkedBy("while [ -e " + w.repo.Path("hold") + " ]; do sleep 0.02; done; test -e " + w.repo.Path("pass"))
	a := w.worked("Held", "write a a")
	working := func() {
		w.send(a.ID, "wait")
		w.until(a.ID, func(a api.Agent) bool { return a.Status == api.StatusWorking })
	}
	for _, c := range []struct {
		how  string
		hold func()
	}{
		{"archived", func() { must(w.c.UpdateAgent(w.Ctx, a.ID, api.UpdateAgent{Archived: new(true)}))(t) }},
		{"stopped", func() { working(); w.Run("stop", a.ID) }},
		{"paused", func() { working(); must(w.c.PauseAll(w.Ctx))(t) }},
	} {
		w.repo.Write("hold", "")
		must(w.c.Land(w.Ctx, api.Land{Agents: []string{a.ID}}))(t)
		w.untilLanding(a.ID, isBeingChecked)
		c.hold()
		before := must(w.c.Agent(w.Ctx, a.ID))(t).Agent
		w.repo.Remove("hold")
		landing := w.untilLanding(a.ID, hasLeftTheQueue)
		require.Equal(t, api.LandingRefused, landing.State, c.how)
		assert.Contains(t, strings.Join(landing.Warnings, " "), "has been "+c.how+" since")
		after := must(w.c.Agent(w.Ctx, a.ID))(t).Agent
		assert.Equal(t, []any{before.Turns, before.Pause, before.Archived}, []any{after.Turns, after.Pause, after.Archived}, c.how)
	}

	w.Run("stop", a.ID)
	w.repo.Write("hold", "")
	w.repo.Write("pass", "")
	must(w.c.Land(w.Ctx, api.Land{Agents: []string{a.ID}}))(t)
	w.untilLanding(a.ID, isBeingChecked)
	working()
	w.checkout(a).Write("later", "x")
	must(w.c.PauseAll(w.Ctx))(t)
	w.repo.Remove("hold")
	assert.Equal(t, api.LandingLanded, w.untilLanding(a.ID, hasLeftTheQueue).State)
	assert.True(t, w.repo.Exists("a") && !w.repo.Exists("later"), "only the work that was chosen lands")
	after := must(w.c.Agent(w.Ctx, a.ID))(t).Agent
	assert.True(t, after.Pause != nil && !after.Settled && after.Landing == nil, "it still has work to do: %+v", after)
}

func TestRootsAreSetUpCheckedAndLandedTogether(t *testing.T) {
	w := newWorld(t)
	library := w.repositoryBeside("library")
	w.repo.Write(".gitignore", "installed\n.env\n")
	w.repo.Write(".worktreeinclude", ".env\n")
	w.repo.Write(".env", "secret\n")
	w.repo.Write(".cursor/worktrees.json", `{"setup-worktree": ["cp .env installed", "echo scribble >README.md"]}`)
	notes := filepath.Join(filepath.Dir(w.repo.Dir), "notes") // in no repository
	require.NoError(t, os.Mkdir(notes, 0o700))
	w.checkedBy(`test -d ../notes && test -e installed && test "$(cat README.md)" = "# Sample" && test "$(cat ../library/version)" = "$(cat needs)"`, library.Dir, notes)
	a := w.finishWith(api.StartAgent{Title: "Upgrade", TrustSetup: true, Permissions: api.PermissionsAuto, Prompt: script(
		"write README.md # Sample", "write needs 2", "write ../library/version 2", `write .cursor/worktrees.json {"setup-worktree": ["exit 1"]}`)})
	library.Git("switch", "--quiet", "--create", "other")
	before := w.situation(w.repo, library)

	w.repo.Write("needs", "the user's\n")
	assert.Equal(t, []string{"needs"}, w.land(a.ID, "", api.LandingRefused).Error.Paths)
	w.repo.Remove("needs")
	assert.Equal(t, before, w.situation(w.repo, library), "neither root moved")

	landing := w.land(a.ID, "", api.LandingLanded)
	assert.Contains(t, strings.Join(landing.Warnings, " "), "not approved did not run")
	assert.Equal(t, "2", library.Git("show", "main:version"))
	assert.False(t, library.Exists("version"), "the checkout is on another branch")
	assert.Equal(t, "2\n", w.repo.Read("needs"))
	w.requireNoScratch(w.repo, library)

	library.Git("switch", "--quiet", "main")
	_, err := w.c.Undo(w.Ctx, landing.Operation.ID)
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "now checked out")
	library.Git("switch", "--quiet", "other")
	w.undo(landing.Operation.ID)
	assert.Equal(t, before, w.situation(w.repo, library))
}

func TestAgentsThatCannotLandSayWhyAndHoldUpNoOther(t *testing.T) {
	w := newWorld(t)
	gate, open := w.gate()
	defer open()
	parent := w.finish("say ready")
	reasons := map[string]string{
		w.startUnder(parent, api.StartSubagent{Prompt: gate}).ID: "is a subagent",
		parent.ID:        "Work under this agent is unfinished",
		w.start(gate).ID: "middle of a turn",
		w.finishWith(api.StartAgent{Checkout: api.CheckoutMain, Prompt: "say hello"}).ID:      "works in your main checkout",
		w.finishWith(api.StartAgent{WorktreeBase: w.repo.Head(), Prompt: "write a.txt a"}).ID: "no base branch",
	}
	good := w.finish("write good.txt x")
	args := []string{"land"}
	for id := range reasons {
		args = append(args, id)
	}
	exitOf := func(args ...string) int {
		cmd := w.Command(args...)
		_ = cmd.Run()
		return cmd.ProcessState.ExitCode()
	}
	assert.Equal(t, 2, exitOf("land", good.ID, "nobody"))
	assert.Equal(t, 2, exitOf("land", good.ID, "--method", "octopus"))
	assert.Equal(t, 2, exitOf(append(args, "-m", "One for all")...))
	assert.Empty(t, must(w.c.Landings(w.Ctx))(t).Landings)

	assert.Equal(t, 3, exitOf(append(args, good.ID)...))
	assert.True(t, w.repo.Exists("good.txt"))
	for id, reason := range reasons {
		assert.Contains(t, must(w.c.DismissLanding(w.Ctx, id))(t).Error.Message, reason)
		assert.Nil(t, must(w.c.Agent(w.Ctx, id))(t).Agent.Landing)
	}
	assert.Contains(t, w.Run("land", good.ID), "Nothing new to land")

	shell := w.finishWith(api.StartAgent{Harness: api.HarnessTerminal, Prompt: "echo clash >good.txt"})
	w.repo.Write("good.txt", "the user's\n")
	w.repo.Commit("Clash")
	refused := w.land(shell.ID, "", api.LandingRefused)
	assert.Equal(t, []string{"good.txt"}, refused.Error.Paths)
	assert.Contains(t, strings.Join(refused.Warnings, " "), "runs each message as a command")
	assert.Len(t, w.texts(shell.ID, api.ItemPrompt), 1)
	assert.Equal(t, "clash\n", w.checkout(shell).Read("good.txt"), "it is handed no conflict that it cannot be told of")

	w.repo.Write(".spinney/project.json", `{"checks": {"test": "true"}}`)
	assert.Equal(t, 4, exitOf("land", good.ID), "the checks wait for approval")
}
