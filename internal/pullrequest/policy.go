package pullrequest

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
)

var errPolicyInMain = api.Errorf(api.CodeRefused,
	"The agent works in your main checkout, where Spinney commits and pushes nothing without a click. Give it a worktree first.")

// SetPolicy says when pull requests are opened without a click. It counts from the agent's next finish.
func (s *Service) SetPolicy(ctx context.Context, a api.Agent, policy api.PullRequestPolicy) (api.AgentState, error) {
	was := policyOf(a)
	if a.Moving != nil {
		return api.AgentState{}, api.Errorf(api.CodeBusy, "The agent %q is moving to %s, so nothing was changed. Try again once it has arrived.", a.Title, a.Moving.To)
	}
	widens := policy.WhenFinished && !was.WhenFinished || policy.Tool && !was.Tool
	if widens {
		if err := s.requireUnattended(ctx, a); err != nil {
			return api.AgentState{}, err
		}
	}
	if !agent.IsRemote(a) {
		return s.keepPolicy(ctx, a, policy)
	}
	// What is shown here is never less than what its host may do.
	if widens {
		if _, err := s.keepPolicy(ctx, a, api.PullRequestPolicy{WhenFinished: policy.WhenFinished || was.WhenFinished, Tool: policy.Tool || was.Tool, Draft: was.Draft}); err != nil {
			return api.AgentState{}, err
		}
	}
	if err := s.opts.Mirror.Call(ctx, a, http.MethodPost, "/v1/agents/"+a.ID+"/pull-requests/policy", policy, nil); err != nil {
		_, failed := s.keepPolicy(ctx, a, was)
		return api.AgentState{}, errors.Join(err, failed)
	}
	return s.keepPolicy(ctx, a, policy)
}

func policyOf(a api.Agent) api.PullRequestPolicy {
	if a.PullRequestPolicy == nil {
		return api.PullRequestPolicy{}
	}
	return *a.PullRequestPolicy
}

func (s *Service) keepPolicy(ctx context.Context, a api.Agent, policy api.PullRequestPolicy) (api.AgentState, error) {
	return s.opts.Agents.Amend(context.WithoutCancel(ctx), a.ID, func(now *api.Agent) error {
		if now.PullRequestPolicy = &policy; policy == (api.PullRequestPolicy{}) {
			now.PullRequestPolicy = nil
		}
		return nil
	})
}

func inWorktrees(a api.Agent) bool {
	return !slices.ContainsFunc(a.Checkouts, func(c api.Checkout) bool { return c.Kind != api.CheckoutWorktree && !c.NotIsolated })
}

// requireUnattended refuses a policy that the agent's own daemon could not carry out.
func (s *Service) requireUnattended(ctx context.Context, a api.Agent) error {
	switch {
	case a.Parent != nil:
		return api.Errorf(api.CodeRefused, "A subagent's work goes to its parent, so it opens no pull request. Turn this on for the agent at the top.")
	case !inWorktrees(a):
		return errPolicyInMain
	case !agent.IsRemote(a):
		return s.Ready(ctx, a)
	case !slices.ContainsFunc(a.Checkouts, func(c api.Checkout) bool { return c.Copy != "" }): // its repositories are only there, so its host judges
		return nil
	}
	return s.requireTokensOn(ctx, a, a.Host)
}

func (s *Service) requireTokensOn(ctx context.Context, a api.Agent, onHost string) error {
	targets, err := s.Targets(ctx, a)
	if err != nil {
		return err
	}
	var remotes []Remote
	for _, t := range targets {
		remotes = append(remotes, t.Base)
	}
	return s.requireTokens(ctx, remotes, onHost)
}

// AdmitPolicy refuses the start of an agent whose policy could not be carried out on a host, or here if that is empty.
func (s *Service) AdmitPolicy(ctx context.Context, request api.StartAgent, remotes []Remote, onHost string) error {
	if request.Checkout == api.CheckoutMain && onHost == "" {
		return errPolicyInMain
	}
	return s.requireTokens(ctx, remotes, onHost)
}

// AdmitMove refuses to send an agent to a host that could not carry out its policy.
func (s *Service) AdmitMove(ctx context.Context, agentID string, to host.Site) error {
	state, err := s.opts.Agents.Get(ctx, agentID)
	if policy := policyOf(state.Agent); err != nil || !policy.WhenFinished && !policy.Tool {
		return err
	}
	if err := s.requireTokensOn(ctx, state.Agent, to.Host); err != nil {
		refusal := *api.AsError(err)
		refusal.Message += " The agent is to open its own pull requests there. To move it without that, run `spinney pr policy " + agentID + " --off` first."
		return &refusal
	}
	return nil
}

func (s *Service) requireTokens(ctx context.Context, remotes []Remote, onHost string) error {
	found := false
	for _, remote := range remotes {
		if remote.Repository == nil {
			if remote.Address != "" {
				return remote.Unknown()
			}
			continue
		}
		if found = true; onHost != "" {
			if err := s.opts.HostHasToken(ctx, onHost, remote.Repository.Forge); err != nil {
				return err
			}
		} else if err := s.requireToken(ctx, remote.Repository.Forge); err != nil {
			return err
		}
	}
	if !found {
		return api.Errorf(api.CodeRefused, "There is no remote to open a pull request on. Add one with \"git remote add\".")
	}
	return nil
}

// Unknown is the error for a remote that is on no forge that Spinney knows.
func (r Remote) Unknown() error {
	return api.Errorf(api.CodeUnknownForge, "%s is on no forge that Spinney knows, so it has no pull requests or issues here. If it is GitHub, Gitea or Forgejo, add it with `spinney forge add URL`.", r.Address)
}
