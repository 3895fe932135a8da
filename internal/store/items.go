package store

import (
	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store/db"
)

// PutItem saves one item of an agent's conversation.
func (tx *Tx) PutItem(agentID string, item api.Item) error {
	rest := item
	rest.Text = ""
	doc, err := encode(rest)
	if err != nil {
		return err
	}
	row := db.UpsertItemParams{AgentID: agentID, Number: int64(item.Number), Unsettled: item.Unsettled(), Doc: doc, Text: item.Text}
	if err := tx.UpsertItem(tx.ctx, row); err != nil {
		return err
	}
	return tx.Emit(api.Event{Kind: api.EventItemUpdated, AgentID: agentID, Item: &item})
}

// AppendText adds to the end of an item's text, in as many events as keeps each small.
func (tx *Tx) AppendText(agentID string, number int, text string) error {
	if err := tx.AppendItemText(tx.ctx, db.AppendItemTextParams{AgentID: agentID, Number: int64(number), More: text}); err != nil {
		return err
	}
	for text != "" {
		piece := api.Clip(text, api.MaxInlineBytes)
		text = text[len(piece):]
		err := tx.Emit(api.Event{Kind: api.EventItemAppended, AgentID: agentID, Appended: &api.Appended{Item: number, Text: piece}})
		if err != nil {
			return err
		}
	}
	return nil
}

// ItemCount returns how many items an agent has, which is also the number of its last.
func (tx *Tx) ItemCount(agentID string) (int, error) {
	count, err := tx.LastItemNumber(tx.ctx, agentID)
	return int(count), err
}

// Items returns the items numbered first to last, both included.
func (tx *Tx) Items(agentID string, first, last int) ([]api.Item, error) {
	return decodeItems(tx.ItemRows(tx.ctx, db.ItemRowsParams{AgentID: agentID, First: int64(first), Last: int64(last)}))
}

// UnsettledItems returns an agent's running tool calls and open approvals, oldest first.
func (tx *Tx) UnsettledItems(agentID string) ([]api.Item, error) {
	return decodeItems(tx.UnsettledItemRows(tx.ctx, agentID))
}

// Artifacts returns those that an agent's items show, oldest first.
func (tx *Tx) Artifacts(agentID string) ([]api.Artifact, error) {
	items, err := decodeItems(tx.ArtifactItemRows(tx.ctx, agentID))
	artifacts := []api.Artifact{}
	for _, item := range items {
		if artifact, ok := item.Artifact(); ok {
			artifacts = append(artifacts, artifact)
		}
	}
	return artifacts, err
}

func decodeItems(rows []db.Item, err error) ([]api.Item, error) {
	if err != nil {
		return nil, err
	}
	items := make([]api.Item, len(rows))
	for i, row := range rows {
		if items[i], err = decode[api.Item](row.Doc); err != nil {
			return nil, err
		}
		items[i].Text = row.Text
	}
	return items, nil
}
