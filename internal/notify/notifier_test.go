package notify

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

func read(a *api.Agent)    { a.Unread = false }
func snoozed(a *api.Agent) { a.SnoozedUntil = new(time.Now().Add(time.Hour)) }
func broke(a *api.Agent)   { a.Error = api.Errorf(api.CodeInternal, "It broke.") }
func wants(a *api.Agent)   { a.Activity = "Wants to run make" }
func second(a *api.Agent)  { a.Turns = 2 }
func old(a *api.Agent)     { a.CreatedAt = time.Time{} }

func TestWhatIsNews(t *testing.T) {
	child := func(a *api.Agent) { a.Parent = new("p") }
	heldBy := func(source string) func(*api.Agent) {
		return func(a *api.Agent) {
			a.Overseeing, a.Activity, a.Outstanding = true, "One is held", []api.Outstanding{{Source: source, NeedsYou: true}}
		}
	}
	atLimit := func(resumeAt *time.Time) func(*api.Agent) {
		return func(a *api.Agent) { broke(a); a.Pause = &api.Pause{Reason: api.PauseUsageLimit, ResumeAt: resumeAt} }
	}
	piloted := func(state api.AutopilotState, why *api.Error) func(*api.Agent) {
		return func(a *api.Agent) { a.Autopilot = &api.Autopilot{State: state, Detail: "Why.", Error: why} }
	}
	settled := func(a *api.Agent) { a.Settled = true }
	type states = []api.Agent
	a := func(status api.Status, changes ...func(*api.Agent)) api.Agent { return agent("a", status, changes...) }
	cases := []struct {
		name   string
		states states
		want   string
	}{
		{"finished", states{a(api.StatusDone, func(a *api.Agent) { a.Checkouts = []api.Checkout{{Changes: api.ChangeSummary{Files: 2}}} })}, "Finished, with 2 files changed"},
		{"failed", states{a(api.StatusFailed, broke)}, "Failed\nIt broke."},
		{"an approval", states{a(api.StatusNeedsYou, wants)}, "Needs you\nWants to run make"},
		{"a budget", states{a(api.StatusNeedsYou, broke, func(a *api.Agent) { a.Pause = &api.Pause{Reason: api.PauseBudget} })}, "Needs you\nIt broke."},
		{"a stall", states{a(api.StatusWorking, func(a *api.Agent) { a.Stall = &api.Stall{Detail: "Silent."} })}, "May be stuck\nSilent."},
		{"a usage limit", states{a(api.StatusFailed, atLimit(nil))}, "Failed\nIt broke."},
		{"a limit that it waits out", states{a(api.StatusWaiting, atLimit(new(time.Now())))}, ""},
		{"a wait that the user called off", states{a(api.StatusWaiting, atLimit(new(time.Now()))), a(api.StatusFailed, atLimit(nil))}, ""},
		{"stopped by the user", states{a(api.StatusStopped)}, ""},
		{"followed by another turn", states{a(api.StatusDone), a(api.StatusStarting, second)}, ""},
		{"answered at once", states{a(api.StatusNeedsYou, wants), a(api.StatusWorking)}, ""},
		{"finished while snoozed, then woken", states{a(api.StatusDone, snoozed), a(api.StatusDone)}, ""},
		{"archived", states{a(api.StatusDone, func(a *api.Agent) { a.Archived = true })}, ""},
		{"a subagent's end", states{a(api.StatusDone, child), a(api.StatusFailed, child, broke)}, ""},
		{"a subagent's approval", states{a(api.StatusNeedsYou, child, wants)}, "Needs you\nWants to run make"},
		{"a subagent at its parent's budget", states{a(api.StatusNeedsYou, child, func(a *api.Agent) { a.Pause = &api.Pause{Reason: api.PauseBudget, BudgetOf: "p"} })}, ""},
		{"a parent whose subagent asks", states{a(api.StatusNeedsYou, heldBy("subagents"))}, ""},
		{"a parent whose plan is held", states{a(api.StatusNeedsYou, heldBy("plan"))}, "Needs you\nOne is held"},
		{"a round of autopilot", states{a(api.StatusDone, piloted(api.AutopilotFixing, nil)), a(api.StatusDone, piloted(api.AutopilotWatching, nil))}, ""},
		{"autopilot is ready", states{a(api.StatusDone, piloted(api.AutopilotReady, nil)), a(api.StatusDone, piloted(api.AutopilotReady, nil), settled)}, "Ready to merge\nWhy."},
		{"autopilot gives up", states{a(api.StatusFailed, broke), a(api.StatusFailed, broke, piloted(api.AutopilotStopped, &api.Error{}))}, "Autopilot stopped\nWhy."},
		{"autopilot stopped by the user", states{a(api.StatusStopped, piloted(api.AutopilotStopped, nil))}, ""},
		{"read, then marked unread", states{a(api.StatusDone), a(api.StatusDone, read), a(api.StatusDone)}, ""},
	}
	scenario(t, func(t *testing.T, f *fixture) {
		for _, c := range cases {
			f.save(a(api.StatusWorking))
			f.save(c.states...)
			assert.Equal(t, c.want, strings.TrimPrefix(strings.Join(f.settle(), "|"), "Agent a: "), c.name)
		}
	})
}

func TestARemoteAgentIsNewsWhenItsHostIsHeard(t *testing.T) {
	remote := func(a *api.Agent) { old(a); a.Host, a.Remote = "box", &api.Remote{} }
	undelivered := func(a *api.Agent) { a.LastStatus = api.StatusDone }
	scenario(t, func(t *testing.T, f *fixture) {
		f.save(agent("a", api.StatusDone, remote), agent("b", api.StatusDone, remote))
		assert.Equal(t, []string{"Agent a: Finished"}, f.settle(), "only what ended while no daemon ran here")
		f.save(agent("a", api.StatusWaiting, remote, undelivered), agent("a", api.StatusDone, remote))
		assert.Empty(t, f.settle(), "a message that waited and was withdrawn is no turn")
	}, agent("a", api.StatusWorking, remote), agent("b", api.StatusDone, remote))
}

func TestNewsIsToldOnceAndWithdrawnWhenItIsOver(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		for name, over := range map[string]api.Agent{
			"read": agent("a", api.StatusDone, read), "snoozed": agent("a", api.StatusDone, snoozed), "prompted": agent("a", api.StatusWorking, second),
			"settled": agent("a", api.StatusDone, func(a *api.Agent) { a.Settled = true }),
		} {
			f.save(agent("a", api.StatusWorking), agent("a", api.StatusDone))
			require.Len(t, f.settle(), 1, name)
			f.save(agent("a", api.StatusDone, func(a *api.Agent) { a.Pinned = true }))
			require.Len(t, f.settle(), 1, name)
			f.save(over)
			assert.Empty(t, f.settle(), name)
		}
		assert.Equal(t, 4, f.alerts)
	})
}

func TestNewsOfAPullRequestOutlastsTheSettlingOfItsAgent(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.save(agent("a", api.StatusWorking), agent("a", api.StatusDone))
		f.Tell(agent("a", api.StatusDone), api.NotifyFailed, "CI failed on #7", "test")
		f.Tell(agent("b", api.StatusDone, snoozed), api.NotifyFailed, "CI failed on #8", "test")
		assert.Equal(t, []string{"Agent a: CI failed on #7\ntest"}, f.settle())
		f.Tell(agent("a", api.StatusDone), api.NotifyDone, "#7 was merged", "")
		f.save(agent("a", api.StatusDone, read, func(a *api.Agent) { a.Settled = true }))
		assert.Equal(t, []string{"Agent a: #7 was merged"}, f.settle())
		f.save(agent("a", api.StatusWorking, second))
		assert.Empty(t, f.settle())
	})
}

func TestWhatIsAnsweredAtOnceIsNotToldWithOtherNews(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.save(agent("a", api.StatusDone))
		time.Sleep(settleTime - time.Millisecond)
		f.save(agent("answered", api.StatusNeedsYou), agent("b", api.StatusFailed))
		time.Sleep(100 * time.Millisecond)
		f.save(agent("answered", api.StatusWorking))
		assert.Equal(t, []string{"Agent a: Finished", "Agent b: Failed"}, f.settle())
		assert.Equal(t, 2, f.alerts)
	})
}

func TestABrowserThatHasReconnectedStillWithdrawsItsOwn(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		tab := f.view("tab", api.Viewer{Notifies: true})
		f.save(agent("a", api.StatusDone))
		f.settle()
		tab.Leave()
		again := f.view("tab", api.Viewer{Notifies: true})
		f.save(agent("a", api.StatusDone, read))
		assert.Equal(t, []string{"withdraw "}, asked(again))
	})
}

func TestNothingIsReplayedAtStartUp(t *testing.T) {
	before := []api.Agent{agent("a", api.StatusDone, old), agent("b", api.StatusInterrupted, old, broke)}
	scenario(t, func(t *testing.T, f *fixture) {
		f.save(before...)
		assert.Empty(t, f.settle())
		f.save(agent("a", api.StatusWorking, old, second), agent("a", api.StatusDone, old, second))
		assert.Equal(t, []string{"Agent a: Finished"}, f.settle())
	}, before...)
}

func TestAFinishedAgentIsQuotedOnOneShortLine(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.save(agent("a", api.StatusWorking))
		require.NoError(t, f.store.Write(t.Context(), func(tx *store.Tx) error {
			return tx.PutItem("a", api.Item{Number: 1, Turn: 1, Kind: api.ItemMessage, Text: "All\x00\n\n<b>done</b>" + strings.Repeat("字", 5000)})
		}))
		f.save(agent("a", api.StatusDone))
		assert.Equal(t, []string{"Agent a: Finished\nAll <b>done</b>" + strings.Repeat("字", 144) + "…"}, f.settle())
	})
}

func TestABurstBecomesOneSummary(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		for i := range 3 {
			f.save(agent(strconv.Itoa(i), api.StatusDone))
		}
		assert.Len(t, f.settle(), 3)
		for i := 3; i < 19; i++ {
			f.save(agent(strconv.Itoa(i), api.StatusDone))
		}
		assert.Len(t, f.settle(), 1)
		f.save(agent("x", api.StatusNeedsYou))
		assert.Equal(t, []string{"1 agent needs you, 19 finished: Agent x\nAgent 3\nAgent 4\nand 17 more"}, f.settle())
		assert.Equal(t, 5, f.alerts)

		f.click()
		f.save(agent("x", api.StatusWorking))
		f.click()
		assert.Equal(t, []string{"x", "3"}, f.opened, "the most urgent that is left")

		time.Sleep(burstTime)
		f.save(agent("x", api.StatusFailed))
		for i := range 19 {
			f.save(agent(strconv.Itoa(i), api.StatusDone, read))
		}
		assert.Equal(t, []string{"Agent x: Failed"}, f.settle())
	})
}

func TestOnlyAFocusedLiveViewerSilencesWhatItShows(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		tiles := api.Viewer{Focused: true, Shown: []string{"a", "b"}}
		window := f.view("window", tiles)
		f.save(agent("a", api.StatusDone), agent("b", api.StatusNeedsYou), agent("c", api.StatusDone))
		assert.Equal(t, []string{"Agent c: Finished"}, f.settle())
		f.report("window", api.Viewer{Focused: true, Shown: []string{"c"}})
		assert.Empty(t, f.settle(), "looking at it withdraws it")

		f.report("window", api.Viewer{Shown: []string{"a"}})
		f.save(agent("a", api.StatusDone, second), agent("a", api.StatusDone, second, read))
		assert.Equal(t, []string{"Agent a: Finished"}, f.settle(), "a window in the background marks it read unseen")

		again := f.view("window", tiles)
		window.Leave()
		assert.Empty(t, f.settle(), "the end of an old connection leaves the new one")
		again.Leave()
		f.save(agent("b", api.StatusDone))
		assert.Equal(t, []string{"Agent b: Finished"}, f.settle())
		assert.True(t, api.HasCode(f.Report("window", tiles), api.CodeNotFound))
	})
}

func TestNewsGoesToOnePlace(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		tell := func(id string) []string {
			time.Sleep(burstTime)
			f.save(agent(id, api.StatusDone))
			return f.settle()
		}
		window := f.view("window", api.Viewer{Desktop: true, Focused: true, Inside: true})
		assert.Empty(t, tell("a"))
		assert.Equal(t, []string{"toast a"}, asked(window))

		f.report("window", api.Viewer{Desktop: true, Inside: true})
		other, tab := f.view("other", api.Viewer{Notifies: true}), f.view("tab", api.Viewer{Notifies: true, Focused: true})
		assert.Empty(t, tell("b"))
		f.save(agent("b", api.StatusDone, read))
		assert.Equal(t, []string{"notify b", "withdraw "}, asked(tab))

		f.report("window", api.Viewer{Desktop: true, Focused: true})
		assert.Len(t, tell("c"), 1, "the user was last in the desktop window")
		f.click()
		assert.Equal(t, []string{"open c"}, asked(window))
		assert.Empty(t, f.opened)

		f.with(func() { f.broken = api.Errorf(api.CodeUnavailable, "No server.") })
		tell("d")
		assert.Equal(t, []string{"notify d"}, asked(tab))
		assert.Empty(t, asked(other))

		tab.Leave()
		other.Leave()
		_, err := f.Test(t.Context())
		assert.ErrorContains(t, err, "No server.")
		assert.Equal(t, api.Finding{Name: "Notifications", Level: api.LevelWarning, Detail: "No server."}, f.Diagnose(t.Context()))
	})
}

func TestSettingsChooseTheKindsAndRaiseAnUnusedWindow(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.with(func() { f.settings = api.NotificationSettings{Failed: true, RaiseWhenDone: true} })
		window := f.view("window", api.Viewer{Desktop: true})
		f.save(agent("a", api.StatusNeedsYou), agent("b", api.StatusFailed), agent("c", api.StatusDone))
		assert.Equal(t, []string{"Agent b: Failed"}, f.settle())
		assert.Equal(t, []string{"raise c"}, asked(window))

		f.report("window", api.Viewer{Desktop: true, Focused: true})
		f.save(agent("d", api.StatusDone))
		f.settle()
		assert.Empty(t, asked(window))
	})
}
