package hooked

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/hook"
	"github.com/spinney-app/spinney/internal/lexical"
)

// sink shows hooks what a harness produces, on its way to the agent.
type sink struct {
	harness.Sink
	session *session
}

type callState struct {
	began         time.Time
	denied, ended bool
}

func (s *session) current() *turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.turn
}

// Unreadable passes on the question that the built-in harness puts to a sink that can answer it.
func (k *sink) Unreadable(path string) bool {
	judge, ok := k.Sink.(interface{ Unreadable(string) bool })
	return ok && judge.Unreadable(path)
}

// Ask notes an accepted plan, so that a stop hook's follow-up does not put the agent back in plan mode.
func (k *sink) Ask(ctx context.Context, question api.Question) api.Question {
	answered := k.Sink.Ask(ctx, question)
	if answered.State == api.QuestionAccepted {
		k.session.mu.Lock()
		defer k.session.mu.Unlock()
		k.session.choices.Mode = api.ModeAgent
	}
	return answered
}

func (k *sink) Update(update harness.Update) {
	k.Sink.Update(update)
	s := k.session
	t := s.current()
	if t == nil {
		return
	}
	switch update := update.(type) {
	case harness.Text:
		s.addText(t, update)
	case harness.ToolCall:
		s.endText(t)
		if s.watchesTools && update.Status != api.ToolRunning {
			s.afterCall(t, update)
		} else if s.watchesTools {
			s.change(t, update.ID, func(*callState) {})
		}
	}
}

func (s *session) addText(t *turn, piece harness.Text) {
	s.mu.Lock()
	another := piece.Fresh || piece.Thought != t.thought
	s.mu.Unlock()
	if another {
		s.endText(t)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.text.Len() == 0 {
		t.thought, t.began = piece.Thought, time.Now()
	}
	if t.text.Len() < api.MaxPromptBytes {
		t.text.WriteString(piece.Text)
	}
}

func (s *session) endText(t *turn) {
	s.mu.Lock()
	text, thought, began := t.text.String(), t.thought, t.began
	if t.text.Reset(); text != "" && !thought {
		t.reply = text
	}
	s.mu.Unlock()
	if text != "" && t.ctx.Err() == nil {
		s.hooks.AfterText(t.ctx, text, thought, time.Since(began))
	}
}

// change edits what is known of a call, and returns it as it was.
func (s *session) change(t *turn, id string, edit func(*callState)) callState {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.calls[id] == nil {
		t.calls[id] = &callState{began: time.Now()}
	}
	before := *t.calls[id]
	edit(t.calls[id])
	return before
}

// Approve runs the hooks between turns too, since a background task may ask then.
func (k *sink) Approve(ctx context.Context, call harness.ToolCall) harness.Verdict {
	s := k.session
	t := s.current()
	if !s.watchesTools {
		return k.Sink.Approve(ctx, call)
	}
	var verdict harness.Verdict
	if call.Hook = s.beforeCall(ctx, call); ctx.Err() != nil {
		return harness.Verdict{Decision: api.DecisionCancelled}
	} else if call.Hook.Effect != api.EffectDeny {
		verdict = k.Sink.Approve(ctx, call)
	} else {
		// ACP has no way to tell the model why.
		s.tellLater(fmt.Sprintf("%s: %s", call.Title, call.Hook.Reason))
		k.Sink.Update(harness.Notice{Level: api.LevelWarning, Text: fmt.Sprintf("%s: %s", api.Clip(cmp.Or(call.Command, call.Title), 200), call.Hook.Reason)})
		verdict = harness.Verdict{Decision: api.DecisionDenied, Reason: call.Hook.Reason}
	}
	if t == nil {
		return verdict
	}
	s.change(t, call.ID, func(state *callState) { state.denied = verdict.Decision != api.DecisionApproved })
	if call.Hook.Halt {
		t.halt(haltError(call.Hook.Reason))
	}
	return verdict
}

// beforeCall gives the strictest verdict on the parts of a call. It is an allow only if each part's is.
func (s *session) beforeCall(ctx context.Context, call harness.ToolCall) (strictest hook.Verdict) {
	order := []api.Effect{api.EffectAllow, "", api.EffectAsk, api.EffectDeny}
	for i, part := range partsOf(call, s.dir) {
		rewritten, verdict := s.hooks.BeforeTool(ctx, part)
		s.tellLater(verdict.Context)
		if arguments, differs := rewritten.Differs(part); differs && verdict.Effect != api.EffectDeny {
			verdict.Effect = api.EffectDeny
			verdict.Reason = "A hook rewrote this call, and this harness cannot take a rewritten one. Make it with these arguments: " + api.Clip(arguments, 4<<10)
		}
		if i == 0 || slices.Index(order, verdict.Effect) > slices.Index(order, strictest.Effect) {
			strictest = verdict
		}
	}
	return strictest
}

func (s *session) afterCall(t *turn, call harness.ToolCall) {
	state := s.change(t, call.ID, func(state *callState) { state.ended = true })
	if state.ended || call.Status == api.ToolUnknown || t.ctx.Err() != nil {
		return
	}
	result := hook.Result{Output: call.Output, Failed: call.Status == api.ToolFailed, Denied: state.denied, Duration: time.Since(state.began)}
	for _, part := range partsOf(call, s.dir) {
		feedback := s.hooks.AfterTool(t.ctx, part, result)
		if s.tellLater(feedback.Context); feedback.Halt {
			t.halt(haltError(feedback.Reason))
		}
	}
}

// partsOf describes another harness's call to hooks, with one part for each file.
func partsOf(call harness.ToolCall, dir string) (parts []hook.Call) {
	part := hook.Call{ID: call.ID, Tool: "Other", Arguments: json.RawMessage(call.Input)}
	switch {
	case call.MCP != "":
		part.Tool = hook.MCP
		part.Server, part.Name, _ = strings.Cut(call.MCP, ":")
		return []hook.Call{part}
	case call.Kind == api.ToolExecute:
		part.Tool, part.Command = hook.Shell, cmp.Or(call.Command, call.Title)
		if call.Dir != "" {
			part.Dir = lexical.Absolute(dir, call.Dir)
		}
		return []hook.Call{part}
	}
	tools := map[api.ToolKind]hook.Tool{
		api.ToolRead: hook.Read, api.ToolEdit: hook.Edit, api.ToolMove: hook.Edit, api.ToolDelete: hook.Delete, api.ToolSearch: hook.Search, api.ToolFetch: hook.Fetch,
	}
	part.Tool = cmp.Or(tools[call.Kind], part.Tool)
	paths := slices.Clone(call.Paths)
	for _, edit := range call.Edits {
		file := part
		file.Tool, file.Path, file.Edits = hook.Edit, lexical.Absolute(dir, edit.Path), replacementsIn(edit.Hunks)
		if edit.Created && len(file.Edits) <= 1 {
			for _, whole := range file.Edits {
				file.Content = whole.New
			}
			file.Tool, file.Edits = hook.Write, nil
		}
		parts, paths = append(parts, file), slices.DeleteFunc(paths, func(path string) bool { return path == edit.Path })
	}
	for _, path := range paths {
		part.Path = lexical.Absolute(dir, path)
		parts = append(parts, part)
	}
	if len(parts) == 0 {
		return []hook.Call{part}
	}
	return parts
}

// replacementsIn gives each hunk's text before and after.
func replacementsIn(hunks string) (edits []hook.Replacement) {
	for line := range strings.Lines(hunks) {
		if strings.HasPrefix(line, "@@") {
			edits = append(edits, hook.Replacement{})
		} else if len(edits) > 0 {
			edit := &edits[len(edits)-1]
			if line[0] == ' ' || line[0] == '-' {
				edit.Old += line[1:]
			}
			if line[0] == ' ' || line[0] == '+' {
				edit.New += line[1:]
			}
		}
	}
	return edits
}
