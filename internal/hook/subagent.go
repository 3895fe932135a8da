package hook

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

// Subagent is what its parent's hooks are told of a subagent.
type Subagent struct {
	// ID is empty for a step of a plan, which is judged before it has one.
	ID, Definition, Title, Task, Model string
	InPlan                             bool
}

// SubagentEnd is how a subagent's turn ended.
type SubagentEnd struct {
	Status              api.Status
	Summary             string
	Took                time.Duration
	Messages, ToolCalls int
	Files               []string
	// Loops is how many times in a row hooks have sent it back to work.
	Loops int
}

// types names its kind in Cursor's terms and in Claude Code's.
func (s Subagent) types() (cursor, claude string) {
	return cmp.Or(s.Definition, "generalPurpose"), cmp.Or(s.Definition, "general-purpose")
}

// BeforeSubagent judges the start of a subagent. Its effect is deny or empty, and its context is for the subagent.
func (r *Runner) BeforeSubagent(ctx context.Context, s Subagent) (verdict Verdict) {
	if r == nil {
		return verdict
	}
	cursor, claude := s.types()
	for _, a := range r.fire(ctx, nil,
		event{name: "subagentStart", subjects: []string{cursor}, gate: true, input: object{
			"subagent_id": s.ID, "subagent_type": cursor, "task": s.Task, "parent_conversation_id": r.opts.Agent,
			"tool_call_id": "", "subagent_model": s.Model, "is_parallel_worker": s.InPlan,
		}},
		event{name: "SubagentStart", subjects: []string{claude}, input: object{"agent_id": s.ID, "agent_type": claude}},
	) {
		// Cursor takes ask for deny here, and Claude Code's hook cannot block.
		if a.hook.Claude || a.effect == api.EffectAllow {
			a.effect = ""
		} else if a.effect == api.EffectAsk {
			a.effect = api.EffectDeny
		}
		verdict.merge(a.verdict(a.message))
	}
	return verdict
}

// AfterSubagent runs the hooks for the end of a subagent's turn, and returns what they want it to do next, if anything.
func (r *Runner) AfterSubagent(ctx context.Context, s Subagent, end SubagentEnd) (followup string) {
	if r == nil {
		return ""
	}
	cursor, claude := s.types()
	answers := r.fire(ctx, func(h repoconfig.Hook) bool { return !h.Claude || end.Status == api.StatusDone },
		event{name: "subagentStop", subjects: []string{cursor}, input: object{
			"subagent_id": s.ID, "subagent_type": cursor, "status": statusWord(end.Status), "task": s.Task, "description": s.Title, "summary": end.Summary,
			"duration_ms": end.Took.Milliseconds(), "message_count": end.Messages, "tool_call_count": end.ToolCalls, "loop_count": end.Loops,
			"modified_files": append([]string{}, end.Files...), "agent_transcript_path": nil,
		}},
		event{name: "SubagentStop", subjects: []string{claude}, input: object{
			"agent_id": s.ID, "agent_type": claude, "stop_hook_active": end.Loops > 0, "last_assistant_message": end.Summary, "agent_transcript_path": "",
		}})
	if ctx.Err() != nil || end.Status != api.StatusDone {
		return ""
	}
	return r.followup(answers, end.Loops, fmt.Sprintf("the subagent %q", s.Title))
}
