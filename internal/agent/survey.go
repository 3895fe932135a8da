package agent

import (
	"context"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// A survey sizes up an agent's changes. It follows the agent's activity, so an idle agent runs no git.
const (
	quickSurveyDelay = 150 * time.Millisecond
	slowSurveyDelay  = 2 * time.Second
	// surveyRest is how many times its own duration must pass before the next, so a large repository is not hammered.
	surveyRest = 3
	// A running command is surveyed for the conflict forecast. Each survey stores what has changed in the repository, so after
	// promptSurveys changes in a row, as when the command writes a log, the delay doubles up to longestSurveyDelay.
	promptSurveys      = 10
	longestSurveyDelay = 5 * time.Minute
)

type surveyState struct {
	due     <-chan time.Time
	dueAt   time.Time
	restAt  time.Time // none starts before this
	running bool
	again   bool
	churn   int               // how many in a row found a running command's files changed
	seenAt  map[int]time.Time // by checkout
}

// inspection is one look at a checkout.
type inspection struct {
	at         time.Time
	path, base string
	branch     string
	commit     string
	changes    api.ChangeSummary
}

// Refresh looks at an agent's checkouts now, after something other than the agent changed them.
func (m *Manager) Refresh(ctx context.Context, id string) (api.AgentState, error) {
	state, err := m.Get(ctx, id)
	if err != nil || state.Agent.Discarded != nil || !isLocal(state.Agent) {
		return state, err
	}
	seen := inspectAll(ctx, state.Agent.Checkouts)
	if err := ctx.Err(); err != nil {
		return state, err
	}
	return m.call(ctx, id, func(r *runner) error {
		r.adoptAll(seen)
		return r.save()
	})
}

func (r *runner) surveySoon(delay time.Duration) {
	s := &r.survey
	at := time.Now().Add(max(delay, time.Until(s.restAt)))
	if s.due == nil || at.Before(s.dueAt) {
		s.due, s.dueAt = time.After(time.Until(at)), at
	}
}

func (r *runner) startSurvey() {
	s := &r.survey
	// The workspace of an archived agent may have been removed, and with it the trust to run git.
	if s.due = nil; r.agent.Discarded != nil || r.agent.Archived || !RunsHere(r.agent) {
		return
	}
	if s.running || r.closing {
		s.again = true
		return
	}
	s.running = true
	checkouts, started := clone(r.agent).Checkouts, time.Now()
	r.helpers.Go(func() {
		seen := inspectAll(r.background, checkouts)
		if r.background.Err() != nil {
			return
		}
		r.post(func() {
			r.adoptAll(seen)
			s.running, s.restAt = false, time.Now().Add(surveyRest*time.Since(started))
			if s.again {
				s.again = false
				r.surveySoon(0)
			}
			r.followCommand(checkouts)
		})
	})
}

// followCommand plans the next survey while a command runs, since that may edit for a long time and report nothing.
func (r *runner) followCommand(before []api.Checkout) {
	s := &r.survey
	running := r.turn != nil && r.agent.Status == api.StatusWorking && slices.ContainsFunc(r.transcript.runningTools(), isCommand)
	if s.churn++; !running || slices.EqualFunc(before, r.agent.Checkouts, func(a, b api.Checkout) bool { return a.Changes.Tree == b.Changes.Tree }) {
		s.churn = 0
	}
	if running && r.m.lastGoodSettings().ConflictForecast {
		r.surveySoon(delayAfter(s.churn))
	}
}

func delayAfter(churn int) time.Duration {
	delay := slowSurveyDelay
	for ; churn > promptSurveys && delay < longestSurveyDelay; churn-- {
		delay *= 2
	}
	return min(delay, longestSurveyDelay)
}

func isCommand(call *api.Item) bool { return call.Tool.Kind == api.ToolExecute }

func (r *runner) adoptAll(seen []inspection) {
	for i, one := range seen {
		r.adopt(i, one)
	}
}

// adopt takes an inspection as the truth, unless a later one got there first, or the agent has moved since.
func (r *runner) adopt(i int, seen inspection) {
	checkout := &r.agent.Checkouts[i]
	if seen.at.Before(r.survey.seenAt[i]) || r.agent.Discarded != nil || !isLocal(r.agent) || seen.path != checkout.Path || seen.base != checkout.Base {
		return
	}
	if r.survey.seenAt == nil {
		r.survey.seenAt = map[int]time.Time{}
	}
	r.survey.seenAt[i] = seen.at
	if seen.changes.Error != nil {
		checkout.Changes.Error = seen.changes.Error
		return
	}
	checkout.Branch, checkout.Changes = seen.branch, seen.changes
	if worktree.First(r.agent.Checkouts, i) != i { // counted once, under the root that stands for the repository
		checkout.Changes.Files, checkout.Changes.Added, checkout.Changes.Removed = 0, 0, 0
	}
}

func inspectAll(ctx context.Context, checkouts []api.Checkout) (seen []inspection) {
	for i, checkout := range checkouts {
		if first := worktree.First(checkouts, i); first != i {
			seen = append(seen, seen[first])
			seen[i].path = checkout.Path
			continue
		}
		seen = append(seen, inspect(ctx, checkout, func(repo *git.Repo) (snapshot.Snapshot, error) { return snapshot.Take(ctx, repo) }))
	}
	return seen
}

func inspect(ctx context.Context, checkout api.Checkout, take func(*git.Repo) (snapshot.Snapshot, error)) inspection {
	seen := inspection{at: time.Now(), path: checkout.Path, base: checkout.Base}
	if checkout.NotIsolated {
		return seen
	}
	failed := func(err error) inspection {
		seen.changes.Error = api.AsError(err)
		return seen
	}
	repo, err := worktree.OpenCheckout(ctx, checkout)
	if err != nil {
		return failed(err)
	}
	now, err := take(repo)
	if err != nil {
		return failed(err)
	}
	head, err := repo.Head(ctx)
	if err != nil {
		return failed(err)
	}
	files, err := repo.Diff(ctx, checkout.Base, now.Tree)
	if err != nil {
		return failed(err)
	}
	seen.branch, seen.commit = head.Branch, now.Commit
	seen.changes = api.ChangeSummary{Files: len(files), Tree: now.Tree, Head: now.Head}
	for _, file := range files {
		seen.changes.Added += file.Added
		seen.changes.Removed += file.Removed
	}
	return seen
}
