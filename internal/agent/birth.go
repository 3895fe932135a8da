package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Birth is what other packages may add to the start of an agent.
type Birth struct {
	// ID is chosen by a caller that records it first. By default it is new.
	ID string
	// Parent makes it a subagent, in worktrees that start from the parent's files as they are now.
	Parent string
	// Shared puts a subagent in its parent's checkouts instead.
	Shared bool
	// Like starts its worktrees from the same commits and files that this agent started from.
	Like string
	// Fetched starts one of its worktrees from a remote's branch.
	Fetched *Fetched
	// Notice opens its conversation.
	Notice string
	// Briefing is told to its harness before the first prompt, and again to any fresh session. It is not shown.
	Briefing string
	// Relayed means that an agent wrote the prompt, which then mentions no file.
	Relayed bool
	// NoTurn records the prompt and sets the checkouts up, but starts no harness until the next message.
	NoTurn bool
	// Moving makes it frozen from the start. Its first turn is recorded, and runs once it is thawed on another host.
	Moving *api.Moving
	// Prepare sets fields before the checkouts are made, and Write runs in the transaction that first saves the agent.
	Prepare func(*api.Agent)
	Write   func(*store.Tx, api.Agent) error
}

// Fetched is a remote's branch. The agent works on a branch of its own at its commit, so none of the user's is touched.
type Fetched struct {
	// Top is the main checkout that has the commits.
	Top, Commit string
	// Base is where it left BaseBranch. All since then counts as the agent's changes.
	Base, BaseBranch string
	// Stranger names it, if it is by someone who may not write to the repository. Nothing in it then runs unasked.
	Stranger string
}

// of returns nil unless it is in a repository.
func (f *Fetched) of(repo *git.Repo) *Fetched {
	if f == nil || f.Top != repo.Top {
		return nil
	}
	return f
}

var errTerminalSubagent = api.Errorf(api.CodeInvalid,
	"A subagent cannot be a program in a terminal, because Spinney could not hold it to its parent's permissions and budget. Choose another harness.")

// readKin finds the agents that a birth names, and gives the request its parent's defaults.
func (p *preparation) readKin(ctx context.Context) error {
	if p.birth.Shared && p.birth.Parent == "" {
		return api.Errorf(api.CodeInvalid, "Only a subagent can share another agent's checkouts. Name its parent.")
	}
	err := p.m.opts.Store.Read(ctx, func(tx *store.Tx) error {
		if p.birth.Like != "" {
			like, err := tx.Agent(p.birth.Like)
			if p.like = &like; err != nil {
				return err
			}
		}
		if p.birth.Parent == "" {
			return nil
		}
		parent, err := tx.Agent(p.birth.Parent)
		if err != nil {
			return err
		}
		above, err := tx.Ancestors(parent)
		p.above = append([]api.Agent{parent}, above...)
		return err
	})
	if err != nil || p.above == nil {
		return err
	}
	parent, request := p.above[0], &p.request
	switch {
	case depthOf(parent) >= api.MaxSubagentDepth:
		return api.Errorf(api.CodeRefused, "No subagent was started: they go at most %d levels deep, and this agent is at that limit. Do the work yourself.", api.MaxSubagentDepth)
	case parent.Discarded != nil:
		return errDiscarded(parent)
	case !isLocal(parent) && (p.birth.Shared || !hasCopies(parent)):
		return errElsewhere(parent)
	case parent.Archived:
		return api.Errorf(api.CodeRefused, "The agent %q is archived, so it cannot have a new subagent. Unarchive it first.", parent.Title)
	}
	request.Workspace, request.Checkout, request.WorktreeBase, request.WithChanges = parent.Workspace, api.CheckoutWorktree, "", false
	if !parent.Terminal {
		request.Harness = cmp.Or(request.Harness, parent.Harness)
	}
	if request.Harness == parent.Harness {
		request.Model = cmp.Or(request.Model, parent.Model)
	}
	request.Budget = cmp.Or(request.Budget, &api.Budget{}) // the tree's bounds it
	// It is held to the rules that its parent is, even those that the parent has deleted from its files.
	p.memory, err = recallConfig(ctx, p.m.opts.Store, parent.ID)
	request.SkipSetup, p.memory.HeardItems = request.SkipSetup || p.memory.SkipSetup, 0
	return err
}

// takePlace gives the drafted agent what its birth asks for, and its place under its parent.
func (p *preparation) takePlace() error {
	a := p.agent
	a.ID, a.Moving = cmp.Or(p.birth.ID, a.ID), p.birth.Moving
	if p.above != nil {
		a.Parent, a.Subagent, a.Permissions = &p.above[0].ID, &api.Subagent{}, cmp.Or(p.request.Permissions, p.above[0].Permissions)
	}
	if p.birth.Prepare != nil {
		p.birth.Prepare(a)
	}
	if p.above == nil {
		return nil
	}
	if a.Terminal {
		return errTerminalSubagent
	}
	mark(a, func(s *api.Subagent) {
		s.Depth, s.Shared, s.Permissions = depthOf(p.above[0])+1, p.birth.Shared, a.Permissions
	})
	if a.Permissions = allowedUnder(p.above, a.Permissions); p.request.Permissions != "" && a.Permissions != p.request.Permissions {
		p.warn("Its permissions are %s and not %s, because a subagent never has more than its parent.", a.Permissions, p.request.Permissions)
	}
	return nil
}

// depthOf goes by what the agent says, since those above it may be on another host.
func depthOf(agent api.Agent) int {
	if agent.Subagent == nil {
		return 0
	}
	return agent.Subagent.Depth
}

// recordBirth runs in the transaction that creates the agent.
func (p *preparation) recordBirth(ctx context.Context, tx *store.Tx, agent api.Agent) (err error) {
	if fetched := p.birth.Fetched; fetched != nil {
		p.memory.Stranger = fetched.Stranger
	}
	if p.memory.SkipSetup = p.request.SkipSetup; p.memory.SkipSetup || p.memory.Stranger != "" || p.above != nil {
		err = p.memory.saveIn(ctx, tx, agent.ID)
	}
	if p.birth.Briefing != "" {
		err = errors.Join(err, tx.AddNote(ctx, db.AddNoteParams{AgentID: agent.ID, Text: p.birth.Briefing, Standing: true}))
	}
	if err == nil && p.birth.Write != nil {
		err = p.birth.Write(tx, agent)
	}
	return err
}

// expected is an agent whose checkouts are being made. It counts towards its tree's limit, and a stop above it calls it off.
type expected struct {
	id     string
	above  []string
	step   bool
	cancel context.CancelCauseFunc
	over   chan struct{}
}

var errStoppedAbove = api.Errorf(api.CodeInterrupted, "No subagent was started, because its parent is being stopped.")

// expect reserves a new agent's ID, and its place in its tree, until over is called.
func (m *Manager) expect(ctx context.Context, p *preparation) (_ context.Context, over func(), err error) {
	e := &expected{id: p.agent.ID, step: p.agent.IsStep(), over: make(chan struct{})}
	for _, ancestor := range p.above {
		e.above = append(e.above, ancestor.ID)
	}
	m.kin.Lock()
	defer m.kin.Unlock()
	if _, err := m.Get(ctx, e.id); err == nil || m.expected[e.id] != nil {
		return nil, nil, api.Errorf(api.CodeRefused, "An agent with the ID %s has already been started.", e.id)
	}
	if slices.ContainsFunc(e.above, func(id string) bool { return m.stopping[id] > 0 }) {
		return nil, nil, errStoppedAbove
	}
	if e.above != nil {
		// Read under the lock, so that a freeze either is seen here or waits for this birth.
		if parent, err := m.Get(ctx, e.above[0]); err != nil {
			return nil, nil, err
		} else if parent.Agent.Moving != nil {
			return nil, nil, errMoving(parent.Agent)
		}
		if err := m.requireRoom(ctx, e); err != nil {
			return nil, nil, err
		}
	}
	ctx, e.cancel = context.WithCancelCause(ctx)
	m.expected[e.id] = e
	return ctx, func() {
		m.kin.Lock()
		defer m.kin.Unlock()
		delete(m.expected, e.id)
		e.cancel(nil)
		close(e.over)
	}, nil
}

// requireRoom counts finished subagents too, or a loop that starts short ones would never end.
// Only a plan's worth of finished steps is let off, since a plan may have more steps than the limit.
func (m *Manager) requireRoom(ctx context.Context, e *expected) error {
	top := e.above[len(e.above)-1]
	tree, err := m.Descendants(ctx, top)
	if err != nil {
		return err
	}
	var others, runningSteps, finishedSteps int
	count := func(step, finished bool) {
		switch {
		case !step:
			others++
		case finished:
			finishedSteps++
		default:
			runningSteps++
		}
	}
	for _, a := range tree {
		if !a.Archived && m.expected[a.ID] == nil {
			waitsForPlan := a.Overseeing && a.Plan != nil // its own steps would never have room
			count(a.IsStep(), !underWay(a) && a.Pause == nil || waitsForPlan)
		}
	}
	for _, other := range m.expected {
		if slices.Contains(other.above, top) {
			count(other.step, false)
		}
	}
	limit := m.lastGoodSettings().MaxSubagents
	if others+runningSteps+max(finishedSteps-api.MaxPlanSteps, 0) < limit {
		return nil
	}
	reached := fmt.Sprintf("No subagent was started: this tree of agents has reached its limit of %d subagents.", limit)
	if e.step && runningSteps > 0 {
		return api.Errorf(api.CodeBusy, "%s There is room once a step finishes.", reached)
	}
	return api.Errorf(api.CodeRefused, "%s Do not try again: message one that exists, or do the work yourself. The user can archive finished ones, or raise maxSubagents.", reached)
}

// awaitBirths returns once the subagents that are being made under an agent exist, or never will. With a cause, it calls them off.
func (m *Manager) awaitBirths(id string, cause error) {
	var under []*expected
	m.kin.Lock()
	for _, e := range m.expected {
		if slices.Contains(e.above, id) {
			if under = append(under, e); cause != nil {
				e.cancel(cause)
			}
		}
	}
	m.kin.Unlock()
	for _, e := range under {
		<-e.over
	}
}
