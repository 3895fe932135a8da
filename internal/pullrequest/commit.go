package pullrequest

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/worktree"
)

// commit commits what is left in the repositories that are due, as the Commit button does, and returns those that then have work.
func (p *publishing) commit(ctx context.Context, due []*part) ([]*part, error) {
	request := api.Commit{Message: p.request.Message, SkipHooks: p.request.SkipHooks}
	var shared []worktree.Opened
	for _, one := range due {
		for _, change := range one.uncommitted.Changes {
			request.Files = append(request.Files, api.FileChoice{Root: review.GroupingOf(p.agent, one.opened).RootOf(change.Path), Path: change.Path})
			request.Message = cmp.Or(strings.TrimSpace(request.Message), one.defaultMessage())
		}
		if one.opened.Kind != api.CheckoutWorktree {
			shared = append(shared, one.opened)
		}
	}
	if len(request.Files) == 0 {
		return due, nil
	}
	request.Message = cmp.Or(request.Message, p.agent.Title)
	if len(p.failures) == 0 && len(p.warnings) == 0 && (p.request.Root == "" || len(p.agent.Checkouts) == 1) { // no other root has any
		request.Files = nil
	}
	var result api.CommitResult
	var err error
	if agent.IsRemote(p.agent) {
		result, err = p.commitThere(ctx, request)
	} else {
		result, err = p.commitHere(ctx, request, due, shared)
	}
	if err != nil {
		return nil, err
	}
	for _, made := range result.Commits {
		p.warnings = append(p.warnings, api.OneLine(made.Warning, 2000))
	}
	for _, one := range due {
		if err := one.readHead(ctx); err != nil {
			return nil, err
		}
		if one.standing, err = p.stand(ctx, p.agent, one.Target); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(due, func(one *part) bool { return one.work == 0 && !one.isOpen() }), nil
}

// defaultMessage is empty where the agent's title is the best there is.
func (one *part) defaultMessage() string {
	if one.isOpen() {
		return ""
	}
	return strings.TrimSpace(one.proposal.Title)
}

func (p *publishing) commitHere(ctx context.Context, request api.Commit, due []*part, shared []worktree.Opened) (api.CommitResult, error) {
	inPlace := func() error {
		if err := integrate.RequirePlace(ctx, p.everyAgent, p.agent, shared); err != nil {
			return err
		}
		for _, one := range due { // a turn that was queued may have run since the files were looked at
			now, err := review.Uncommitted(ctx, p.agent, one.opened)
			if err := cmp.Or(err, requireNoSecrets(now.Changes)); err != nil {
				return err
			}
		}
		return nil
	}
	if p.inTurn {
		return review.CommitInTurn(ctx, p.opts.Store, p.agent, request, inPlace)
	}
	defer func() { _, _ = p.opts.Agents.Refresh(context.WithoutCancel(ctx), p.agent.ID) }() // only the sidebar's numbers depend on it
	return review.Commit(ctx, p.opts.Store, p.opts.Operations, p.agent, request, inPlace)
}

// commitThere has the host commit, so that its hooks run where the agent's files are.
func (p *publishing) commitThere(ctx context.Context, request api.Commit) (result api.CommitResult, err error) {
	if err := p.opts.Mirror.Call(ctx, p.agent, http.MethodPost, "/v1/agents/"+p.agent.ID+"/commit", request, &result); err != nil {
		return result, err
	}
	// A commit settles an agent, but this one's work is on its way to a review.
	if _, err := p.opts.Agents.Update(ctx, p.agent.ID, api.UpdateAgent{Settled: &p.agent.Settled}); err != nil {
		return result, err
	}
	return result, p.opts.Copies.Pull(ctx, p.agent.ID)
}

func (s *Service) everyAgent(ctx context.Context) ([]api.Agent, error) {
	list, err := store.Get(ctx, s.opts.Store, func(tx *store.Tx) (api.AgentList, error) { return tx.Agents(nil, "", math.MaxInt32) })
	return list.Agents, err
}
