package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

const (
	cursorTimeout, claudeTimeout = time.Minute, 10 * time.Minute
	promptTimeout, endTimeout    = 30 * time.Second, 1500 * time.Millisecond
	// maxEndTimeout keeps a hook from holding up the daemon's own end.
	maxEndTimeout = 5 * time.Second
	// maxTextBytes bounds what one hook can put in a notice or a prompt.
	maxTextBytes = 16 << 10
	exitBlocks   = 2
)

type object = map[string]any

// event is one occasion for the hooks of one format.
type event struct {
	// name starts with a capital in Claude Code's format.
	name  string
	input object
	// subjects are what a matcher may match. With none, matchers are ignored.
	subjects []string
	call     *Call
	// gate is set if a hook can stop what is about to happen.
	gate bool
	// plainIsContext is set if output that is not JSON is for the model.
	plainIsContext bool
}

// reply is a hook's output. Each format's keys are taken from both, as Cursor does.
type reply struct {
	Permission        string            `json:"permission"`
	UserMessage       string            `json:"user_message"`
	AgentMessage      string            `json:"agent_message"`
	OldUserMessage    string            `json:"userMessage"`
	OldAgentMessage   string            `json:"agentMessage"`
	UpdatedInput      object            `json:"updated_input"`
	AdditionalContext string            `json:"additional_context"`
	UpdatedOutput     json.RawMessage   `json:"updated_mcp_tool_output"`
	Followup          string            `json:"followup_message"`
	Env               map[string]string `json:"env"`

	Continue      *bool  `json:"continue"`
	StopReason    string `json:"stopReason"`
	SystemMessage string `json:"systemMessage"`
	Decision      string `json:"decision"`
	Reason        string `json:"reason"`
	Specific      struct {
		Decision          string          `json:"permissionDecision"`
		Reason            string          `json:"permissionDecisionReason"`
		UpdatedInput      object          `json:"updatedInput"`
		AdditionalContext string          `json:"additionalContext"`
		UpdatedOutput     json.RawMessage `json:"updatedMCPToolOutput"`
	} `json:"hookSpecificOutput"`
}

// answer is what one hook made of an event.
type answer struct {
	hook repoconfig.Hook
	reply
	effect api.Effect
	// message is why, for the model; halt is set if the turn should end.
	message, context string
	halt             bool
}

// fire runs the hooks that match some events, all at once, and returns their answers in the order of the files.
func (r *Runner) fire(ctx context.Context, wanted func(repoconfig.Hook) bool, events ...event) []answer {
	var running sync.WaitGroup
	answers := make([]answer, 0, len(events)*len(r.opts.Hooks))
	for _, e := range events {
		for _, h := range r.opts.Hooks {
			if h.Event != e.name || wanted != nil && !wanted(h) || !r.matches(h, e) {
				continue
			}
			if h.Async {
				r.inBackground(func(ctx context.Context) { r.run(ctx, h, e) })
				continue
			}
			answers = append(answers, answer{})
			slot := &answers[len(answers)-1]
			running.Go(func() { *slot = r.run(ctx, h, e) })
		}
	}
	running.Wait()
	return answers
}

func timeout(h repoconfig.Hook) time.Duration {
	switch {
	case strings.EqualFold(h.Event, "sessionEnd"):
		return min(cmp.Or(h.Timeout, endTimeout), maxEndTimeout)
	case h.Timeout > 0:
		return h.Timeout
	case h.Event == "UserPromptSubmit":
		return promptTimeout
	case h.Claude:
		return claudeTimeout
	default:
		return cursorTimeout
	}
}

func (r *Runner) run(ctx context.Context, h repoconfig.Hook, e event) answer {
	input := r.commonInput(h)
	maps.Copy(input, e.input)
	ended, err := r.execute(ctx, h, []byte(encode(input)+"\n"), timeout(h))
	a := answer{hook: h}
	if err == nil {
		err = a.read(ended, e)
	}
	switch {
	case err == nil:
		if a.SystemMessage != "" {
			r.notify(api.LevelInfo, fmt.Sprintf("The %s says: %s", h, clip(a.SystemMessage)))
		}
		return a
	case ctx.Err() != nil:
		return answer{hook: h, effect: api.EffectDeny, message: "The turn was stopped."}
	// Otherwise an agent could switch a hook off by editing what it runs.
	case e.gate && (h.FailClosed || errors.Is(err, errNotApproved)):
		r.notify(api.LevelWarning, fmt.Sprintf("The %s failed, so what it guards was blocked: %v.", h, err))
		return answer{hook: h, effect: api.EffectDeny, message: fmt.Sprintf("The hook failed: %v.", err)}
	default:
		r.notify(api.LevelWarning, fmt.Sprintf("The %s failed, and the agent went on without it: %v.", h, err))
		return answer{hook: h}
	}
}

func (r *Runner) commonInput(h repoconfig.Hook) object {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !h.Claude {
		return object{
			"hook_event_name": h.Event, "conversation_id": r.opts.Agent, "generation_id": r.generation, "model": r.turn.Model,
			"cursor_version": "spinney-" + api.Version, "workspace_roots": r.opts.Dirs, "user_email": nil, "transcript_path": nil,
		}
	}
	mode := map[api.Permissions]string{api.PermissionsReadOnly: "plan", api.PermissionsEdits: "acceptEdits", api.PermissionsAuto: "bypassPermissions"}[r.turn.Permissions]
	if r.turn.Mode == "plan" {
		mode = "plan"
	}
	return object{"hook_event_name": h.Event, "session_id": r.opts.Agent, "transcript_path": "", "cwd": r.project(h), "permission_mode": cmp.Or(mode, "default")}
}

// read fails if the hook did.
func (a *answer) read(ended exit, e event) error {
	if ended.code != 0 && ended.code != exitBlocks {
		if ended.stderr == "" {
			return fmt.Errorf("it exited with status %d", ended.code)
		}
		return fmt.Errorf("it exited with status %d (%s)", ended.code, api.Clip(ended.stderr, 500))
	}
	isJSON := strings.HasPrefix(ended.stdout, "{")
	var malformed error
	if isJSON {
		malformed = json.Unmarshal([]byte(ended.stdout), &a.reply)
	} else if last := ended.stdout[strings.LastIndexByte(ended.stdout, '\n')+1:]; !a.hook.Claude && strings.HasPrefix(last, "{") {
		isJSON, malformed = true, json.Unmarshal([]byte(last), &a.reply) // after a profile's or a tool's chatter
	}
	a.UserMessage = cmp.Or(a.UserMessage, a.OldUserMessage)
	a.message = clip(cmp.Or(a.AgentMessage, a.OldAgentMessage, a.Specific.Reason, a.Reason, a.StopReason, a.UserMessage))
	a.context = clip(cmp.Or(a.AdditionalContext, a.Specific.AdditionalContext))
	if ended.code == exitBlocks {
		if a.effect, a.message = api.EffectDeny, cmp.Or(a.message, clip(ended.stderr)); !isJSON {
			a.message = cmp.Or(a.message, clip(ended.stdout))
		}
		return nil
	}
	switch decision := strings.ToLower(cmp.Or(a.Specific.Decision, a.Permission, a.Decision)); decision {
	case "":
	case "deny", "block":
		a.effect = api.EffectDeny
	case "ask", "defer":
		a.effect = api.EffectAsk
	case "allow", "approve":
		a.effect = api.EffectAllow
	default:
		malformed = fmt.Errorf("%q is not allow, ask or deny", api.Clip(decision, 50))
	}
	if a.Continue != nil && !*a.Continue {
		a.effect, a.halt = api.EffectDeny, a.hook.Claude
	}
	switch {
	case a.effect == api.EffectDeny: // a refusal stands, whatever else is wrong with it
	case malformed != nil:
		return fmt.Errorf("its output is not a valid answer (%w)", malformed)
	case !isJSON && e.plainIsContext:
		a.context = clip(ended.stdout)
	case !isJSON && e.gate && a.hook.FailClosed && ended.stdout != "":
		return errors.New("its output is not JSON")
	}
	return nil
}

func clip(text string) string { return api.Clip(strings.TrimSpace(text), maxTextBytes) }

// verdict words a hook's answer to a gate.
func (a answer) verdict(message string) Verdict {
	verdict := Verdict{Effect: a.effect, Context: a.context, Halt: a.halt}
	if verb := map[api.Effect]string{api.EffectAllow: "Allowed", api.EffectAsk: "Held", api.EffectDeny: "Blocked"}[a.effect]; verb != "" {
		verdict.Reason = strings.TrimSpace(fmt.Sprintf("%s by the %s. %s", verb, a.hook, message))
	}
	return verdict
}
