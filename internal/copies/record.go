package copies

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
	"github.com/spinney-app/spinney/internal/workspace"
	"github.com/spinney-app/spinney/internal/worktree"
)

// version names a checkout's files and commit.
type version struct {
	Tree string `json:"tree"`
	Head string `json:"head"`
}

// record is how a copy stands. Carry has its own, of the state that both ends last agreed on.
type record struct {
	// Epoch is the agent's. The record of an earlier stay on a host counts for nothing.
	Epoch int `json:"epoch"`
	// News sums up what the mirror had of the agent before the last pull, and Reported holds the versions in that.
	News     string    `json:"news"`
	Reported []version `json:"reported"`
	// Here is the copy as it was last seen, by checkout.
	Here []version `json:"here"`

	InProgress string        `json:"inProgress,omitempty"` // a git command that waits to be continued on the host
	LeftOut    []api.Skipped `json:"leftOut,omitempty"`
	Warned     []string      `json:"warned,omitempty"`

	// Owed is set before an operation may write the copy, and until the host has what it wrote.
	Owed  *oplog.Mark `json:"owed,omitempty"`
	Aside *aside      `json:"aside,omitempty"`
}

// workingCopy is one set of worktrees, with the agents that work in the originals.
type workingCopy struct {
	*Keeper
	owner   api.Agent
	sharers []api.Agent
	record
	// refreshed is set once the host has been asked to look at its files again, so that the mirror has news to come.
	refreshed bool
}

// find returns the copy that an agent's files are in, as it is stored now. It is nil if there is none to keep.
func (k *Keeper) find(ctx context.Context, id string) (*workingCopy, error) {
	return store.Get(ctx, k.opts.Store, func(tx *store.Tx) (*workingCopy, error) {
		owner, err := tx.Agent(id)
		for err == nil && owner.Shares() && owner.Parent != nil {
			owner, err = tx.Agent(*owner.Parent)
		}
		if err != nil || !follows(owner) {
			return nil, err
		}
		if of, err := tx.Workspace(owner.Workspace); err != nil || of.Host != "" {
			return nil, err
		}
		c := &workingCopy{Keeper: k, owner: owner}
		return c, errors.Join(c.findSharers(tx), c.load(ctx, tx))
	})
}

// with runs do on an agent's copy, if it has one to keep, while nothing else here can touch that.
func (k *Keeper) with(ctx context.Context, id string, do func(*workingCopy) error) error {
	c, unlock, err := k.take(ctx, id)
	if c == nil {
		return err
	}
	defer unlock()
	return do(c)
}

func (k *Keeper) take(ctx context.Context, id string) (c *workingCopy, unlock func(), err error) {
	if c, err = k.find(ctx, id); c == nil || err != nil {
		return nil, nil, err
	}
	if _, err := workspace.Trusted(ctx, k.opts.Store, c.owner.Workspace); err != nil {
		return nil, nil, err
	}
	if unlock, err = k.lock(ctx, c.owner.ID); err != nil {
		return nil, nil, err
	}
	if c, err = k.find(ctx, id); c == nil || err != nil {
		unlock()
		return nil, nil, err
	}
	return c, unlock, nil
}

func (c *workingCopy) findSharers(tx *store.Tx) error {
	under, err := tx.Descendants(c.owner.ID)
	for _, a := range under {
		if a.Shares() && agent.SameSite(a, c.owner) && slices.ContainsFunc(c.workers(), func(above api.Agent) bool { return above.ID == *a.Parent }) {
			c.sharers = append(c.sharers, a)
		}
	}
	return err
}

func (c *workingCopy) load(ctx context.Context, tx *store.Tx) error {
	doc, err := tx.CopyDoc(ctx, c.owner.ID)
	if errors.Is(err, sql.ErrNoRows) {
		doc, err = "{}", nil
	}
	if err == nil {
		err = json.Unmarshal([]byte(doc), &c.record)
	}
	if c.Epoch != c.owner.Epoch {
		c.record = record{Epoch: c.owner.Epoch}
	}
	return err
}

func (c *workingCopy) put(tx *store.Tx) error {
	doc, err := json.Marshal(c.record)
	if err != nil {
		return err
	}
	return tx.UpsertCopy(context.Background(), db.UpsertCopyParams{AgentID: c.owner.ID, Doc: string(doc)})
}

func (c *workingCopy) save(ctx context.Context) error {
	return c.opts.Store.Write(context.WithoutCancel(ctx), c.put)
}

func (c *workingCopy) site() host.Site { return host.SiteOf(c.owner) }

func (c *workingCopy) workers() []api.Agent { return append([]api.Agent{c.owner}, c.sharers...) }

// working reports whether a turn was running in the originals when they were last heard of.
func (c *workingCopy) working() bool {
	return slices.ContainsFunc(c.workers(), func(a api.Agent) bool { return agent.Unmasked(a).InTurn() })
}

// news changes whenever there may be something to pull: files, a commit, a base or a checkpoint.
func (c *workingCopy) news() (news string) {
	for _, a := range c.workers() {
		news += newsOf(a)
	}
	return news
}

func newsOf(a api.Agent) string {
	news := fmt.Sprintln(a.Turns, agent.Unmasked(a).InTurn(), a.Moving != nil)
	for _, c := range a.Checkouts {
		news += fmt.Sprintln(c.Changes.Tree, c.Changes.Head, c.Branch, c.Base)
	}
	return news
}

func (c *workingCopy) reported() (versions []version) {
	for _, checkout := range c.owner.Checkouts {
		versions = append(versions, version{Tree: checkout.Changes.Tree, Head: checkout.Changes.Head})
	}
	return versions
}

// stale reports whether the copy is worth a word with its host. It runs no git.
func (c *workingCopy) stale() bool {
	return c.News != c.news() || c.Owed != nil || c.Aside != nil || !c.exists() || c.problem(c.owner.ID) != nil
}

// exists is false until the copy is made, and once the user has deleted it.
func (c *workingCopy) exists() bool {
	return hasCopy(c.owner) && !slices.ContainsFunc(c.owner.Checkouts, func(checkout api.Checkout) bool {
		_, err := os.Lstat(checkout.Copy)
		return !checkout.NotIsolated && err != nil
	})
}

// behind reports whether the host is known to have work that the copy lacks.
func (c *workingCopy) behind(ctx context.Context) bool {
	reported := c.reported()
	if slices.Equal(reported, c.Reported) {
		return false
	}
	_, agreed, err := c.opts.Carrier.Edited(ctx, c.owner) // the pull may have come before the report
	for i, one := range agreed {
		if reported[i].Tree != "" && reported[i] != (version{Tree: one.Tree, Head: one.Head.Commit}) {
			return true
		}
	}
	return err != nil
}

// topsOf names an agent's worktrees on this machine as operations do.
func topsOf(a api.Agent) (tops []string) {
	for _, c := range a.Checkouts {
		if c.Kind != api.CheckoutWorktree || a.Host != api.HostLocal && c.Copy == "" {
			continue
		}
		if top, err := worktree.Top(c.Here()); err == nil { // no operation can name one whose repository is gone
			tops = append(tops, top)
		}
	}
	return tops
}
