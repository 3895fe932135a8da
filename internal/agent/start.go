package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

// Start makes an agent and its checkouts, and begins its first turn.
// If a checkout cannot be made, or ctx ends first, there is no agent.
func (m *Manager) Start(ctx context.Context, request api.StartAgent) (api.AgentState, error) {
	return m.StartAs(ctx, request, Birth{})
}

// StartAs is Start with a Birth. A subagent has its parent's workspace and, by default, its harness, model and permissions.
func (m *Manager) StartAs(ctx context.Context, request api.StartAgent, birth Birth) (api.AgentState, error) {
	p := &preparation{m: m, request: request, birth: birth}
	if err := p.decide(ctx); err != nil {
		return api.AgentState{}, err
	}
	ctx, over, err := m.expect(ctx, p)
	if err != nil {
		return api.AgentState{}, err
	}
	defer over()
	if err = p.prepare(ctx); errors.Is(context.Cause(ctx), errStoppedAbove) {
		err = errStoppedAbove
	}
	if err = cmp.Or(err, ctx.Err()); err == nil {
		err = m.withUploads(p.agent.ID, request.Attachments, func(attachments []api.Attachment) error { return m.create(ctx, p, attachments) })
	}
	if err != nil {
		return api.AgentState{}, p.abandon(ctx, err)
	}
	// It exists now, and a client that has gone must be told so when it repeats the request.
	return m.Get(context.WithoutCancel(ctx), p.agent.ID)
}

// decide settles all about the agent but its checkouts.
func (p *preparation) decide(ctx context.Context) error {
	if err := p.readKin(ctx); err != nil {
		return err
	}
	agent, place, err := p.m.draft(ctx, p.request)
	if err != nil {
		return err
	}
	p.agent, p.workspace = &agent, place
	if err := p.takePlace(); err != nil {
		return err
	}
	held := isHeld(agent)
	if wanted := cmp.Or(place.Host, p.request.Host, api.HostLocal); place.Host != "" || (wanted != api.HostLocal && !held) {
		return api.Errorf(api.CodeInvalid, "The agent was not started, because it is meant for %s and this would run it on this machine.", wanted)
	}
	err = p.m.opts.Harnesses.CheckChoices(ctx, agent.Harness, harness.Choices{Model: agent.Model, Mode: agent.Mode, Permissions: agent.Permissions})
	if held {
		return OnAnyHost(err) // only its host needs the harness
	}
	return err
}

// draft checks all that can be checked before anything is made.
func (m *Manager) draft(ctx context.Context, request api.StartAgent) (agent api.Agent, place api.Workspace, err error) {
	if err := checkPrompt(request.Prompt); err != nil {
		return agent, place, err
	}
	if err := checkMode(request.Mode); err != nil {
		return agent, place, err
	}
	if _, err := describeUploads(request.Attachments); err != nil {
		return agent, place, err
	}
	if request.Checkout == api.CheckoutMain && request.WorktreeName+request.WorktreeBase != "" {
		return agent, place, api.Errorf(api.CodeInvalid, "An agent in the main checkout has no worktree to give a name or a base. Leave those out, or ask for a worktree.")
	}
	title := titleFrom(request.Prompt)
	if request.Title != "" {
		if title, err = checkTitle(request.Title); err != nil {
			return agent, place, err
		}
	}
	current, err := m.opts.Settings()
	if err != nil {
		return agent, place, err
	}
	place, err = workspace.Trusted(ctx, m.opts.Store, request.Workspace)
	if err != nil {
		return agent, place, err
	}
	agent = api.Agent{
		ID: api.NewID(), Title: title, Host: api.HostLocal, Epoch: 1, Workspace: place.ID,
		Harness: cmp.Or(request.Harness, current.DefaultHarness), Model: request.Model,
		Permissions: cmp.Or(request.Permissions, api.PermissionsEdits),
		Mode:        storedMode(request.Mode), Budget: *cmp.Or(request.Budget, &current.AgentBudget),
		Queue: []api.Message{}, SubagentHosts: request.SubagentHosts, CreatedAt: time.Now().UTC(),
	}
	if policy := request.PullRequestPolicy; policy != nil && *policy != (api.PullRequestPolicy{}) {
		agent.PullRequestPolicy = policy
	}
	agent.Terminal = m.opts.Harnesses.InTerminal(agent.Harness)
	return agent, place, nil
}

// create saves the agent together with its first prompt, so that neither can exist alone.
func (m *Manager) create(ctx context.Context, p *preparation, attachments []api.Attachment) error {
	m.mu.Lock()
	if m.closed {
		m.mu.Unlock()
		return errStopping
	}
	r := m.runners[p.agent.ID] // from an attempt under the same ID that could not be saved
	if r == nil {
		r = newRunner(m, stored{agent: *p.agent})
		m.runners[r.id] = r
	}
	m.mu.Unlock()

	text := p.request.Prompt
	if p.birth.Relayed {
		text = escapeMentions(*p.agent, text)
	}
	first := newPrompt(text, attachments)
	first.withheld, first.isNew = p.birth.NoTurn, !p.birth.NoTurn
	return r.call(func() error {
		r.agent, r.saved = *p.agent, clone(*p.agent)
		err := r.startTurn(first, func(tx *store.Tx) error { return p.handOver(ctx, tx, &r.agent) })
		if err != nil {
			return err
		}
		if p.birth.Notice != "" {
			r.transcript.notice(api.LevelInfo, p.birth.Notice)
		}
		for _, warning := range p.warnings {
			r.transcript.notice(api.LevelWarning, warning)
		}
		return nil
	})
}

func checkPrompt(text string) error {
	if len(text) > api.MaxPromptBytes {
		return api.Errorf(api.CodeTooLarge, "The prompt is larger than the limit of 1 MiB. Put the long part in a file, and name the file instead.")
	}
	if strings.TrimSpace(text) == "" {
		return api.Errorf(api.CodeInvalid, "The prompt is empty. Say what the agent should do.")
	}
	return nil
}

func checkMode(mode string) error {
	if !slices.Contains([]string{"", api.ModeAgent, api.ModePlan, api.ModeAsk}, mode) {
		return api.Errorf(api.CodeInvalid, "There is no mode %q. Choose one of: agent, plan, ask.", mode)
	}
	return nil
}

func checkTitle(title string) (string, error) {
	if utf8.RuneCountInString(title) > maxTitleRunes {
		return "", api.Errorf(api.CodeInvalid, "The title is longer than the limit of %d characters. Shorten it.", maxTitleRunes)
	}
	if title = api.OneLine(title, maxTitleRunes); title == "" {
		return "", api.Errorf(api.CodeInvalid, "The title is empty. Give the agent a name.")
	}
	return title, nil
}
