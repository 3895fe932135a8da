package agent

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

func asked(text string) api.Item { return api.Item{Kind: api.ItemPrompt, Text: text} }
func said(text string) api.Item  { return api.Item{Kind: api.ItemMessage, Text: text} }

// withItems calls check in a transaction that holds the conversation of an agent "a".
func withItems(t *testing.T, items []api.Item, check func(*store.Tx)) {
	st, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "spinney.db"))
	require.NoError(t, err)
	defer func() { assert.NoError(t, st.Close()) }()
	require.NoError(t, st.Write(t.Context(), func(tx *store.Tx) error {
		err := errors.Join(tx.PutWorkspace(api.Workspace{ID: "w"}), tx.PutAgent(api.Agent{ID: "a", Workspace: "w"}))
		for i, item := range items {
			item.Number = i + 1
			err = errors.Join(err, tx.PutItem("a", item))
		}
		return err
	}))
	require.NoError(t, st.Read(t.Context(), func(tx *store.Tx) error { check(tx); return nil }))
}

func TestALongRetellingKeepsTheFirstPromptAndTheEnd(t *testing.T) {
	items := []api.Item{asked("the original task")}
	for i := range 500 {
		items = append(items, said(fmt.Sprintf("reply %d. %s", i, strings.Repeat("x", 400))))
	}
	withItems(t, items, func(tx *store.Tx) {
		text, err := retell(tx, api.Agent{ID: "a"}, len(items), "next")
		require.NoError(t, err)
		assert.Regexp(t, `(?s)the original task.*left out.*reply 498\..*reply 499\.`, text)
		assert.NotContains(t, text, "reply 0.")
		assert.Less(t, len(text), maxRetoldBytes+maxRetoldItemBytes)
	})
}

func TestAPromptThatGotNoAnswerIsRetoldUnlessItIsBeingSentAgain(t *testing.T) {
	withItems(t, []api.Item{asked("task"), asked(continueText)}, func(tx *store.Tx) {
		again, err := retell(tx, api.Agent{ID: "a"}, 2, "task")
		require.NoError(t, err)
		assert.Empty(t, again)
		other, err := retell(tx, api.Agent{ID: "a"}, 2, "try again")
		require.NoError(t, err)
		assert.Contains(t, other, "> task")
	})
}

func TestContinuingTwiceStillNamesTheRequest(t *testing.T) {
	items := []api.Item{asked("older"), said("done"), asked("first line\nsecond line"), said("half"), asked(continueText)}
	withItems(t, items, func(tx *store.Tx) {
		p, err := continuation(tx, api.Agent{ID: "a"}, len(items))
		require.NoError(t, err)
		assert.Equal(t, continueText, p.shown)
		assert.True(t, strings.HasSuffix(p.sent, "> first line\n> second line\n"), p.sent)
	})
}
