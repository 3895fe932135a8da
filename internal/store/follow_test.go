package store

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func TestAFollowerGetsTheStateAndThenEachLaterEventOfItsKindsOnce(t *testing.T) {
	s, ctx, failure := openWithAgents(t, "before"), t.Context(), errors.New("not now")
	var seen []string
	var refuse error
	f := &Follower{
		Store: s, Kinds: []api.EventKind{api.EventAgentUpdated},
		Begin:  func(*Tx) error { seen = append(seen, "begin"); return refuse },
		Handle: func(event api.Event) error { seen = append(seen, event.Agent.ID); return refuse },
	}
	refuse = failure
	require.ErrorIs(t, f.CatchUp(ctx), failure)
	refuse = nil
	next := s.Round(ctx, "cannot follow", func(ctx context.Context) error {
		return errors.Join(f.CatchUp(ctx), s.Write(ctx, func(tx *Tx) error {
			err := tx.PutAgent(api.Agent{ID: "first", Workspace: "w"})
			for number := range eventPage { // output that only names the kind, and fills a page
				err = errors.Join(err, tx.PutItem("first", api.Item{Number: number + 1, Kind: api.ItemMessage, Text: string(api.EventAgentUpdated)}))
			}
			return errors.Join(err, tx.PutAgent(api.Agent{ID: "second", Workspace: "w"}))
		}))
	})
	<-next // a write during the round makes the next one due

	refuse = failure
	require.ErrorIs(t, f.CatchUp(ctx), failure)
	refuse = nil
	require.NoError(t, f.CatchUp(ctx))
	f.Reset()
	require.NoError(t, f.CatchUp(ctx))
	assert.Equal(t, []string{"begin", "begin", "first", "second", "begin"}, seen)
}
