package pullrequest

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/copies"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/git"
)

// turnPatience bounds a turn's wait for another push of its agent's, which may itself be waiting for that turn.
const turnPatience = time.Minute

// publishing is one request to push, and perhaps to open.
type publishing struct {
	*Service
	agent   api.Agent
	request api.OpenPullRequests
	opens   bool
	// inTurn means that the agent's own turn asks, and so cannot be waited for.
	inTurn bool
	// targets has every repository, whichever were asked for.
	targets []Target
	// forksSome means that the user may not push to some of those asked for, so a fork is meant only for those.
	forksSome bool
	// skippedHooks means that they were left out though the request wanted them.
	skippedHooks bool

	warnings []string
	done     []string
	failures []rootFailure
}

type rootFailure struct {
	root string
	err  error
}

// Push commits what is left, and pushes.
func (s *Service) Push(ctx context.Context, a api.Agent, request api.Push) (api.Publications, error) {
	return (&publishing{Service: s, agent: a, request: api.OpenPullRequests{Push: request}}).run(ctx)
}

// Open pushes, and opens what is not open yet. On a forge that Spinney does not know, it only pushes.
func (s *Service) Open(ctx context.Context, a api.Agent, request api.OpenPullRequests) (api.Publications, error) {
	return (&publishing{Service: s, agent: a, request: request, opens: true}).run(ctx)
}

// OpenInTurn is Open for the agent's own tool call.
func (s *Service) OpenInTurn(ctx context.Context, a api.Agent, request api.OpenPullRequests) (api.Publications, error) {
	return (&publishing{Service: s, agent: a, request: request, opens: true, inTurn: true}).run(ctx)
}

func (p *publishing) run(ctx context.Context) (api.Publications, error) {
	if err := p.validate(); err != nil {
		return api.Publications{}, err
	}
	unlock, err := p.begin(ctx)
	if err != nil {
		return api.Publications{}, err
	}
	defer unlock()
	ctx = forge.Fresh(ctx)
	due, err := p.plan(ctx)
	if err == nil {
		due, err = p.commit(ctx, due)
	}
	if err != nil {
		return api.Publications{}, err
	}
	// A submodule goes before the repository that records its commit.
	slices.SortStableFunc(due, func(a, b *part) int { return cmp.Compare(len(a.opened.Nested), len(b.opened.Nested)) })
	for _, one := range due {
		if err := p.publish(ctx, one); err != nil {
			p.failures = append(p.failures, rootFailure{one.Root, err})
		}
	}
	if p.opens {
		p.crossLink(ctx)
	}
	if len(p.failures) > 0 {
		return api.Publications{}, p.failure()
	}
	if p.skippedHooks {
		p.warnings = append(p.warnings, agent.NoHooksForStranger)
	}
	return p.describe(ctx, p.agent, false, append([]string{}, p.warnings...))
}

// begin waits for a running turn before it takes the agent's lock, since that turn may want the lock for its tool.
func (p *publishing) begin(ctx context.Context) (unlock func(), err error) {
	if p.inTurn {
		bounded, cancel := context.WithTimeout(ctx, turnPatience)
		defer cancel()
		if unlock, err = p.lock(bounded, p.agent.ID); err != nil && ctx.Err() == nil {
			return nil, api.Errorf(api.CodeBusy, "This agent's work is already being pushed. Try again later.")
		}
		return unlock, err
	}
	if p.agent.InTurn() && !p.request.OnlyCommitted {
		if err := p.awaitTurn(ctx); err != nil {
			return nil, err
		}
	}
	return p.lock(ctx, p.agent.ID)
}

func (p *publishing) awaitTurn(ctx context.Context) error {
	if err := copies.Require(p.agent); err != nil {
		return err
	}
	opened, _, err := openCheckouts(ctx, p.agent)
	if err != nil {
		return err
	}
	repos := make([]*git.Repo, len(opened))
	for i, c := range opened {
		repos[i] = c.Repo
	}
	release, err := p.opts.Operations.Reserve(ctx, repos)
	if err == nil {
		release()
	}
	return err
}

// part is one repository's share of a request.
type part struct {
	Target
	standing
	proposal api.Proposal
	// theirs is the commit of the remote's branch, if there is one.
	theirs string
}

// plan finds the repositories that have something to publish, and all that would stop them, before anything is committed.
func (p *publishing) plan(ctx context.Context) (due []*part, err error) {
	if p.agent, err = p.latest(ctx, p.agent); err != nil {
		return nil, err
	}
	if p.agent.Moving != nil {
		return nil, api.Errorf(api.CodeBusy, "The agent %q is moving to %s, so nothing was pushed. Try again once it has arrived.", p.agent.Title, p.agent.Moving.To)
	}
	if p.agent, err = p.opts.Cleaner.Use(ctx, p.agent.ID); err != nil {
		return nil, err
	}
	if p.agent, err = p.opts.Copies.Whole(ctx, p.agent); err != nil {
		return nil, err
	}
	targets, err := p.Targets(ctx, p.agent)
	if err != nil {
		return nil, err
	}
	for _, proposal := range p.request.Proposals {
		if _, err := narrow(p.agent, targets, proposal.Root); err != nil {
			return nil, err
		}
	}
	p.targets = targets
	if targets, err = narrow(p.agent, targets, p.request.Root); err != nil {
		return nil, err
	}
	p.forksSome = p.request.Fork && slices.ContainsFunc(targets, func(t Target) bool { return p.isReadOnly(ctx, t.Base) })
	// A stranger's files can be the hooks, or say what those run, and a pre-push hook is given the token.
	if strangers, err := agent.FromStranger(ctx, p.opts.Store, p.agent.ID); err != nil {
		return nil, err
	} else if strangers && !p.request.SkipHooks {
		p.request.SkipHooks, p.skippedHooks = true, true
	}
	var idle []*part
	for _, t := range targets {
		one := &part{Target: t, proposal: p.proposalFor(t)}
		switch wanted, err := p.prepare(ctx, one); {
		case err != nil && t.Base.Address == "" && len(targets) > 1:
			p.warnings = append(p.warnings, err.Error())
			idle = append(idle, one)
		case err != nil:
			p.failures = append(p.failures, rootFailure{t.Root, err})
		case wanted:
			due = append(due, one)
		default:
			idle = append(idle, one)
		}
	}
	for _, one := range idle { // a submodule's new commit will be a change in these
		if one.refusal == nil && slices.ContainsFunc(due, func(inner *part) bool { return one.nests(inner) && len(inner.uncommitted.Changes) > 0 }) {
			if err := p.survey(ctx, one); err != nil {
				p.failures = append(p.failures, rootFailure{one.Root, err})
			} else {
				due = append(due, one)
			}
		}
	}
	if len(due) == 0 && len(p.failures) == 0 {
		return nil, p.errNothing(idle)
	}
	return due, nil
}

func (one *part) nests(inner *part) bool {
	return slices.ContainsFunc(one.opened.Nested, func(path string) bool { return one.opened.Repo.Abs(path) == inner.opened.Repo.Top })
}

// prepare reports whether a repository has anything to publish.
func (p *publishing) prepare(ctx context.Context, one *part) (wanted bool, err error) {
	var failure error
	if one.Base.Repository != nil {
		if failure = p.checkLink(ctx, p.agent, &one.Target); failure == nil {
			failure = p.look(ctx, p.agent, &one.Target)
		}
	}
	if one.proposal.Base != "" && !one.isOpen() {
		one.BaseBranch = one.proposal.Base
	}
	if one.standing, err = p.stand(ctx, p.agent, one.Target); err != nil {
		return false, err
	}
	if p.request.OnlyCommitted {
		one.uncommitted.Changes = nil
	}
	switch {
	case !one.hasWork() && !one.isOpen():
		return false, nil
	case one.refusal != nil:
		return false, one.refusal
	case failure != nil && (p.opens || one.Link == nil && linkAt(p.agent, one.Root) != nil): // otherwise git alone can push
		return false, failure
	}
	if err := requireNoSecrets(one.uncommitted.Changes); err != nil {
		return false, err
	}
	return true, p.survey(ctx, one)
}

func (p *publishing) errNothing(idle []*part) error {
	for _, one := range idle {
		if one.Link != nil && one.Link.State == api.PullRequestClosed {
			if pr := one.record.PullRequest; pr != nil && pr.HeadDeleted {
				return api.Errorf(api.CodeBranchDeleted, "#%d is closed and its branch was deleted, and Spinney does not put that back unasked. Restore the branch and reopen it at %s.", pr.Number, pr.URL)
			}
			return api.Errorf(api.CodeRefused, "#%d was closed, and the agent has done nothing since. Reopen it at %s.", one.Link.Number, one.Link.URL)
		}
	}
	if slices.ContainsFunc(idle, func(one *part) bool { return one.Link != nil }) {
		return nil // all is merged
	}
	if i := slices.IndexFunc(idle, func(one *part) bool { return one.hasWork() && one.refusal != nil }); i >= 0 {
		return idle[i].refusal
	}
	if p.request.OnlyCommitted {
		return api.Errorf(api.CodeRefused, "The agent has no commits, so there is nothing to push.")
	}
	return api.Errorf(api.CodeRefused, "The agent has no changes, so there is nothing to push.")
}

func (p *publishing) publish(ctx context.Context, one *part) error {
	if err := p.push(ctx, one); err != nil {
		return err
	}
	if !p.opens || one.isOpen() || one.Base.Repository == nil {
		p.done = append(p.done, fmt.Sprintf("%s is pushed to %s.", one.Head, one.Push))
		return nil
	}
	if err := p.open(ctx, one); err != nil {
		described := *api.AsError(err)
		described.Message = "The branch is pushed, but its pull request may not be open. " + described.Message
		return &described
	}
	p.done = append(p.done, one.Link.URL+" is open.")
	return nil
}

func (p *publishing) hasFailed(root string) bool {
	return slices.ContainsFunc(p.failures, func(f rootFailure) bool { return f.root == root })
}

// failure has the first root's code, and says what became of each.
func (p *publishing) failure() error {
	first := *api.AsError(p.failures[0].err)
	if len(p.failures) == 1 && len(p.done) == 0 && len(p.agent.Checkouts) == 1 {
		return &first
	}
	var sentences []string
	for _, f := range p.failures {
		sentences = append(sentences, fmt.Sprintf("In %s: %s", f.root, api.AsError(f.err).Message))
	}
	if len(p.done) > 0 {
		sentences = append(append(sentences, p.done...), "Trying again does only what is left.")
	}
	first.Message = strings.Join(sentences, " ")
	return &first
}

// tell puts a notice in the conversation. What was done stands without it.
func (s *Service) tell(ctx context.Context, a api.Agent, notice string) {
	if agent.IsRemote(a) && a.Remote.Link != api.LinkConnected { // it is not worth waking a pod for
		return
	}
	if err := s.opts.Agents.Tell(context.WithoutCancel(ctx), a.ID, notice, ""); err != nil {
		slog.Warn("cannot add a notice about a pull request", "agent", a.ID, "error", err)
	}
}
