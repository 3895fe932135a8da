// Package permit judges an agent's tool calls by its permissions, its mode, the rules and the hooks.
//
// Deny beats ask, and ask beats allow. What cannot be parsed, or is only known at run time,
// is allowed by no rule, and is asked about wherever a rule might deny it.
package permit

import (
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

const reasonReadOnly = "This agent is read-only. Change its permissions to let it edit files or run commands."

// Judge is all that bears on one agent's calls.
type Judge struct {
	// Permissions that are not known count as ask.
	Permissions api.Permissions
	Mode        string
	// Dirs are the agent's checkouts. A call's relative paths count from the first.
	Dirs []string
	// Roots are the same folders in the user's main checkouts, where deny and ask rules hold too.
	Roots []string
	// Artifacts, if set, is a folder outside them whose files are as free to the agent as theirs.
	Artifacts string
	Rules     Rules
	// Confined says that each command runs in a sandbox which follows the permissions and the mode.
	Confined bool
	// Private, if set, reports the files of Spinney's own that no tool may touch.
	Private func(path string) bool
	// Readable, if set, reports the files outside the checkouts that are meant for the agent.
	Readable func(path string) bool
	// Ignored, if set, reports the files that the repository keeps from agents.
	Ignored func(path string, isDir bool) bool
}

// ChangesNothing reports whether an agent with these permissions, in this mode, is read-only.
func ChangesNothing(permissions api.Permissions, mode string) bool {
	return permissions == api.PermissionsReadOnly || mode == api.ModePlan || mode == api.ModeAsk
}

func (j Judge) readOnly() bool { return ChangesNothing(j.Permissions, j.Mode) }

// ReadOnly judges a call that may change nothing, when there is nobody to ask.
func ReadOnly(call api.Tool, dirs []string, lists []repoconfig.Permission) harness.Verdict {
	return Judge{Dirs: dirs, Rules: Compile(nil, lists)}.Unattended(call)
}

// Unattended judges a call as read-only, and denies what it would ask about.
func (j Judge) Unattended(call api.Tool) harness.Verdict {
	j.Permissions = api.PermissionsReadOnly
	approval := j.Decide(harness.ToolCall{Tool: call})
	switch approval.Decision {
	case api.DecisionApproved:
		return harness.Verdict{Decision: api.DecisionApproved}
	case api.DecisionOpen:
		approval.Reason += " Nobody can be asked here."
	}
	return harness.Verdict{Decision: api.DecisionDenied, Reason: approval.Reason}
}

// Decide approves a call, denies it, or leaves it open for the user.
// An approval has a reason only if a rule or a hook gave it.
func (j Judge) Decide(call harness.ToolCall) api.Approval {
	var found finding
	var parts []api.CommandPart
	switch {
	case call.Command != "" || call.Kind == api.ToolExecute:
		found, parts = j.judgeLine(call.Tool)
	case call.MCP != "":
		found = j.judgeMCP(call.MCP)
	case call.Kind == api.ToolThink:
	case call.Kind == api.ToolFetch:
		found = j.judgeFetch(call.Tool)
	case call.Kind == api.ToolRead, call.Kind == api.ToolSearch:
		found = j.judgeReads(call.Tool)
	case call.Kind == api.ToolEdit, call.Kind == api.ToolDelete, call.Kind == api.ToolMove:
		found = j.judgeChanges(call.Tool)
	default:
		found = j.judgeUnknown(call.Tool)
	}

	switch effect := call.Hook.Effect; {
	case effect == api.EffectDeny:
		found = worst(finding{level: denied, reason: call.Hook.Reason}, found)
	case effect == api.EffectAsk:
		found = worst(finding{level: held, reason: call.Hook.Reason}, found)
	case effect == api.EffectAllow && found.level == asked && !j.readOnly():
		found = finding{level: allowed, reason: "Allowed by a hook. " + call.Hook.Reason}
	}
	approval := api.Approval{Decision: found.level.decision(), Reason: found.reason, Parts: parts}
	if found.level == asked && !found.onlyOnce {
		approval.Always = found.always
	}
	return approval
}

// byMode is what the permissions make of something that could do anything.
func (j Judge) byMode(whyAsk string) finding {
	switch {
	case j.Permissions == api.PermissionsReadOnly:
		return finding{level: denied, reason: reasonReadOnly}
	case j.readOnly():
		return finding{level: denied, reason: "In " + j.Mode + " mode an agent changes nothing. It can edit files and run commands in agent mode."}
	case j.Permissions == api.PermissionsAuto:
		return finding{}
	default:
		return ask(whyAsk)
	}
}

// level is how far a call is held back, from least to most.
type level int

const (
	free    level = iota // by the permissions
	allowed              // by a rule or a hook
	asked                // for want of a rule
	held                 // by a rule or a hook that asks, or that might deny
	denied
)

func (l level) decision() api.Decision {
	switch l {
	case free, allowed:
		return api.DecisionApproved
	case denied:
		return api.DecisionDenied
	default:
		return api.DecisionOpen
	}
}

// finding is the judgement of a call, or of one thing that it does.
type finding struct {
	level  level
	reason string
	// always holds the rules that would allow it, unless onlyOnce says that there is something which none would.
	always   []string
	onlyOnce bool
}

func ask(reason string) finding { return finding{level: asked, reason: reason, onlyOnce: true} }

// offering adds the rule that would allow what is asked about, if there is one.
func (f finding) offering(pattern string) finding {
	if pattern != "" && f.level == asked {
		f.always, f.onlyOnce = []string{pattern}, false
	}
	return f
}

// worst joins the findings of one call. Of those that hold it back most, the first gives the reason.
func worst(findings ...finding) finding {
	var joined finding
	var rules []string
	for _, f := range findings {
		switch {
		case f.level > joined.level:
			joined.level, joined.reason = f.level, f.reason
		case f.level == allowed && joined.level == allowed && !slices.Contains(rules, f.reason):
			joined.reason += " " + f.reason
		}
		if f.level == allowed {
			rules = append(rules, f.reason)
		}
		joined.onlyOnce = joined.onlyOnce || f.onlyOnce
		for _, pattern := range f.always {
			if !slices.Contains(joined.always, pattern) {
				joined.always = append(joined.always, pattern)
			}
		}
	}
	return joined
}
