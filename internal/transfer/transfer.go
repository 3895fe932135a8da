// Package transfer moves agents between hosts.
package transfer

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
)

var errUnwritten = api.Errorf(api.CodeInvalid, "UNWRITTEN")

// Mover is UNWRITTEN.
type Mover struct{ Agents *agent.Manager }

// Options is what Spinney's own packages may add to a move.
type Options struct {
	// Site stands in for the request's To. The zero site is this machine.
	Site *host.Site
	// Automatic means that the user did not ask for it, so it is not recorded as an operation.
	Automatic bool
}

// Watch is UNWRITTEN.
func (*Mover) Watch(context.Context) {}

// OnLeaving is UNWRITTEN.
func (*Mover) OnLeaving(func(ctx context.Context, agentID string, to host.Site) error) {}

// Resolve is UNWRITTEN.
func (*Mover) Resolve(context.Context, string) (string, error) { return "", errUnwritten }

// Start is UNWRITTEN.
func (m *Mover) Start(ctx context.Context, request api.StartAgent, birth agent.Birth) (api.AgentState, error) {
	return m.Agents.StartAs(ctx, request, birth)
}

// Hold is UNWRITTEN.
func (*Mover) Hold(_ context.Context, request api.StartAgent, birth agent.Birth) (api.StartAgent, agent.Birth, error) {
	return request, birth, nil
}

// Move is UNWRITTEN.
func (*Mover) Move(context.Context, string, api.Move, Options) (*api.Operation, error) {
	return nil, errUnwritten
}

// Preview is UNWRITTEN.
func (*Mover) Preview(context.Context, api.Agent, api.Move) (api.MovePreview, error) {
	return api.MovePreview{}, errUnwritten
}

// Cancel is UNWRITTEN.
func (*Mover) Cancel(context.Context, string) (api.AgentState, error) {
	return api.AgentState{}, errUnwritten
}

// Fork is UNWRITTEN.
func (*Mover) Fork(context.Context, api.Agent) (api.AgentState, error) {
	return api.AgentState{}, errUnwritten
}

// Undo is UNWRITTEN.
func (*Mover) Undo(context.Context, api.Agent, api.Operation) (op *api.Operation, between bool, err error) {
	return nil, false, nil
}
