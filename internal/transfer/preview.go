package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/workspace"
)

// Preview says what a move would carry and leave. It changes nothing, and makes no pod.
func (m *Mover) Preview(ctx context.Context, a api.Agent, request api.Move) (api.MovePreview, error) {
	to, err := m.destination(a, request, Options{})
	if err != nil {
		return api.MovePreview{}, err
	}
	f, err := m.family(ctx, a.ID)
	if err != nil {
		return api.MovePreview{}, err
	}
	permissions, refusal := m.permissionsAt(ctx, a, to, request.Permissions)
	preview := api.MovePreview{
		From: a.Host, To: nameOf(to), Roots: []api.MovedRoot{}, Turns: a.Turns, Queued: len(a.Queue),
		Subagents:  len(slices.DeleteFunc(slices.Clone(f.members[1:]), func(sub api.Agent) bool { return sub.Discarded != nil || (to == here && !f.goes(sub)) })),
		Plan:       a.Plan != nil && a.Plan.State != api.PlanDone,
		InTurn:     slices.ContainsFunc(f.going(), api.Agent.InTurn),
		OwnHistory: m.parts.Harnesses.MovesHistory(a.Harness), Permissions: cmp.Or(permissions, a.Permissions),
	}
	preview.Unattended, preview.Warnings = describeUnattended(a, to, preview.Permissions), m.warningsOf(ctx, f, to, preview.Permissions)
	if to == siteOf(a) {
		refusal = api.Errorf(api.CodeRefused, "The agent is already on %s.", spoken(a.Host))
	}
	if refusal = cmp.Or(refusal, m.requireMovable(ctx, a)); refusal == nil {
		var roots []api.MovedRoot
		if roots, refusal = m.previewRoots(ctx, a, request.Include); roots != nil {
			preview.Roots = roots
		}
	}
	if refusal != nil {
		preview.Refusal = api.AsError(refusal)
	}
	return preview, ctx.Err()
}

func (m *Mover) previewRoots(ctx context.Context, a api.Agent, include []api.FileRef) ([]api.MovedRoot, error) {
	if a.Remote == nil {
		return m.parts.Carrier.Preview(ctx, a, include)
	}
	l, err := m.parts.Fleet.Connect(ctx, siteOf(a), nil)
	if err != nil {
		return nil, err
	}
	return m.parts.Carrier.PreviewThere(ctx, l, a, include)
}

func describeUnattended(a api.Agent, to host.Site, permissions api.Permissions) []string {
	if to == here {
		return []string{}
	}
	if a.Terminal {
		return []string{"It is a program in a terminal, so it may do all that your account on " + to.Host + " may. No permissions or budget hold it back."}
	}
	if a.Mode == api.ModePlan || a.Mode == api.ModeAsk {
		permissions = api.PermissionsReadOnly
	}
	const waits = " It waits for your answer, however long you are away."
	sentences := []string{map[api.Permissions]string{
		api.PermissionsReadOnly: "It may read files, and changes nothing.",
		api.PermissionsAsk:      "It may read its own files. It asks before each edit and command, unless a rule allows that." + waits,
		api.PermissionsEdits:    "It may edit its own files. It asks before a command or anything else, unless a rule allows that." + waits,
		api.PermissionsAuto:     "It may edit files, run commands and use the network without asking, unless a rule says otherwise.",
	}[permissions]}
	var bounds []string
	for _, bound := range []struct {
		amount float64
		text   string
	}{
		{a.Budget.USD, fmt.Sprintf("$%.2f", a.Budget.USD)}, {float64(a.Budget.Tokens), lexical.Count(a.Budget.Tokens, "token")},
		{float64(a.Budget.Turns), lexical.Count(a.Budget.Turns, "turn")}, {a.Budget.Minutes, fmt.Sprintf("%g minutes", a.Budget.Minutes)},
	} {
		if bound.amount > 0 {
			bounds = append(bounds, bound.text)
		}
	}
	if bounds == nil {
		return append(sentences, "It has no budget of its own.")
	}
	return append(sentences, "It pauses at its budget of "+strings.Join(bounds, " or ")+".")
}

func (m *Mover) warningsOf(ctx context.Context, f family, to host.Site, permissions api.Permissions) []string {
	a, warnings := f.members[0], []string{}
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	if !a.OwnsWorktrees() && !a.Shares() && a.Promotion == nil {
		warn("It works in your main checkout, so it is first given a worktree. Its changes leave your checkout. Yours stay, and a copy of them goes with it.")
	}
	switch running := slices.ContainsFunc(f.going(), func(member api.Agent) bool { return len(m.parts.Terminals.Programs(member.ID)) > 0 }); {
	case a.Terminal:
		warn("Its program is not moved. The move waits for its turn to end, and the next message starts it afresh.")
	case running:
		warn("Its terminals and run scripts end.")
	case a.Remote != nil:
		warn("Any terminals and run scripts that it has on %s end.", a.Host)
	}
	if slices.ContainsFunc(f.going(), func(member api.Agent) bool { return member.Status == api.StatusNeedsYou && member.InTurn() }) {
		warn("The request that waits for you is withdrawn. The agent may ask again afterwards.")
	}
	if to == here {
		if err := m.parts.Harnesses.Check(ctx, a.Harness); err != nil {
			warn("It can have no turn here yet. %v", err)
		}
		if agent.Exceeds(a.Permissions, permissions) {
			warn("It has %s permissions on %s, and will have %s here.", a.Permissions, a.Host, permissions)
		}
		return warnings
	}
	warnings = append(warnings, slices.Concat(m.withheld(a, to), personalLimits(a, to))...) // never nil, which would be null
	for _, link := range a.PullRequests {
		if !a.Autopilot.On() {
			break
		}
		if err := m.parts.Equipper.RequireForge(ctx, to.Host, link.Repository.Forge); err != nil {
			warn("Autopilot would stop there. %v", err)
			break
		}
	}
	for _, c := range a.Checkouts {
		if c.NotIsolated {
			warn("%s is not in a repository, so it stays behind. The agent finds an empty folder in its place.", c.Root)
		} else if (a.Remote == nil || c.Copy != "") && m.awaitsApproval(ctx, c.Here()) {
			warn("You have not approved the setup of %s, so the agent's next turn on %s waits for you.", c.Root, to.Host)
		}
	}
	return warnings
}

func (m *Mover) awaitsApproval(ctx context.Context, c api.Checkout) bool {
	plan, err := setup.Find(c)
	if err != nil || len(plan.Commands) == 0 {
		return false
	}
	approved, err := workspace.Approved(ctx, m.parts.Store, plan.MainDir, plan.Recipes()...)
	return err == nil && !approved
}
