package subagent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/hook"
	"github.com/spinney-app/spinney/internal/plan"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
	"github.com/spinney-app/spinney/internal/workspace"
)

// defaultTask is for a definition whose own prompt says what to do.
const defaultTask = "Do what your instructions describe, for your parent agent's work so far."

// Start starts a subagent for the user. Its result is shown to the parent, and starts no turn there.
func (s *Service) Start(ctx context.Context, parentID string, request api.StartSubagent) (api.AgentState, error) {
	parent, err := s.agent(ctx, parentID)
	if err != nil {
		return api.AgentState{}, err
	}
	state, _, err := s.start(ctx, parent, request, false)
	return state, err
}

// start also returns a note on what did not go as the definition said.
func (s *Service) start(ctx context.Context, parent api.Agent, request api.StartSubagent, byParent bool) (state api.AgentState, note string, err error) {
	if _, err := workspace.Trusted(ctx, s.opts.Store, parent.Workspace); err != nil {
		return state, "", err
	}
	if err := plan.RequireHere(parent); err != nil {
		return state, "", err
	}
	host, err := s.opts.Hosts.Place(ctx, parent, request.Host, byParent)
	if err != nil {
		return state, "", err
	}
	if host != "" && request.Shared != nil && *request.Shared {
		return state, "", api.Errorf(api.CodeInvalid, "A subagent on %s cannot work in its parent's checkouts, which are not there. Leave out the host, or shared.", host)
	}
	var definition api.Definition
	if request.Definition != "" {
		if definition, err = s.findDefinition(parent, request.Definition); err != nil {
			return state, "", err
		}
		if strings.TrimSpace(request.Prompt) == "" {
			request.Prompt, request.Title = defaultTask, cmp.Or(request.Title, definition.Name)
		}
	}
	start := api.StartAgent{Workspace: parent.Workspace, Prompt: request.Prompt, Title: request.Title, Permissions: request.Permissions}
	if definition.ReadOnly {
		start.Permissions = api.PermissionsReadOnly
	}
	if start.Harness, start.Model, note = s.chooseModel(ctx, parent, request, definition); s.opts.Harnesses.InTerminal(start.Harness) {
		return state, "", api.Errorf(api.CodeInvalid, "The harness %q is a command in a terminal, which cannot be held to its parent's permissions. Name another harness for the subagent.", start.Harness)
	}
	birth := agent.Birth{ID: api.NewID(), Parent: parent.ID, Shared: host == "" && *cmp.Or(request.Shared, &definition.Shared), Relayed: byParent}
	fromHooks, err := s.admit(ctx, parent.ID, hook.Subagent{ID: birth.ID, Definition: definition.Name, Task: start.Prompt, Model: start.Model})
	if err != nil {
		return state, "", err
	}
	birth.Briefing = brief(parent, definition, birth.Shared)
	if cmp.Or(start.Permissions, parent.Permissions) == api.PermissionsReadOnly {
		birth.Briefing += changesOf(ctx, parent)
	}
	if fromHooks != "" {
		birth.Briefing += "<from-hooks>\n" + fromHooks + "\n</from-hooks>\n\n"
	}
	birth.Prepare = func(child *api.Agent) {
		child.Subagent.Definition, child.Subagent.Host, child.Subagent.Bound = definition.Name, host, host != ""
	}
	birth.Write = func(tx *store.Tx, child api.Agent) error {
		return changeRow(ctx, tx, child.ID, func(row *db.SubagentReport) { row.Awaited = byParent })
	}
	if state, err = s.opts.Agents.StartAs(ctx, start, birth); err != nil {
		return state, "", err
	}
	s.settleNow(ctx, parent.ID)
	if note != "" {
		_ = s.opts.Agents.Tell(ctx, birth.ID, note, "") // it has started, with or without the notice
	}
	return state, note, nil
}

// admit runs the parent's hooks on a subagent that is about to start, and returns what they want it to know.
func (s *Service) admit(ctx context.Context, parentID string, subagents ...hook.Subagent) (fromHooks string, err error) {
	var verdict hook.Verdict
	err = s.opts.Agents.WithHooks(ctx, parentID, func(hooks *hook.Runner) {
		for _, subagent := range subagents {
			if verdict = hooks.BeforeSubagent(ctx, subagent); verdict.Effect == api.EffectDeny {
				return
			}
		}
	})
	if err == nil && verdict.Effect == api.EffectDeny {
		err = api.Errorf(api.CodeBlockedByHook, "No subagent was started. %s", verdict.Reason)
	}
	return verdict.Context, err
}

// chooseModel goes by the request, then the definition, then the parent. A model means something only to its own harness.
func (s *Service) chooseModel(ctx context.Context, parent api.Agent, request api.StartSubagent, definition api.Definition) (harness, model, note string) {
	current, _ := s.opts.Settings()                    // the last good ones; the start itself refuses a broken file
	wanted, _, _ := strings.Cut(definition.Model, "[") // Cursor's options
	wanted = strings.TrimSpace(wanted)
	usual := parent.Harness
	if parent.Terminal {
		usual = current.DefaultHarness
	}
	harness, model = cmp.Or(request.Harness, definition.Harness, usual), cmp.Or(request.Model, wanted)
	if target, ok := current.ModelAliases[model]; ok {
		if aliased, itsModel, _ := strings.Cut(target, ":"); request.Harness == "" || request.Harness == aliased {
			return aliased, itsModel, ""
		}
	}
	inherited := ""
	if harness == parent.Harness {
		inherited = parent.Model
	}
	if request.Model != "" || model == "" {
		return harness, cmp.Or(model, inherited), ""
	}
	// Definitions are written for other tools, whose models this harness may never have heard of.
	list, _ := s.opts.Harnesses.Models(ctx, harness) // one that cannot start says why when the subagent does
	if at := slices.IndexFunc(list.Models, func(m api.Model) bool {
		_, bare, _ := strings.Cut(m.ID, "/")
		return strings.EqualFold(m.ID, model) || strings.EqualFold(bare, model)
	}); at >= 0 {
		return harness, list.Models[at].ID, ""
	}
	return harness, inherited, fmt.Sprintf("The definition %s names the model %q, which %s does not list, so the subagent uses %s.",
		definition.Name, model, harness, cmp.Or(inherited, "the default"))
}
