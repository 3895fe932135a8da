package acp

import (
	"context"
	"encoding/json"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/backend/api"
)

const maxOpenRequests = 128

type permissionRequest struct {
	ToolCall toolUpdate
	Options  []sdk.PermissionOption
}

// answer serves the program's requests. Spinney offers neither files nor terminals, and a program
// that asks for them anyway falls back on its own.
func (s *session) answer(ctx context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	params = s.wire.claim(params)
	if method != sdk.ClientMethodSessionRequestPermission {
		return nil, sdk.NewMethodNotFound(method)
	}
	var request permissionRequest
	if !decode(params, &request) || request.ToolCall.ToolCallID+request.ToolCall.Title == "" {
		s.feed.notice(api.LevelWarning, s.Label+" asked for permission without saying what for, so it was refused.")
		return nil, sdk.NewInvalidParams("a permission request needs a tool call")
	}
	if request.ToolCall.ToolCallID == "" {
		request.ToolCall.ToolCallID = api.NewID()
	}
	select {
	case s.open <- struct{}{}:
		defer func() { <-s.open }()
	default:
		return nil, sdk.NewInternalError("too many permission requests are open")
	}
	return sdk.RequestPermissionResponse{Outcome: s.choose(request.Options, s.decide(ctx, request.ToolCall))}, nil
}

func (s *session) decide(ctx context.Context, u toolUpdate) api.Decision {
	t := s.currentTurn()
	if !s.prompted.Load() || s.feed.closed.Load() || (t != nil && t.ctx.Err() != nil) {
		return api.DecisionCancelled
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if t != nil {
		defer context.AfterFunc(t.ctx, cancel)()
	}
	call := s.feed.asked(u)
	if s.traits.HidesMoves && call.Kind == api.ToolEdit && len(call.Edits) < len(u.Locations) {
		call.Kind = api.ToolOther
	}
	decision := s.feed.sink.Approve(ctx, call).Decision
	if ctx.Err() != nil {
		return api.DecisionCancelled
	}
	if t != nil && decision == api.DecisionDenied {
		t.denied.Store(true)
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
	if at := slices.IndexFunc(options, func(o sdk.PermissionOption) bool { return o.Kind == kind }); answered && at >= 0 {
		return sdk.NewRequestPermissionOutcomeSelected(options[at].OptionId)
	}
	if decision == api.DecisionApproved {
		s.feed.notice(api.LevelWarning, s.Label+" offered no way to allow this just once, so it was not allowed.")
	}
	return sdk.NewRequestPermissionOutcomeCancelled()
}
