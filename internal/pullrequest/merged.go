package pullrequest

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/update"
	"github.com/spinney-app/spinney/internal/worktree"
)

func (r record) isUnconcluded() bool { return r.isMerged() && r.Concluded != r.PullRequest.Number }

// conclude acts once on each merge, wherever it was made. The agent is settled if no root has work left that is not merged.
func (s *Service) conclude(ctx context.Context, agentID string) error {
	unlock, err := s.lock(ctx, agentID+" merges")
	if err != nil {
		return err
	}
	defer unlock()
	records, err := s.records(ctx, agentID)
	if err != nil || !slices.ContainsFunc(slices.Collect(maps.Values(records)), record.isUnconcluded) {
		return err
	}
	state, err := s.opts.Agents.Get(ctx, agentID)
	if err != nil {
		return err
	}
	a := state.Agent
	_, _ = s.opts.Copies.Ready(ctx, a) // a copy that is behind has a caveat
	targets, err := s.Targets(ctx, a)
	if err != nil {
		return err
	}
	finished := !a.InTurn() && len(s.opts.Copies.Skipped(ctx, a)) == 0
	var notices []string
	for _, t := range targets {
		if t.record.isUnconcluded() {
			s.keepMerge(ctx, a, t)
		}
		st, err := s.stand(ctx, a, t)
		if err != nil {
			return err
		}
		finished = finished && !st.hasWork() && (t.Link == nil || t.Link.State == api.PullRequestMerged)
		if pr := t.record.PullRequest; t.record.isUnconcluded() {
			notice := fmt.Sprintf("Pull request #%d was merged into %s of %s.", pr.Number, pr.Base, pr.Repository.Name)
			if st.hasWork() {
				notice += fmt.Sprintf(" The agent has %s that it lacked, which can go in another.", pendingWork(st.work, len(st.uncommitted.Changes)))
			}
			notices = append(notices, notice)
		}
	}
	if finished {
		if _, err := s.opts.Agents.Amend(ctx, a.ID, func(now *api.Agent) error {
			if now.Turns == a.Turns && !now.InTurn() {
				now.Settled, now.Unread = true, false
			}
			return nil
		}); err != nil {
			return err
		}
	}
	for root, r := range records {
		if !r.isUnconcluded() {
			continue
		}
		if _, _, err := s.change(ctx, rootKey{a.ID, root}, func(now *record) error { now.Concluded = r.PullRequest.Number; return nil }); err != nil {
			return err
		}
	}
	for _, notice := range notices {
		s.tell(ctx, a, notice)
	}
	return nil
}

// keepMerge fetches the result, so that cleanup counts the work as merged and an update does not merge it again, even after a squash.
// Without it both only wait for the user's own pull.
func (s *Service) keepMerge(ctx context.Context, a api.Agent, t Target) {
	pr := t.record.PullRequest
	t.BaseBranch = pr.Base
	bounded, cancel := context.WithTimeout(ctx, readPatience)
	defer cancel()
	tip, err := s.FetchBase(bounded, t)
	if err != nil {
		return
	}
	result := pr.MergeCommit
	if !has(ctx, t.Main, result) {
		result = tip
	}
	if t.Branch != "" {
		_ = t.Main.SetRef(ctx, worktree.MergedRef(t.Branch), result)
	}
	// What others added on the forge is not the agent's, and is still to come from the base.
	proposed := s.proposed(ctx, t)
	if len(proposed) == 0 || t.commit == "" {
		return
	}
	own, _ := t.Main.MergeBase(ctx, t.commit, proposed...)
	if files, err := t.Main.Tree(ctx, own); err == nil && own != "" {
		_ = update.RecordLanding(ctx, a, t.opened, own, files, result)
	}
}
