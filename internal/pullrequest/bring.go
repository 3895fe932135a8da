package pullrequest

import (
	"cmp"
	"context"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/update"
)

// What can be brought.
const (
	FromBase = "base" // the branch that the pull request merges into
	FromHead = "head" // the remote's copy of the agent's own branch
)

// Bring fetches a branch of the remote, and merges it into the agent's as an update. The agent is asked to resolve any conflicts.
func (s *Service) Bring(ctx context.Context, a api.Agent, request api.BringCommits) (api.Publications, error) {
	// Conflict markers go in only if the agent can then be told about them.
	if _, err := s.opts.Settings(); err != nil {
		return api.Publications{}, err
	}
	result, err := s.bring(ctx, a, request.Root, request.From, update.Manner{Resolve: s.opts.Agents.CheckReadsMessages(a) == nil})
	if err != nil {
		return api.Publications{}, err
	}
	ctx = context.WithoutCancel(ctx)
	if result.Prompt != "" {
		if _, err := s.opts.Agents.Send(ctx, a.ID, api.SendMessage{Text: result.Prompt}, agent.About(a.ID, result.Operation)); err != nil {
			result.Warnings = append(result.Warnings, "The conflicts are in the agent's files, but it could not be asked to resolve them. Do that yourself, or undo the update. "+err.Error())
		}
	}
	state, err := s.opts.Agents.Get(ctx, a.ID)
	if err != nil {
		return api.Publications{}, err
	}
	described, err := s.Describe(ctx, state.Agent, false)
	if described.Warnings = append(described.Warnings, result.Warnings...); result.Operation != nil {
		described.Warnings = append(described.Warnings, result.Operation.Warnings...)
	}
	return described, err
}

// BringUnasked is Bring for Spinney's own use, in every root if root is empty. Conflicts are left in the agent's
// files, and the caller must tell it so. The result has no operation if there was nothing to bring.
func (s *Service) BringUnasked(ctx context.Context, a api.Agent, root, from string) (update.Result, error) {
	return s.bring(ctx, a, root, from, update.Manner{Resolve: true, Unasked: true})
}

func (s *Service) bring(ctx context.Context, a api.Agent, root, from string, manner update.Manner) (result update.Result, err error) {
	if from != FromBase && from != FromHead {
		return result, api.Errorf(api.CodeInvalid, "Say what to bring: %s or %s, and not %q.", FromBase, FromHead, from)
	}
	fetched, err := s.fetchToBring(ctx, a, root, from)
	if err != nil {
		return result, err
	}
	if result, err = update.RunFetched(ctx, s.opts.Operations, s.everyAgent, a, fetched, manner); err != nil || result.Operation == nil {
		return result, err
	}
	state, err := s.opts.Agents.Refresh(context.WithoutCancel(ctx), a.ID)
	if result.Agent = state.Agent; err != nil {
		result.Warnings = append(result.Warnings, "The agent's changes could not be read again. "+err.Error())
	}
	return result, nil
}

// fetchToBring passes over a root that has nothing to fetch, unless none has.
func (s *Service) fetchToBring(ctx context.Context, a api.Agent, root, from string) (map[string]update.Fetched, error) {
	targets, err := s.Targets(ctx, a)
	if err == nil && root != "" {
		targets = make([]Target, 1)
		targets[0], err = s.Target(ctx, a, root)
	}
	if err != nil {
		return nil, err
	}
	all := map[string]update.Fetched{}
	var missing error = api.Errorf(api.CodeRefused, "There is no remote to bring commits from. Add one with \"git remote add\".")
	for _, t := range targets {
		if t.Base.Address == "" {
			continue
		}
		switch fetched, err := s.fetchOneToBring(ctx, t, from); {
		case api.HasCode(err, api.CodeBranchDeleted):
			missing = err
		case err != nil:
			return nil, err
		default:
			all[t.Root] = fetched
		}
	}
	if len(all) == 0 {
		return nil, missing
	}
	return all, nil
}

func (s *Service) fetchOneToBring(ctx context.Context, t Target, from string) (fetched update.Fetched, err error) {
	name := func(remote Remote, branch string) string { return strings.TrimPrefix(remote.Name+"/"+branch, "/") }
	base, err := s.FetchBase(ctx, t)
	if err != nil || from == FromBase {
		return update.Fetched{Name: name(t.Base, cmp.Or(t.BaseBranch, "HEAD")), Commit: base}, err
	}
	head, err := s.FetchHead(ctx, t)
	return update.Fetched{Name: name(t.Push, t.Head), Commit: head, Base: base}, err
}
