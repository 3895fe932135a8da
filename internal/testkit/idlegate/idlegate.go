// Package idlegate stands in for the agent manager in tests of operations, where no turn ever runs.
package idlegate

import (
	"context"

	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
)

// Gate is an oplog.Gate that changes agents straight in the store.
type Gate struct{ Store *store.Store }

// Hold never waits.
func (Gate) Hold(context.Context, []string) (func(), error) { return func() {}, nil }

// Change leaves out notices and briefings.
func (g Gate) Change(ctx context.Context, changes []oplog.AgentChange, write func(*store.Tx) error) error {
	return g.Store.Write(ctx, func(tx *store.Tx) error {
		for _, change := range changes {
			agent, err := tx.Agent(change.Agent)
			if err != nil {
				return err
			}
			change.ApplyTo(&agent)
			if err := tx.PutAgent(agent); err != nil {
				return err
			}
		}
		return write(tx)
	})
}
