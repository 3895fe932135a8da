package hook

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

// StartSession returns what hooks want the model to know. Close must follow.
func (r *Runner) StartSession(ctx context.Context, resumed bool) (told string) {
	if r == nil {
		return ""
	}
	source := "startup"
	if resumed {
		source = "resume"
	}
	r.mu.Lock()
	r.began = time.Now()
	mode, model := cmp.Or(r.turn.Mode, "agent"), r.turn.Model
	r.mu.Unlock()
	answers := r.fire(ctx, nil,
		event{name: "sessionStart", input: object{"session_id": r.opts.Agent, "is_background_agent": false, "composer_mode": mode}},
		event{name: "SessionStart", input: object{"source": source, "model": model}, subjects: []string{source}, plainIsContext: true})
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range answers {
		told = paragraphs(told, a.context)
		for name, value := range a.Env {
			if variable := name + "=" + value; name != "" && !strings.ContainsRune(variable, 0) {
				r.sessionEnv = append(r.sessionEnv, sessionVariable{variable, a.hook.From.Personal()})
			}
		}
	}
	return told
}

// Close runs the hooks for the end of a session that was started, and then ends all that hooks have left running. It may be repeated.
func (r *Runner) Close(last api.Status) {
	if r == nil {
		return
	}
	r.mu.Lock()
	began := r.began
	r.began = time.Time{}
	r.mu.Unlock()
	if !began.IsZero() {
		status := statusWord(last)
		r.fire(context.Background(), nil,
			event{name: "sessionEnd", input: object{
				"session_id": r.opts.Agent, "reason": status, "final_status": status, "duration_ms": time.Since(began).Milliseconds(), "is_background_agent": false,
			}},
			event{name: "SessionEnd", input: object{"reason": "other"}, subjects: []string{"other"}})
	}
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.endJobs()
}

func statusWord(status api.Status) string {
	return cmp.Or(map[api.Status]string{api.StatusFailed: "error", api.StatusStopped: "aborted"}[status], "completed")
}

// BeforePrompt judges what the user typed. Its effect is deny or empty.
func (r *Runner) BeforePrompt(ctx context.Context, prompt string) (verdict Verdict) {
	if r == nil {
		return verdict
	}
	for _, a := range r.fire(ctx, nil,
		event{name: "beforeSubmitPrompt", input: object{"prompt": prompt, "attachments": []any{}}, subjects: []string{"UserPromptSubmit"}, gate: true},
		event{name: "UserPromptSubmit", input: object{"prompt": prompt}, gate: true, plainIsContext: true},
	) {
		if a.effect != api.EffectDeny {
			a.effect = ""
		}
		verdict.merge(a.verdict(cmp.Or(clip(a.UserMessage), a.message)))
	}
	return verdict
}

// AfterText runs the hooks for a finished message or thought. They only watch.
func (r *Runner) AfterText(ctx context.Context, text string, thought bool, took time.Duration) {
	if r == nil {
		return
	}
	e := event{name: "afterAgentResponse", input: object{"text": text}, subjects: []string{"AgentResponse"}}
	if thought {
		e = event{name: "afterAgentThought", input: object{"text": text, "duration_ms": took.Milliseconds()}, subjects: []string{"AgentThought"}}
	}
	r.fire(ctx, nil, e)
}

// Stop runs the hooks for the end of a turn that they have already extended loops times. It returns what they want the agent to do next, if anything.
func (r *Runner) Stop(ctx context.Context, status api.Status, loops int, lastMessage string) (followup string) {
	if r == nil {
		return ""
	}
	if status == api.StatusStopped {
		defer r.endJobs()
	}
	// Claude Code has no Stop for a turn that failed or was interrupted.
	answers := r.fire(ctx, func(h repoconfig.Hook) bool { return !h.Claude || status == api.StatusDone },
		event{name: "stop", input: object{"status": statusWord(status), "loop_count": loops}, subjects: []string{"Stop"}},
		event{name: "Stop", input: object{"stop_hook_active": loops > 0, "last_assistant_message": lastMessage}})
	if ctx.Err() != nil || status != api.StatusDone {
		return ""
	}
	return r.followup(answers, loops, "the agent")
}

// followup joins the work that stop hooks ask of someone whom they have already sent back loops times.
func (r *Runner) followup(answers []answer, loops int, whom string) (followup string) {
	if slices.ContainsFunc(answers, func(a answer) bool { return a.halt }) {
		return ""
	}
	for _, a := range answers {
		message := clip(a.Followup)
		if a.effect == api.EffectDeny && (a.hook.Claude || a.Decision != "") {
			message = cmp.Or(message, a.message, "Keep working.")
		}
		switch {
		case message == "":
		case a.hook.LoopLimit >= 0 && loops >= a.hook.LoopLimit:
			r.notify(api.LevelWarning, fmt.Sprintf("The %s wanted more work, but has reached its limit of %d in a row: %s", a.hook, a.hook.LoopLimit, message))
		default:
			r.opts.Notify(api.LevelInfo, fmt.Sprintf("The %s sent %s back to work: %s", a.hook, whom, message))
			followup = paragraphs(followup, message)
		}
	}
	return followup
}

// BeforeCompact tells hooks that the conversation is about to be summarised. They cannot prevent it.
func (r *Runner) BeforeCompact(ctx context.Context, c Compaction) {
	if r == nil {
		return
	}
	trigger := "auto"
	if c.Manual {
		trigger = "manual"
	}
	r.mu.Lock()
	r.compactions++
	first := r.compactions == 1
	r.mu.Unlock()
	for _, a := range r.fire(ctx, nil,
		event{name: "preCompact", input: object{
			"trigger": trigger, "context_usage_percent": 100 * c.Used / max(c.Size, 1), "context_tokens": c.Used, "context_window_size": c.Size,
			"message_count": c.Messages, "messages_to_compact": c.Compacting, "is_first_compaction": first,
		}},
		event{name: "PreCompact", input: object{"trigger": trigger, "custom_instructions": ""}, subjects: []string{trigger}},
	) {
		if a.UserMessage != "" {
			r.notify(api.LevelInfo, fmt.Sprintf("The %s says: %s", a.hook, clip(a.UserMessage)))
		}
	}
}

// Has reports whether there is a hook for any of these events.
func (r *Runner) Has(events ...string) bool {
	return r != nil && slices.ContainsFunc(r.opts.Hooks, func(h repoconfig.Hook) bool { return slices.Contains(events, h.Event) })
}
