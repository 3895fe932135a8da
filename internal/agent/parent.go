package agent

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
)

var permissionOrder = []api.Permissions{api.PermissionsReadOnly, api.PermissionsAsk, api.PermissionsEdits, api.PermissionsAuto}

// Exceeds reports whether some permissions allow more than others.
func Exceeds(permissions, most api.Permissions) bool {
	return slices.Index(permissionOrder, permissions) > slices.Index(permissionOrder, most)
}

// ceiling is the most that an agent lets its subagents do.
func ceiling(agent api.Agent) api.Permissions {
	if agent.Mode == api.ModePlan || agent.Mode == api.ModeAsk {
		return api.PermissionsReadOnly
	}
	return agent.Permissions
}

// allowedUnder returns as much of the wanted permissions as all the agents above allow.
func allowedUnder(above []api.Agent, wanted api.Permissions) api.Permissions {
	for _, ancestor := range above {
		if most := ceiling(ancestor); Exceeds(wanted, most) {
			wanted = most
		}
	}
	return wanted
}

// Ceiling returns the most that some agents let a subagent under them all do.
func Ceiling(above []api.Agent) api.Permissions { return allowedUnder(above, api.PermissionsAuto) }

// allowed is allowedUnder, with what is known of any agents above that are on other hosts.
func (r *runner) allowed(above []api.Agent, wanted api.Permissions) api.Permissions {
	if terms := TermsOf(r.agent); terms != nil && terms.Ceiling != "" && Exceeds(wanted, terms.Ceiling) {
		wanted = terms.Ceiling
	}
	return allowedUnder(above, wanted)
}

// askFor records the permissions that the user chose for a subagent, unless its parent has fewer.
func (r *runner) askFor(wanted api.Permissions) error {
	above, err := r.ancestors()
	if err != nil {
		return err
	}
	if most := r.allowed(above, wanted); most != wanted {
		return errAboveParent(most, above)
	}
	mark(&r.agent, func(s *api.Subagent) { s.Permissions = wanted })
	return nil
}

func errAboveParent(most api.Permissions, above []api.Agent) error {
	parent := "its parent"
	if len(above) > 0 {
		parent = fmt.Sprintf("%q", above[0].Title)
	}
	return api.Errorf(api.CodeRefused, "A subagent never has more permission than its parent, which allows it %s. Change the permissions or the mode of %s first.", most, parent)
}

// followParent keeps a subagent within its parent's permissions, and a shared one in its parent's checkouts. It also comes
// before each turn and each tool call, so nothing depends on its having been told.
func (r *runner) followParent() {
	if r.agent.Subagent == nil || !isLocal(r.agent) {
		return
	}
	allowed := api.PermissionsReadOnly
	if above, err := r.ancestors(); err != nil {
		slog.Error("cannot read a subagent's parent", "agent", r.id, "error", err)
	} else if allowed = r.allowed(above, cmp.Or(r.agent.Subagent.Permissions, r.agent.Permissions)); r.agent.Subagent.Shared {
		r.followInto(above[0])
	}
	if allowed != r.agent.Permissions {
		r.agent.Permissions = allowed
		r.transcript.notice(api.LevelInfo, fmt.Sprintf("Its permissions are now %s, following its parent's.", allowed))
		r.rejudgeApprovals()
	}
}

// followInto waits for a running turn, which no operation moves the files under.
func (r *runner) followInto(parent api.Agent) {
	moved := !slices.Equal(pathsOf(r.agent), pathsOf(parent))
	if (r.turn != nil && r.turn.begun) || (!moved && parent.Discarded == nil) {
		return
	}
	for i, checkout := range parent.Checkouts {
		r.agent.Checkouts[i] = lodgedIn(r.agent.Checkouts[i], checkout)
	}
	if r.endProcesses(); r.turn != nil {
		r.m.admission.move(r.turn.ticket, topsOf(r.agent))
	}
}

// requireLodging refuses a shared subagent whose parent's worktrees are gone.
func (r *runner) requireLodging() error {
	if !r.agent.Shares() {
		return nil
	}
	above, err := r.ancestors()
	for _, host := range above {
		if host.Discarded != nil {
			return api.Errorf(api.CodeRefused, "This subagent works in the worktree of %q, which was discarded. Restore that in the window, or run `spinney restore %s`.", host.Title, host.ID)
		}
		if !host.Shares() {
			break
		}
	}
	return err
}

// RequireOwnCheckouts refuses to move or remove the checkouts of a subagent that only shares them.
func RequireOwnCheckouts(agent api.Agent) error {
	if agent.Shares() {
		return api.Errorf(api.CodeRefused, "This subagent works in its parent's checkouts and has none of its own, so nothing was changed. Do this with its parent, %s.", *agent.Parent)
	}
	return nil
}
