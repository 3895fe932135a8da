package pullrequest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/review"
)

// readPatience is how long a description waits for the forge, before it makes do with the last reading.
const readPatience = 30 * time.Second

// Describe says how each root stands. With fresh, the forge is asked now. A forge that fails is no error: its last reading is shown.
func (s *Service) Describe(ctx context.Context, a api.Agent, fresh bool) (api.Publications, error) {
	ready := s.opts.Copies.Ready
	if fresh {
		ready = s.opts.Copies.Look
	}
	_, _ = ready(ctx, a) // a copy that cannot be brought up to date has a caveat
	return s.describe(ctx, a, fresh, nil)
}

// describe gives an action's warnings in place of those that would come before it.
func (s *Service) describe(ctx context.Context, a api.Agent, fresh bool, warnings []string) (all api.Publications, err error) {
	if a, err = s.latest(ctx, a); err != nil {
		return all, err
	}
	targets, err := s.Targets(ctx, a)
	if err != nil {
		return all, err
	}
	all = api.Publications{Roots: make([]api.Publication, len(targets)), Warnings: append(s.opts.Copies.Caveats(ctx, a), warnings...)}
	for i := range targets {
		t := &targets[i]
		facts, failure := s.refresh(ctx, a, t, fresh)
		st, err := s.stand(ctx, a, *t)
		if err != nil {
			return all, err
		}
		if all.Roots[i], err = s.publication(ctx, a, *t, st, facts, failure); err != nil {
			return all, err
		}
		if warnings == nil && st.refusal == nil && st.isPending() {
			all.Warnings = append(all.Warnings, t.cautions(ctx, a, st)...)
		}
	}
	all.Warnings = distinct(all.Warnings)
	return all, s.conclude(ctx, a.ID)
}

func distinct(texts []string) (kept []string) {
	for _, text := range texts {
		if text != "" && !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}

// refresh asks the forge about a target, unless it has just answered. It returns what is known of the repository, with an error too.
func (s *Service) refresh(ctx context.Context, a api.Agent, t *Target, fresh bool) (forge.Repository, error) {
	if t.Base.Repository == nil {
		return forge.Repository{}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, readPatience)
	defer cancel()
	if fresh {
		ctx = forge.Fresh(ctx)
	}
	last := s.lastAttempt(t.key)
	due := fresh || time.Since(last.at) > s.pollInterval() || last.failures > 0
	failure := s.checkLink(ctx, a, t)
	if failure == nil && due {
		failure = s.look(ctx, a, t)
	} else if failure == nil && t.record.Error != nil {
		failure = t.record.Error
	}
	facts, err := s.repository(ctx, *t.Base.Repository, fresh)
	if failure = cmp.Or(failure, err); failure != nil && ctx.Err() != nil {
		failure = api.Errorf(api.CodeForgeUnreachable, "%s did not answer in time.", t.Base.Repository.Forge)
	}
	return facts, failure
}

// look reads a target's pull request and, unless that is open, looks for another.
func (s *Service) look(ctx context.Context, a api.Agent, t *Target) error {
	if t.Link != nil && t.record.PullRequest != nil && !t.record.isMerged() {
		r, err := s.reread(ctx, t.key)
		if err != nil {
			return err
		}
		t.record = r
		t.aim(a)
	}
	if t.isOpen() {
		return nil
	}
	err := s.discover(ctx, a, t)
	s.noteAttempt(t.key, true, err)
	return err
}

func (s *Service) publication(ctx context.Context, a api.Agent, t Target, st standing, facts forge.Repository, failure error) (p api.Publication, err error) {
	p = api.Publication{
		Root: t.Root, Branch: t.Head, Base: t.BaseBranch, Remote: t.Push.Address, Repository: t.Base.Repository, ForgeKind: t.Base.Kind,
		CanAttach: facts.CanAttach, MergeMethods: facts.MergeMethods,
		Uncommitted: len(st.uncommitted.Changes), Unpushed: st.unpushed, Unpulled: st.unpulled, Link: t.record.Printed,
	}
	readOnly := facts.Name != "" && !facts.CanPush
	if p.NeedsFork = readOnly && t.pushesToBaseRepository(); failure != nil {
		p.Error = api.AsError(failure)
	}
	if t.Link != nil && t.record.PullRequest != nil {
		p.PullRequest, p.ReadAt = new(*t.record.PullRequest), new(t.record.ReadAt)
		if answered := s.lastAttempt(t.key).answeredAt; answered.After(*p.ReadAt) {
			p.ReadAt = new(answered.UTC())
		}
		if p.PullRequest.Threads, err = t.placeThreads(ctx, *p.PullRequest, st.uncommitted.Files); err != nil {
			return p, err
		}
	}
	now := situation{Publication: p, readOnly: readOnly, hasWork: st.hasWork(), working: a.InTurn(), lagging: st.lagging, pushedAt: t.record.PushedAt}
	now.cleared = a.Autopilot.On() && !a.Autopilot.Working()
	if st.refusal != nil {
		now.refusal = st.refusal.Error()
	}
	p.Next, p.Why = now.next()
	return p, nil
}

// placeThreads follows each thread's line into the agent's changes as they are now.
func (t Target) placeThreads(ctx context.Context, pr api.PullRequest, files string) ([]api.Thread, error) {
	threads := slices.Clone(pr.Threads)
	if len(threads) == 0 || files == "" || t.Checkout.Base == "" {
		return threads, nil
	}
	lines, versions := make([]review.Line, len(threads)), map[[2]string]string{}
	for i, thread := range threads {
		key := [2]string{thread.Side, thread.Commit}
		if _, known := versions[key]; !known {
			versions[key] = t.versionOf(ctx, pr, thread)
		}
		lines[i] = review.Line{Commit: versions[key], Path: thread.Path, Number: thread.Line, Side: api.DiffSide(thread.Side)}
	}
	placed, err := review.Place(ctx, t.opened.Repo, t.Checkout.Base, files, lines)
	for i, line := range placed {
		if line.Path != "" {
			threads[i].Place = &api.ThreadPlace{Path: line.Path, Line: line.Number}
		}
	}
	return threads, err
}

// versionOf returns the commit in which a thread's line was counted, or "" if this repository lacks it.
func (t Target) versionOf(ctx context.Context, pr api.PullRequest, thread api.Thread) string {
	commit := cmp.Or(thread.Commit, pr.HeadCommit)
	if !has(ctx, t.Main, commit) {
		return ""
	}
	if api.DiffSide(thread.Side) != api.DiffOld {
		return commit
	}
	base := pr.BaseCommit
	if !has(ctx, t.Main, base) {
		base = t.Checkout.Base
	}
	fork, _ := t.Main.MergeBase(ctx, commit, base) // without one, the thread has no place
	return fork
}
