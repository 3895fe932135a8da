package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Fork takes over from an agent whose host cannot be reached. That host may still be running it, so this is a new agent, here,
// with the files and conversation that were last heard of. The other stays as it is.
func (m *Mover) Fork(ctx context.Context, of api.Agent) (api.AgentState, error) {
	if err := requireLost(of); err != nil {
		return api.AgentState{}, err
	}
	id := api.NewID()
	if err := forkIntent.Begin(ctx, m.parts.Store, id, forking{ID: id, Run: m.run}); err != nil {
		return api.AgentState{}, err
	}
	if err := m.makeFork(ctx, of, id); err != nil {
		err = errors.Join(err, m.dropFork(context.WithoutCancel(ctx), id))
		forkIntent.End(ctx, m.parts.Store, id)
		return api.AgentState{}, err
	}
	m.parts.Carrier.Forget(id) // its worktrees are now an agent's like any other
	ctx = context.WithoutCancel(ctx)
	notice := fmt.Sprintf("While this agent could not be reached, the agent %s took over from it. The two have gone their own ways since.", id)
	if err := m.parts.Agents.Tell(ctx, of.ID, notice, ""); err != nil {
		return api.AgentState{}, err
	}
	return m.parts.Agents.Refresh(ctx, id)
}

// forking is a fork whose worktrees and files may exist before it does.
type forking struct {
	ID  string `json:"id"`
	Run string `json:"run"`
}

const forkIntent store.Intent[forking] = "fork"

func (m *Mover) makeFork(ctx context.Context, of api.Agent, id string) error {
	checkouts, err := m.parts.Carrier.Clone(ctx, of, id, "")
	if err != nil {
		return err
	}
	for i, c := range checkouts {
		if checkouts[i].Port = 0; !c.NotIsolated {
			checkouts[i].Setup = api.SetupDueAll
		}
	}
	if err := m.eachFile(of.ID, nil, func(name string, size int64, content io.Reader) error { return m.putFile(id, name, size, content) }); err != nil {
		return err
	}
	return m.parts.Store.Write(ctx, func(tx *store.Tx) error {
		return errors.Join(saveFork(ctx, tx, of.ID, id, checkouts), forkIntent.EndIn(tx, id))
	})
}

func (m *Mover) dropFork(ctx context.Context, id string) error {
	return errors.Join(m.parts.Carrier.DropClone(ctx, id), m.removeFiles(id))
}

// dropUnmadeForks takes back what a crash left.
func (m *Mover) dropUnmadeForks(ctx context.Context) error {
	return forkIntent.Settle(ctx, m.parts.Store, func(ctx context.Context, fork forking) error {
		if fork.Run == m.run {
			return nil
		}
		return m.dropFork(ctx, fork.ID)
	})
}

func requireLost(a api.Agent) error {
	switch {
	case !agent.IsRemote(a):
		return api.Errorf(api.CodeRefused, "The agent %q is on this machine, so there is nothing to take over.", a.Title)
	case a.MoveError == nil && (a.Remote.Link == api.LinkConnected || a.Remote.Link == api.LinkAsleep):
		return api.Errorf(api.CodeRefused, "%s can be reached, so the agent itself can come back, with nothing left out: `spinney move %s --to local`.", a.Host, a.ID)
	case slices.ContainsFunc(a.Checkouts, func(c api.Checkout) bool { return c.Copy == "" && !c.NotIsolated }):
		return api.Errorf(api.CodeRefused, "This machine has none of the files of %q, so there is nothing to carry on from.", a.Title)
	}
	return agent.RequireOwnCheckouts(a)
}

func saveFork(ctx context.Context, tx *store.Tx, ofID, id string, checkouts []api.Checkout) error {
	of, err := tx.Agent(ofID)
	if err != nil {
		return err
	}
	had, err := departureOf(ctx, tx, of)
	if err != nil {
		return err
	}
	turns, err := tx.Turns(ofID)
	if err != nil {
		return err
	}
	now := time.Now().UTC()
	fork := api.Agent{
		ID: id, Title: of.Title, Status: api.StatusDone, Host: api.HostLocal, Epoch: 1, Workspace: of.Workspace, Checkouts: checkouts,
		Harness: of.Harness, Terminal: of.Terminal, Model: of.Model, Mode: of.Mode, Permissions: had.permissionsBack(of.Permissions), Budget: of.Budget,
		Turns: len(turns), RewoundTurns: of.RewoundTurns, SubagentHosts: of.SubagentHosts, Queue: []api.Message{}, CreatedAt: now, StatusAt: now,
		PullRequests: of.PullRequests, Issue: of.Issue, Upstream: of.Upstream, // but nothing that pushes unasked, since the other may still do that
	}
	var cutShort *api.Result
	if last := len(turns) - 1; last >= 0 && turns[last].EndedAt == nil {
		why := api.Errorf(api.CodeInterrupted, "This turn was under way on %s when that was last heard of. Continue to carry on here.", of.Host)
		turns[last].Status, turns[last].EndedAt, cutShort = api.StatusInterrupted, &now, &api.Result{Status: api.StatusInterrupted, Error: why}
		fork.Status, fork.Error = api.StatusInterrupted, why
	} else if last >= 0 {
		fork.Status = turns[last].Status
	}
	err = tx.PutAgent(fork)
	for _, turn := range turns {
		err = errors.Join(err, tx.PutTurn(id, turn))
	}
	for _, name := range []string{configTable, basesTable, "checked_turns", "publications"} {
		rows, failed := tx.RowsOf(name, ofID)
		err = errors.Join(err, failed, tx.ReplaceRows(name, id, slices.DeleteFunc(rows, isMergeBase)))
	}
	if err = errors.Join(err, copyItems(tx, ofID, fork, cutShort)); err != nil {
		return err
	}
	notice := fmt.Sprintf("This agent took over from %s, which could not be reached on %s. It has the files and conversation that were last heard of, "+
		"and neither the queue nor the subagents. The other may still be at work.", ofID, of.Host)
	return errors.Join(addNotice(tx, fork, notice), agent.MarkHeard(ctx, tx, id), tx.AddBriefing(ctx, db.AddBriefingParams{ID: id, More: describeFork(fork)}))
}

func describeFork(a api.Agent) string {
	return describeMove(a) + "Your latest changes may not have come with you, so check the files before you rely on them.\n"
}

// copyItems settles what was still open, since no harness here waits for it.
func copyItems(tx *store.Tx, ofID string, fork api.Agent, cutShort *api.Result) error {
	count := 0
	for {
		items, err := tx.Items(ofID, count+1, count+itemsAtOnce)
		if err != nil {
			return err
		}
		if len(items) == 0 {
			break
		}
		for _, item := range items {
			if item.Unsettled() {
				agent.Abandon(&item)
			}
			if err := tx.PutItem(fork.ID, item); err != nil {
				return err
			}
			count = item.Number
		}
	}
	if cutShort == nil {
		return nil
	}
	return tx.PutItem(fork.ID, api.Item{Number: count + 1, Turn: fork.Turns, Kind: api.ItemResult, Result: cutShort, CreatedAt: fork.CreatedAt})
}
