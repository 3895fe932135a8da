package autopilot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// haltPatience lets a round finish when the report that used up the budget was its last.
const haltPatience = 2 * time.Second

// act carries a decision out, and says when to look again.
func (f *flight) act(ctx context.Context, d decision) (time.Duration, error) {
	var do func(context.Context) error
	switch d.action {
	case doWait:
		if f.rec.Round != nil {
			return d.again, f.show(ctx, api.AutopilotFixing, d.detail)
		}
		return d.again, f.show(ctx, api.AutopilotWatching, d.detail)
	case doReady:
		return 0, f.show(ctx, api.AutopilotReady, d.detail)
	case doStop:
		return 0, f.stop(ctx, d)
	case doHalt:
		return f.halt(ctx, d)
	case doCarryOn:
		return atOnce, f.carryOn(ctx)
	case doTakeIn:
		return atOnce, f.takeIn(ctx)
	case doRound:
		return atOnce, f.giveRound(ctx)
	case doOpen:
		do = func(ctx context.Context) error { return f.publish(ctx, true) }
	case doPush:
		do = func(ctx context.Context) error { return f.publish(ctx, false) }
	case doBring:
		f.rec.Commit = true // first, so that what the merge leaves is found after a crash
		do = func(ctx context.Context) error { return f.bringIn(ctx, d.root, d.from) }
	case doReply:
		do = f.reply
	}
	state := api.AutopilotWatching
	if f.shown.State == api.AutopilotFixing || d.action == doBring {
		state = api.AutopilotFixing
	}
	if err := f.show(ctx, state, d.detail); err != nil {
		return 0, err
	}
	return atOnce, do(ctx)
}

func (f *flight) stop(ctx context.Context, d decision) error {
	if f.rec.Spent = f.rec.spent(f.agent); f.agent.Pause == nil { // its events are not handled, so the next start gives them again
		f.rec.Round = nil
	}
	f.shown.State, f.shown.Detail, f.shown.Error = api.AutopilotStopped, api.OneLine(d.detail, maxDetailRunes), d.why
	if err := f.save(ctx); err != nil || d.why == nil {
		return err
	}
	return f.opts.Agents.Tell(ctx, f.agent.ID, "Autopilot stopped. "+d.why.Message, "")
}

// halt pauses the round, so that the user can still have it finished.
func (f *flight) halt(ctx context.Context, d decision) (time.Duration, error) {
	if f.overSince.IsZero() {
		f.overSince = time.Now()
	}
	if left := haltPatience - time.Since(f.overSince); left > 0 {
		return left, nil
	}
	state, err := f.opts.Agents.Pause(ctx, f.agent.ID)
	if api.HasCode(err, api.CodeRefused) || (err == nil && state.Agent.Pause == nil) { // it has just finished
		return 0, errOvertaken
	} else if err != nil {
		return 0, err
	}
	f.agent = state.Agent
	return 0, f.stop(ctx, d)
}

func (f *flight) carryOn(ctx context.Context) (err error) {
	if f.agent.Pause != nil {
		_, err = f.opts.Agents.ContinueLater(ctx, f.agent.ID, api.ContinueLater{})
	} else {
		_, err = f.opts.Agents.Continue(ctx, f.agent.ID)
	}
	return f.unlessOvertaken(ctx, err)
}

// unlessOvertaken keeps a refusal that the user's own message or a move caused from counting as a fault.
func (f *flight) unlessOvertaken(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	state, failed := f.opts.Agents.Get(ctx, f.agent.ID)
	if failed == nil && f.isOvertakenBy(state.Agent) {
		return errOvertaken
	}
	return err
}

func (f *flight) isOvertakenBy(now api.Agent) bool {
	was := f.agent
	return now.Turns != was.Turns || now.Status != was.Status || now.Moving != nil || now.Archived != was.Archived || (now.Promotion == nil) != (was.Promotion == nil)
}

// takeIn follows the end of a turn, the user's or a round's.
func (f *flight) takeIn(ctx context.Context) error {
	if r := f.rec.Round; r != nil {
		answers, err := store.Get(ctx, f.opts.Store, func(tx *store.Tx) (map[int]string, error) { return readAnswers(tx, f.agent.ID, r) })
		if err != nil {
			return err
		}
		for i, owed := range r.Replies {
			owed.Answer = answers[i+1]
			f.rec.Replies = append(f.rec.Replies, owed)
		}
		for key, events := range r.Events {
			f.rec.change(key, func(p *progress) { p.Handled = slices.Concat(p.Handled, events) })
		}
		f.rec.Spent, f.rec.Message, f.rec.Round = f.rec.spent(f.agent), "Address "+r.Summary, nil
	}
	f.rec.Turn, f.rec.Commit, f.overSince = f.agent.Turns, true, time.Time{}
	defer f.reached("took in")
	return f.save(ctx)
}

func (f *flight) bringIn(ctx context.Context, r root, from string) error {
	if _, err := f.opts.Pulls.BringUnasked(ctx, f.agent, r.path, from); err != nil {
		return f.unlessOvertaken(ctx, err)
	}
	f.reached("brought")
	f.rec.change(keyOf(r.pr), func(p *progress) { p.Brought, p.BroughtAt = bringKey(r, from), time.Now().UTC() })
	return f.save(ctx)
}

// publish commits and pushes. Edits that no turn or merge has led to stay uncommitted, since the user may be in the middle of them.
func (f *flight) publish(ctx context.Context, opening bool) (err error) {
	if len(f.conflicts) > 0 { // with a pull request, they would have had a round
		return errConflicts(f.conflicts)
	}
	if state, err := f.opts.Agents.Get(ctx, f.agent.ID); err != nil {
		return err
	} else if f.isOvertakenBy(state.Agent) { // while the forge was read
		return errOvertaken
	}
	request := api.Push{Message: api.OneLine(f.rec.Message, maxNameRunes), OnlyCommitted: !f.rec.Commit}
	if request.SkipHooks, err = f.opts.Pulls.SkipsHooksUnattended(ctx, f.agent); err != nil {
		return err
	}
	if opening {
		err = f.openPulls(ctx, f.agent, request)
	} else {
		err = f.push(ctx, request)
	}
	if err != nil {
		return f.unlessOvertaken(ctx, err)
	}
	f.reached("pushed")
	for _, r := range f.open() {
		target, err := f.opts.Pulls.Target(ctx, f.agent, r.path)
		if err != nil {
			return err
		}
		f.rec.change(keyOf(r.pr), func(p *progress) { p.Pushed = target.LastSeen() }) // HEAD may have moved on during the push
	}
	f.rec.Opening, f.rec.Commit, f.rec.Message = false, false, ""
	return f.save(ctx)
}

// push leaves alone a root whose pull request is over, and opens one for a root that has changes for the first time.
func (f *flight) push(ctx context.Context, request api.Push) error {
	targets, err := f.opts.Pulls.Targets(ctx, f.agent)
	if err != nil {
		return err
	}
	open := f.open()
	if len(open) < len(f.roots) {
		for _, r := range open {
			request.Root = r.path
			if _, err := f.opts.Pulls.Push(ctx, f.agent, request); err != nil {
				return err
			}
		}
		if len(targets) > len(f.roots) {
			return f.openEachNew(ctx, request)
		}
		return nil
	}
	if len(targets) > len(open) {
		return f.openPulls(ctx, f.agent, request)
	}
	_, err = f.opts.Pulls.Push(ctx, f.agent, request)
	return err
}

// openEachNew opens a pull request for each root that has something to push and has never had one.
func (f *flight) openEachNew(ctx context.Context, request api.Push) error {
	now, err := f.opts.Pulls.Describe(ctx, f.agent, true)
	for _, r := range now.Roots {
		onlyEdits := r.Uncommitted > 0 && r.Unpushed == 0
		if err == nil && r.PullRequest == nil && r.Next == api.NextOpen && (!onlyEdits || !request.OnlyCommitted) {
			request.Root = r.Root
			err = f.openPulls(ctx, f.agent, request)
		}
	}
	return err
}

// openPulls pushes, and opens what is not open yet as the agent's others are.
func (p *Pilot) openPulls(ctx context.Context, a api.Agent, request api.Push) error {
	now, err := p.opts.Pulls.Describe(ctx, a, true)
	if err != nil {
		return err
	}
	request.Fork = slices.ContainsFunc(now.Roots, func(r api.Publication) bool { return r.NeedsFork && (request.Root == "" || request.Root == r.Root) })
	draft := cmp.Or(a.PullRequestPolicy, &api.PullRequestPolicy{}).Draft ||
		slices.ContainsFunc(a.PullRequests, func(link api.PullRequestLink) bool { return link.Draft && isOpen(link) })
	_, err = p.opts.Pulls.Open(ctx, a, api.OpenPullRequests{Push: request, Draft: draft})
	return err
}

func isOpen(link api.PullRequestLink) bool { return link.State == api.PullRequestOpen }

// errHeld means that a message would have had to wait, though the agent is at rest.
var errHeld = errors.New("the message would be queued")

// giveRound stores the round in its turn's own transaction, so a crash neither loses it nor gives it twice.
func (f *flight) giveRound(ctx context.Context) error {
	b := brief{conflicts: f.resolve}
	for _, r := range f.open() {
		b.news = append(b.news, newsOf(r, f.progressOf(r)))
	}
	if err := f.complete(ctx, f.agent, &b); err != nil {
		return err
	}
	next := f.rec
	next.Rounds, next.Round = next.Rounds+1, newRound(f.agent, b)
	if err := f.show(ctx, api.AutopilotFixing, "The agent is working on "+next.Round.Summary+"."); err != nil {
		return err
	}
	f.reached("about to prompt")
	_, err := f.opts.Agents.Send(ctx, f.agent.ID, api.SendMessage{Text: b.roundPrompt(next.Rounds, f.shown)}, func(tx *store.Tx, queued string) error {
		now, err := tx.Agent(f.agent.ID)
		switch {
		case err != nil:
			return err
		case f.isOvertakenBy(now): // the user's message goes first, and the facts are gathered again after it
			return errOvertaken
		case queued != "":
			return errHeld
		}
		if next.Round.Items, err = tx.ItemCount(now.ID); err != nil {
			return err
		}
		return putRecord(context.WithoutCancel(ctx), tx, now.ID, next.text())
	})
	if errors.Is(err, errHeld) {
		err = api.Errorf(api.CodeOverBudget, "The agent's own budget, or the day's, leaves no room for another turn. Raise it, and start autopilot again.")
	}
	if err == nil {
		f.reached("prompted")
	}
	return f.unlessOvertaken(ctx, err)
}

func newRound(a api.Agent, b brief) *round {
	r := &round{Turn: a.Turns + 1, Usage: a.TreeUsage(), Summary: b.summary(), Events: map[string][]string{}}
	for _, n := range b.news {
		key := keyOf(n.root.pr)
		for _, check := range n.checks {
			r.Events[key] = append(r.Events[key], checkEvent(n.root.pr, check.CICheck))
		}
		for _, about := range n.remarks {
			owed := reply{Key: api.NewID() + api.NewID(), Pull: key, Head: n.root.pr.HeadCommit, Comment: about.comments[0].ID}
			if about.thread != nil {
				owed.Thread, owed.Comment = about.thread.ID, ""
			}
			r.Events[key], r.Replies = append(r.Events[key], about.events()...), append(r.Replies, owed)
		}
	}
	return r
}
