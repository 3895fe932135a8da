// Package history searches every agent's conversation, and exports one as Markdown.
//
// The write that changes an item also marks it unindexed, and a search reads such items directly. So a search misses
// nothing that is stored, whatever the index has reached, and streaming text is indexed once, after it has ended.
package history

import (
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

const (
	indexDelay = 2 * time.Second
	// A batch is one write, which agents' writes wait behind.
	batchItems = 200
	batchBytes = 256 << 10
)

// Index keeps the index up to date until ctx ends. It wakes only after a write.
func Index(ctx context.Context, s *store.Store) {
	for {
		next := s.Round(ctx, "cannot update the search index", func(ctx context.Context) error { return catchUp(ctx, s) })
		select {
		case <-ctx.Done():
			return
		case <-time.After(indexDelay):
		}
		select {
		case <-ctx.Done():
			return
		case <-next:
		}
	}
}

type indexed struct {
	entry  db.SearchEntry
	tokens string
}

// catchUp indexes every item but those that a running turn may still add to.
func catchUp(ctx context.Context, s *store.Store) error {
	for ctx.Err() == nil {
		batch, err := store.Get(ctx, s, func(tx *store.Tx) ([]indexed, error) { return nextBatch(ctx, tx) })
		if err != nil || len(batch) == 0 {
			return err
		}
		err = s.Write(ctx, func(tx *store.Tx) error {
			for _, each := range batch {
				if err := tx.PutTokens(each.entry, each.tokens); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func nextBatch(ctx context.Context, tx *store.Tx) (batch []indexed, err error) {
	entries, err := tx.EntriesToIndex(ctx, batchItems)
	if err != nil {
		return nil, err
	}
	size := 0
	for _, entry := range entries {
		item, err := itemOf(tx, entry)
		if err != nil {
			return nil, err
		}
		tokens := tokenise(searchable(item))
		batch = append(batch, indexed{entry, tokens})
		if size += len(tokens); size >= batchBytes || ctx.Err() != nil {
			break
		}
	}
	return batch, nil
}

func itemOf(tx *store.Tx, entry db.SearchEntry) (api.Item, error) {
	items, err := tx.Items(entry.AgentID, int(entry.Number), int(entry.Number))
	if len(items) == 0 {
		return api.Item{}, err
	}
	return items[0], nil
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ .*\n`)

// searchable returns all that can be read in an item, its own text first.
func searchable(item api.Item) string {
	if item.Approval != nil && item.Approval.Decision == api.DecisionApproved {
		return "" // its tool call says the same
	}
	var parts []string
	add := func(texts ...string) {
		for _, text := range texts {
			// A title often repeats the command or the path.
			if text != "" && (len(parts) == 0 || !strings.Contains(parts[0], text)) {
				parts = append(parts, text)
			}
		}
	}
	add(item.Text)
	for _, attachment := range item.Attachments {
		add(attachment.Name)
	}
	if tool := item.Tool; tool != nil {
		add(tool.Title, tool.Command, tool.MCP)
		add(tool.Paths...)
		add(withoutEscapes(tool.Input), withoutANSI(tool.Output))
		for _, edit := range tool.Edits {
			add(edit.Path, hunkHeader.ReplaceAllString(edit.Hunks, ""))
		}
	}
	for _, step := range item.Plan {
		add(step.Text)
	}
	if item.Question != nil {
		add(item.Question.Text())
	}
	if setup := item.Setup; setup != nil {
		for _, step := range setup.Steps {
			add(step.Command)
		}
		add(withoutANSI(setup.Output), failureText(setup.Error))
	}
	if item.Approval != nil {
		add(item.Approval.Reason)
	}
	if item.Result != nil {
		add(failureText(item.Result.Error))
	}
	return strings.Join(parts, "\n")
}

func failureText(failure *api.Error) string {
	if failure == nil {
		return ""
	}
	return strings.TrimSpace(failure.Message + "\n" + withoutANSI(failure.Output))
}
