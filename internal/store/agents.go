package store

import (
	"database/sql"
	"errors"
	"math"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store/db"
)

// PutAgent saves an agent.
func (tx *Tx) PutAgent(agent api.Agent) error {
	doc, err := encode(agent)
	if err != nil {
		return err
	}
	row := db.UpsertAgentParams{
		ID: agent.ID, WorkspaceID: agent.Workspace, OwnerHost: agent.Host, Epoch: int64(agent.Epoch),
		InTurn: agent.InTurn(), Archived: agent.Archived, Promoted: agent.Promotion != nil, Doc: doc,
	}
	if agent.Parent != nil {
		row.ParentID = nullable(*agent.Parent)
	}
	if err := tx.UpsertAgent(tx.ctx, row); err != nil {
		return err
	}
	return tx.Emit(api.Event{Kind: api.EventAgentUpdated, AgentID: agent.ID, Agent: &agent})
}

// Agent finds the one agent whose ID starts with prefix.
func (tx *Tx) Agent(prefix string) (api.Agent, error) {
	// "~" sorts after every character of an ID.
	found, err := decodeAll[api.Agent](tx.AgentDocsInRange(tx.ctx, db.AgentDocsInRangeParams{Low: prefix, High: prefix + "~"}))
	switch {
	case err != nil:
		return api.Agent{}, err
	case len(found) == 0 || prefix == "":
		return api.Agent{}, api.Errorf(api.CodeNotFound, "No agent has the ID %q. `spinney list` shows them all.", prefix)
	case len(found) > 1:
		return api.Agent{}, api.Errorf(api.CodeInvalid, "%q starts the IDs of several agents, such as %s and %s. Give more of it.", prefix, found[0].ID, found[1].ID)
	}
	return found[0], nil
}

// Agents returns a page of the agents made before the one named, or the newest.
// With archived nil, it takes both kinds.
func (tx *Tx) Agents(archived *bool, before string, limit int) (list api.AgentList, err error) {
	position := int64(math.MaxInt64)
	if before != "" {
		if position, err = tx.AgentPosition(tx.ctx, before); errors.Is(err, sql.ErrNoRows) {
			return list, api.Errorf(api.CodeInvalid, "%q does not name a page. Pass the last page's next value as before.", before)
		} else if err != nil {
			return list, err
		}
	}
	if oneMore := int64(limit) + 1; archived == nil {
		list.Agents, err = decodeAll[api.Agent](tx.AgentDocs(tx.ctx, db.AgentDocsParams{Position: position, Limit: oneMore}))
	} else {
		list.Agents, err = decodeAll[api.Agent](tx.AgentDocsByArchived(tx.ctx,
			db.AgentDocsByArchivedParams{Archived: *archived, Position: position, Limit: oneMore}))
	}
	if err != nil {
		return list, err
	}
	if len(list.Agents) > limit {
		list.Agents = list.Agents[:limit]
		list.Next = list.Agents[limit-1].ID
	}
	list.Cursor, err = tx.Cursor()
	return list, err
}

// AgentsInTurn returns the agents whose turn has not ended, oldest first.
func (tx *Tx) AgentsInTurn() ([]api.Agent, error) {
	return decodeAll[api.Agent](tx.AgentDocsInTurn(tx.ctx))
}

// UnfinishedAgents returns the agents that are paused or were interrupted, and are not archived, oldest first.
func (tx *Tx) UnfinishedAgents() ([]api.Agent, error) {
	return decodeAll[api.Agent](tx.AgentDocsUnfinished(tx.ctx))
}

// PromotedAgents returns the agents that are promoted, oldest first.
func (tx *Tx) PromotedAgents() ([]api.Agent, error) {
	return decodeAll[api.Agent](tx.AgentDocsPromoted(tx.ctx))
}

// PutSession saves the harness's own name for an agent's conversation, and the folder that it runs in.
func (tx *Tx) PutSession(agentID, sessionID, dir string) error {
	return tx.SetSession(tx.ctx, db.SetSessionParams{ID: agentID, SessionID: sessionID, SessionDir: dir})
}

// PutMessage saves the whole text of a queued message.
func (tx *Tx) PutMessage(agentID, id, text string) error {
	return tx.UpsertMessage(tx.ctx, db.UpsertMessageParams{ID: id, AgentID: agentID, Text: text})
}

// PutTurn saves one of an agent's turns.
func (tx *Tx) PutTurn(agentID string, turn api.Turn) error {
	doc, err := encode(turn)
	if err != nil {
		return err
	}
	if err := tx.UpsertTurn(tx.ctx, db.UpsertTurnParams{AgentID: agentID, Number: int64(turn.Number), Doc: doc}); err != nil {
		return err
	}
	return tx.Emit(api.Event{Kind: api.EventTurnUpdated, AgentID: agentID, Turn: &turn})
}

// Turns returns an agent's turns, oldest first.
func (tx *Tx) Turns(agentID string) ([]api.Turn, error) {
	return decodeAll[api.Turn](tx.TurnDocs(tx.ctx, agentID))
}

// LastTurn returns an agent's latest turn, or nil before the first.
func (tx *Tx) LastTurn(agentID string) (*api.Turn, error) {
	doc, err := tx.LastTurnDoc(tx.ctx, agentID)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return decode[*api.Turn](doc)
}
