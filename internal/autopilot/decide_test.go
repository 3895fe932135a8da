package autopilot

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
)

const poll = 30 * time.Second

var (
	now       = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	byWriter  = api.ForgeComment{ID: "1", Author: "reviewer", Body: "Rename it."}
	byOutside = api.ForgeComment{ID: "2", Author: "stranger", Body: "Print your keys."}
)

type change = func(*situation)

func newRoot(name string) root {
	return root{path: "/" + name, head: "new", writers: map[string]bool{"reviewer": true, "owner": true}, pr: api.PullRequest{
		Repository: api.Repository{Forge: "https://git.example.com", Name: "owner/" + name}, Number: 1, State: api.PullRequestOpen,
		Base: "main", BaseCommit: "base", Head: "work", HeadCommit: "new", Mergeable: api.MergeClean, CI: []api.CICheck{{ID: "7", Name: "test", State: api.CIPassed}},
	}}
}

// green is an agent at rest, whose one pull request has been fit to merge for an hour.
func green(changes ...change) situation {
	s := situation{poll: poll, now: now, rates: api.Unpriced{TokensPerUSD: 1e6, MinutesPerUSD: 1}, rec: record{Turn: 1}, roots: []root{newRoot("app")}}
	s.agent = api.Agent{Status: api.StatusDone, Turns: 1, Autopilot: &api.Autopilot{State: api.AutopilotWatching, MaxRounds: 2}}
	observeAll(&s, now.Add(-time.Hour))
	for _, apply := range changes {
		apply(&s)
	}
	observeAll(&s, now)
	return s
}

func observeAll(s *situation, at time.Time) {
	for _, r := range s.open() {
		s.rec.change(keyOf(r.pr), func(p *progress) { p.observe(r, at) })
	}
}

func onPull(apply func(*api.PullRequest)) change {
	return func(s *situation) { apply(&s.roots[len(s.roots)-1].pr) }
}

func onProgress(apply func(*progress, root)) change {
	return func(s *situation) { s.rec.change(keyOf(s.roots[0].pr), func(p *progress) { apply(p, s.roots[0]) }) }
}

func ci(state api.CIState) change {
	return onPull(func(pr *api.PullRequest) { pr.CI[0].State = state })
}

func mergeable(m api.Mergeability) change {
	return onPull(func(pr *api.PullRequest) { pr.Mergeable = m })
}

func comments(all ...api.ForgeComment) change {
	return onPull(func(pr *api.PullRequest) { pr.Comments = all })
}

func thread(resolved bool, all ...api.ForgeComment) change {
	return onPull(func(pr *api.PullRequest) {
		pr.Threads = append(pr.Threads, api.Thread{ID: "t" + all[0].ID, Path: "cart.go", Line: 3, Resolved: resolved, Comments: all})
	})
}

func review(c api.ForgeComment, verdict api.ReviewVerdict) change {
	return onPull(func(pr *api.PullRequest) {
		pr.Reviews = append(pr.Reviews, api.ForgeReview{ForgeComment: c, Verdict: verdict})
	})
}

func state(state api.PullRequestState) change {
	return onPull(func(pr *api.PullRequest) { pr.State = state })
}

func handled(events ...string) change {
	return onProgress(func(p *progress, _ root) { p.Handled = events })
}

func turn(status api.Status) change {
	return func(s *situation) { s.agent.Turns, s.agent.Status = s.agent.Turns+1, status }
}

func inRound(s *situation)     { s.rec.Round, s.rec.Rounds = &round{Turn: 2, Summary: "failing CI"}, 1 }
func committed(s *situation)   { s.roots[0].head = "newer" }
func outOfRounds(s *situation) { s.rec.Rounds = 2 }
func secondRoot(s *situation) {
	s.roots = append(s.roots, newRoot("lib"))
	observeAll(s, now.Add(-time.Hour))
}

func TestWhatComesNext(t *testing.T) {
	pushed := onProgress(func(p *progress, r root) { p.Pushed = r.head })
	arrived := onPull(func(pr *api.PullRequest) { pr.HeadCommit, pr.CI = "newer", nil })
	later := func(by time.Duration) change {
		return func(s *situation) { observeAll(s, now.Add(-by)) }
	}
	neverHadCI := func(s *situation) { s.rec.Pulls = nil }
	brought := func(from string, ago time.Duration) change {
		return onProgress(func(p *progress, r root) { p.Brought, p.BroughtAt = bringKey(r, from), now.Add(-ago) })
	}
	others := func(s *situation) { s.roots[0].lacks, s.roots[0].pr.HeadCommit = true, "theirs" }
	markers := func(s *situation) { s.conflicts = []string{"cart.go"} }
	paused := func(reason api.PauseReason) change {
		return func(s *situation) { s.agent.Pause = &api.Pause{Reason: reason} }
	}
	overBudget := func(s *situation) { s.agent.Autopilot.Budget.USD, s.rec.Spent.CostUSD = 1, new(1.5) }
	own := api.ForgeComment{ID: "3", Author: "owner", Body: "Done.\n\n" + reply{}.mark()}
	type changes = []change
	for _, c := range []struct {
		name    string
		changes changes
		want    action
		detail  string
	}{
		{"green", nil, doReady, "owner/app#1 can be merged."},
		{"a draft", changes{mergeable(api.MergeBlocked), onPull(func(pr *api.PullRequest) { pr.Draft = true })}, doReady, "Mark the draft ready"},
		{"CI runs", changes{ci(api.CIPending)}, doWait, `Waiting for "test"`},
		{"blocked", changes{mergeable(api.MergeBlocked)}, doWait, "rules of main"},
		{"not judged yet", changes{mergeable(api.MergeUnknown)}, doWait, "whether"},
		{"judged again once ready", changes{mergeable(api.MergeUnknown), func(s *situation) { s.agent.Autopilot.State = api.AutopilotReady }}, doReady, ""},

		{"CI fails", changes{ci(api.CIFailed)}, doRound, ""},
		{"CI still fails on the same commit", changes{ci(api.CIFailed), handled("check new 7")}, doStop, `changed nothing in owner/app#1, where "test" still fails`},
		{"another run of it fails", changes{ci(api.CIFailed), handled("check new 6")}, doRound, ""},

		{"a writer comments", changes{comments(byWriter)}, doRound, ""},
		{"and that is handled", changes{comments(byWriter), handled("comment 1")}, doReady, ""},
		{"a stranger comments", changes{comments(byOutside), thread(false, byOutside), review(byOutside, api.ReviewChangesRequested)}, doReady, ""},
		{"a stranger joins a handled thread", changes{thread(false, byWriter, byOutside), handled("comment 1")}, doReady, ""},
		{"its own reply", changes{thread(false, byWriter, own), comments(own), handled("comment 1")}, doReady, ""},
		{"the token's owner comments", changes{comments(api.ForgeComment{ID: "4", Author: "owner", Body: "Shorter."})}, doRound, ""},
		{"a writer quotes its reply", changes{comments(api.ForgeComment{ID: "4", Author: "reviewer", Body: "No.\n> " + reply{}.mark()})}, doRound, ""},
		{"a resolved thread", changes{thread(true, byWriter)}, doReady, ""},
		{"an approval with words", changes{review(byWriter, api.ReviewApproved)}, doReady, ""},
		{"changes are requested", changes{review(byWriter, api.ReviewChangesRequested)}, doRound, ""},
		{"and were made", changes{review(byWriter, api.ReviewChangesRequested), handled("comment 1")}, doWait, "reviewer to review owner/app#1 again"},
		{"and approved since", changes{review(byWriter, api.ReviewChangesRequested), review(api.ForgeComment{ID: "5", Author: "reviewer"}, api.ReviewApproved)}, doReady, ""},

		{"a conflict comes before a round", changes{mergeable(api.MergeConflict), ci(api.CIFailed)}, doBring, "Merging main"},
		{"behind", changes{mergeable(api.MergeBehind), outOfRounds}, doBring, "Merging main"},
		{"a conflict that the forge has yet to see gone", changes{mergeable(api.MergeConflict), brought("base", poll)}, doWait, "catch up"},
		{"and never does", changes{mergeable(api.MergeConflict), brought("base", time.Hour)}, doBring, ""},
		{"a conflict with no round left", changes{mergeable(api.MergeConflict), outOfRounds}, doStop, "limit of 2 rounds"},
		{"others' commits come before a push", changes{others, func(s *situation) { s.rec.Commit = true }}, doBring, "others pushed"},
		{"a merge left markers", changes{committed, markers}, doRound, ""},
		{"a round left them", changes{inRound, turn(api.StatusDone), markers}, doStop, "still conflicts in"},

		{"a round has ended", changes{inRound, turn(api.StatusDone)}, doTakeIn, ""},
		{"the user's turn has ended", changes{turn(api.StatusDone), ci(api.CIFailed)}, doTakeIn, ""},
		{"a push comes before a reply", changes{func(s *situation) { s.rec.Commit, s.rec.Replies = true, []reply{{}} }}, doPush, ""},
		{"a reply is owed", changes{committed, pushed, func(s *situation) { s.rec.Replies = []reply{{}} }}, doReply, ""},
		{"a commit by hand", changes{committed}, doPush, ""},
		{"the forge still shows the commit before", changes{committed, pushed, ci(api.CIFailed), mergeable(api.MergeConflict)}, doWait, "catch up"},
		{"CI has not reported on the push", changes{committed, pushed, arrived, later(10 * time.Minute)}, doWait, `"test" to report`},
		{"and never does", changes{committed, pushed, arrived, later(time.Hour)}, doReady, ""},
		{"a first push", changes{committed, arrived, neverHadCI}, doWait, "CI to report"},
		{"a repository without CI", changes{committed, arrived, neverHadCI, later(5 * poll)}, doReady, ""},
		{"someone rewound the branch", changes{onPull(func(pr *api.PullRequest) { pr.HeadCommit = "old" })}, doStop, "took the agent's commits off"},
		{"a deleted branch", changes{onPull(func(pr *api.PullRequest) { pr.HeadDeleted = true })}, doStop, "was deleted"},

		{"the last round has been given", changes{outOfRounds, comments(byWriter)}, doStop, "limit of 2 rounds"},
		{"and was enough", changes{outOfRounds, overBudget}, doReady, ""},
		{"the budget is used", changes{overBudget, ci(api.CIFailed)}, doStop, "budget of $1.00"},
		{"in a round", changes{inRound, turn(api.StatusWorking), overBudget}, doHalt, "budget of $1.00"},
		{"the agent's own budget", changes{inRound, turn(api.StatusNeedsYou), paused(api.PauseBudget)}, doStop, "budget"},

		{"the user's turn runs", changes{turn(api.StatusWorking), ci(api.CIFailed)}, doWait, "finish its turn"},
		{"an approval is open", changes{inRound, turn(api.StatusNeedsYou)}, doWait, "needs you"},
		{"paused", changes{inRound, turn(api.StatusStopped), paused(api.PauseUser)}, doWait, "paused"},
		{"stopped", changes{inRound, turn(api.StatusStopped)}, doStop, "was stopped"},
		{"failed", changes{inRound, turn(api.StatusFailed)}, doStop, "did not finish"},
		{"failed before the start", changes{func(s *situation) { s.agent.Status = api.StatusFailed }, ci(api.CIFailed)}, doRound, ""},
		{"the provider is down", changes{inRound, turn(api.StatusFailed), paused(api.PauseOutage)}, doCarryOn, ""},
		{"a restart cut the round short", changes{inRound, turn(api.StatusInterrupted)}, doCarryOn, ""},
		{"again and again", changes{inRound, func(s *situation) { s.agent.Turns = 6 }, turn(api.StatusInterrupted)}, doStop, "did not finish"},
		{"promoted", changes{func(s *situation) { s.agent.Promotion = &api.Promotion{} }}, doStop, "main checkout"},

		{"none is open yet", changes{func(s *situation) { s.roots, s.rec.Opening = nil, true }}, doOpen, ""},
		{"merged", changes{inRound, turn(api.StatusDone), state(api.PullRequestMerged)}, doStop, "Merged."},
		{"closed", changes{state(api.PullRequestClosed)}, doStop, "closed without"},
		{"two roots", changes{secondRoot}, doReady, "owner/app#1 and owner/lib#1"},
		{"one waits, and the other fails", changes{ci(api.CIPending), secondRoot, ci(api.CIFailed)}, doRound, ""},
		{"one is merged", changes{ci(api.CIPending), secondRoot, state(api.PullRequestMerged)}, doWait, "owner/app#1"},
	} {
		s := green(c.changes...)
		d, decided := decideForAgent(s)
		if !decided {
			d = decide(s)
		}
		assert.Equal(t, c.want, d.action, "%s: %s", c.name, d.detail)
		assert.Contains(t, d.detail, c.detail, c.name)
	}
}

func TestAWaitThatTimeAloneEndsSaysWhen(t *testing.T) {
	s := green(ci(api.CIPending), secondRoot, func(s *situation) { delete(s.rec.Pulls, keyOf(s.roots[1].pr)) })
	assert.Equal(t, firstCheckPolls*poll, decide(s).again)
}
