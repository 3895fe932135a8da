package store

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store/db"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func openWithAgents(t *testing.T, ids ...string) *Store {
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), "spinney.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	require.NoError(t, s.Write(t.Context(), func(tx *Tx) error {
		err := tx.PutWorkspace(api.Workspace{ID: "w"})
		for _, id := range ids {
			err = errors.Join(err, tx.PutAgent(api.Agent{ID: id, Workspace: "w"}))
		}
		return err
	}))
	return s
}

func eventsOf(t *testing.T, s *Store, agentID string) (events []api.Event) {
	rows, err := s.Events(t.Context(), 0, agentID)
	require.NoError(t, err)
	for _, row := range rows {
		var event api.Event
		require.NoError(t, json.Unmarshal([]byte(row.Doc), &event))
		events = append(events, event)
	}
	return events
}

func TestAFailedOrCancelledWriteSparesTheOthers(t *testing.T) {
	s := openWithAgents(t, "a")
	failure := errors.New("changed my mind")
	var all sync.WaitGroup
	for number := 1; number <= 90; number++ {
		all.Go(func() {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			err := s.Write(ctx, func(tx *Tx) error {
				cancel()
				err := tx.PutItem("a", api.Item{Number: number, Kind: api.ItemMessage})
				if _, counting := tx.LastCursor(ctx); number%3 == 0 {
					return errors.Join(err, counting, failure)
				}
				return err
			})
			assert.Equal(t, number%3 == 0, err != nil, err)
		})
	}
	all.Wait()

	items, err := Get(t.Context(), s, func(tx *Tx) ([]api.Item, error) { return tx.Items("a", 1, 90) })
	require.NoError(t, err)
	assert.Len(t, items, 60)
	events := eventsOf(t, s, "a")
	require.Len(t, events, 61)
	for i, event := range events {
		assert.EqualValues(t, i+1, event.Seq)
	}
}

func TestAReadAgreesWithItsCursor(t *testing.T) {
	s := openWithAgents(t, "a")
	require.NoError(t, s.Read(t.Context(), func(tx *Tx) error {
		before, err := tx.Cursor()
		require.NoError(t, err)
		changed := s.Changed()
		require.NoError(t, s.Write(t.Context(), func(tx *Tx) error { return tx.PutAgent(api.Agent{ID: "a", Workspace: "w", Title: "new"}) }))
		<-changed

		agent, err := tx.Agent("a")
		require.NoError(t, err)
		after, err := tx.Cursor()
		assert.Empty(t, agent.Title)
		assert.Equal(t, before, after)
		return err
	}))
}

func TestAppendedTextIsWholeInTheItemAndInItsEvents(t *testing.T) {
	s := openWithAgents(t, "a")
	more := "\x00" + strings.Repeat("語", api.MaxInlineBytes)
	require.NoError(t, s.Write(t.Context(), func(tx *Tx) error {
		return errors.Join(tx.PutItem("a", api.Item{Number: 1, Kind: api.ItemMessage, Text: "a\x00b"}), tx.AppendText("a", 1, more))
	}))
	items, err := Get(t.Context(), s, func(tx *Tx) ([]api.Item, error) { return tx.Items("a", 1, 1) })
	require.NoError(t, err)
	assert.True(t, items[0].Text == "a\x00b"+more)

	var streamed strings.Builder
	for _, event := range eventsOf(t, s, "a")[2:] {
		streamed.WriteString(event.Appended.Text)
	}
	assert.True(t, streamed.String() == more)
}

func TestAnAgentIsFoundByAnyUniquePrefix(t *testing.T) {
	s := openWithAgents(t, "abc", "abz")
	for prefix, code := range map[string]api.Code{"abz": "", "abc": "", "ab": api.CodeInvalid, "b": api.CodeNotFound, "": api.CodeNotFound, "a_c": api.CodeNotFound} {
		agent, err := Get(t.Context(), s, func(tx *Tx) (api.Agent, error) { return tx.Agent(prefix) })
		if code == "" {
			assert.Equal(t, prefix, agent.ID)
		} else {
			assert.True(t, api.HasCode(err, code), "%q: %v", prefix, err)
		}
	}
}

func TestAnEventOfAnUnknownKindPassesThrough(t *testing.T) {
	s := openWithAgents(t)
	const doc = `{"cursor":2,"kind":"future.happened","future":{"a":1}}`
	require.NoError(t, s.Write(t.Context(), func(tx *Tx) error { return tx.InsertEvent(t.Context(), db.InsertEventParams{Cursor: 2, Doc: doc}) }))
	rows, err := s.Events(t.Context(), 1, "")
	require.NoError(t, err)
	assert.Equal(t, doc, rows[0].Doc)
}

func TestADatabaseFromANewerVersionIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "spinney.db")
	s, err := Open(t.Context(), path)
	require.NoError(t, err)
	_, err = s.writer.ExecContext(t.Context(), "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)")
	require.NoError(t, errors.Join(err, s.Close()))

	_, err = Open(t.Context(), path)
	assert.ErrorContains(t, err, "a newer Spinney wrote it")
}
