package transfer

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/store"
)

// PermissionsHere returns as much of a subagent's permissions as the agents above it would have on this machine.
// The user may have given them more only for another host.
func (m *Mover) PermissionsHere(ctx context.Context, a api.Agent) (api.Permissions, error) {
	return store.Get(ctx, m.parts.Store, func(tx *store.Tx) (api.Permissions, error) {
		most := a.Permissions
		above, err := tx.Ancestors(a)
		for _, ancestor := range append(above, a) {
			had, err := departureOf(ctx, tx, ancestor)
			if err != nil {
				return "", err
			}
			if back := had.permissionsBack(ancestor.Permissions); agent.Exceeds(most, back) {
				most = back
			}
		}
		return most, err
	})
}
