package acp

import (
	"context"
	"encoding/json"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/backend/api"
)

type permissionRequest struct {
	ToolCall toolUpdate
	Options  []sdk.PermissionOption
}

// permit answers a permission request, which some programs also use to put a plan or a question to the user.
func (s *session) permit(ctx context.Context, params json.RawMessage) (any, *sdk.RequestError) {
	var request permissionRequest
	if !decode(params, &request) || request.ToolCall.ToolCallID+request.ToolCall.Title == "" {
		s.feed.notice(api.LevelWarning, s.Label+" asked for permission without saying what for, so it was refused.")
		return nil, sdk.NewInvalidParams("a permission request needs a tool call")
	}
	if request.ToolCall.ToolCallID == "" {
		request.ToolCall.ToolCallID = api.NewID()
	}
	answer := object{}
	var decision api.Decision
	if plan, ok := s.planIn(request.ToolCall); ok {
		decision = s.decidePlan(ctx, plan)
	} else if questions := request.ToolCall.Meta.QwenQuestions; len(questions) > 0 {
		decision, answer["answers"] = s.qwenAsks(ctx, questions)
	} else {
		decision = s.decide(ctx, request.ToolCall)
	}
	answer["outcome"] = s.choose(request.Options, decision)
	return answer, nil
}

func (s *session) decide(ctx context.Context, u toolUpdate) api.Decision {
	if ctx.Err() != nil {
		return api.DecisionCancelled
	}
	call, settled := s.feed.asked(u)
	if s.traits.HidesMoves && call.Kind == api.ToolEdit && len(call.Edits) < len(u.Locations) {
		call.Kind = api.ToolOther
	}
	if settled || s.writesPlan(call.Tool) {
		return api.DecisionApproved
	}
	decision := s.feed.sink.Approve(ctx, call).Decision
	if ctx.Err() != nil {
		return api.DecisionCancelled
	}
	report := s.feed.decided(call, decision == api.DecisionApproved)
	if t := s.currentTurn(); t != nil {
		t.denied.CompareAndSwap(false, decision == api.DecisionDenied)
		s.steerAround(t, report)
	}
	return decision
}

// choose goes by kind, as IDs and order differ. An answer for good would outlast a change of
// permissions, and some programs write it into the user's settings.
func (s *session) choose(options []sdk.PermissionOption, decision api.Decision) sdk.RequestPermissionOutcome {
	kind, answered := map[api.Decision]sdk.PermissionOptionKind{
		api.DecisionApproved: sdk.PermissionOptionKindAllowOnce,
		api.DecisionDenied:   sdk.PermissionOptionKindRejectOnce,
	}[decision]
	at := slices.IndexFunc(options, func(o sdk.PermissionOption) bool {
		return o.Kind == kind && o.OptionId != "restore_previous" // with which Qwen Code leaves plan mode for one that may not ask
	})
	if answered && at >= 0 {
		return sdk.NewRequestPermissionOutcomeSelected(options[at].OptionId)
	}
	if decision == api.DecisionApproved {
		s.feed.notice(api.LevelWarning, s.Label+" offered no way to allow this just once, so it was not allowed.")
	}
	return sdk.NewRequestPermissionOutcomeCancelled()
}
