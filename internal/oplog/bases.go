package oplog

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Base is what an agent's next apply in one root is measured from.
type Base struct {
	Tree string `json:"tree"` // Fork's files, and all that was applied since
	Fork string `json:"fork"` // the newest commit that the agent had from the user
	// Contested lists the conflicts handed to the agent since the last apply.
	Contested []Contested `json:"contested,omitempty"`
}

// Contested is a version of a conflicting path that lacks the user's side.
type Contested struct {
	Path Name   `json:"path"`
	Blob string `json:"blob"` // empty for no file
}

type baseMove struct {
	Place  int    `json:"place"` // a checkout of the repository that holds the trees
	Root   string `json:"root"`
	Before Base   `json:"before"`
	After  Base   `json:"after"`
}

// Base returns the agent's stored apply base for a root. There is none before
// the first apply, or after the user deleted Spinney's refs and their objects.
func (c *Checkout) Base(ctx context.Context, root string) (base Base, found bool, err error) {
	return c.draft.log.Base(ctx, c.draft.rec.Agent, root, c.Repo)
}

// Base is Checkout.Base outside an operation.
func (l *Log) Base(ctx context.Context, agentID, root string, repo *git.Repo) (base Base, found bool, err error) {
	doc, err := store.Get(ctx, l.store, func(tx *store.Tx) (string, error) {
		return tx.ApplyBaseDoc(ctx, db.ApplyBaseDocParams{AgentID: agentID, Root: root})
	})
	if errors.Is(err, sql.ErrNoRows) {
		return Base{}, false, nil
	} else if err != nil {
		return Base{}, false, err
	}
	if err := json.Unmarshal([]byte(doc), &base); err != nil {
		return Base{}, false, err
	}
	found, err = base.existsIn(ctx, repo)
	return base, found, err
}

func (b Base) existsIn(ctx context.Context, repo *git.Repo) (bool, error) {
	for _, id := range []string{b.Tree, b.Fork} {
		if found, err := repo.Has(ctx, id); err != nil || !found {
			return false, err
		}
	}
	return true, nil
}

// MoveBase plans a new apply base. It is stored with the operation's result, and an undo reverses the move.
func (c *Checkout) MoveBase(root string, before, after Base) {
	c.draft.rec.Bases = append(c.draft.rec.Bases, baseMove{Place: c.place, Root: root, Before: before, After: after})
}

// keepBases protects both ends of each move from git's garbage collector.
func (d *Draft) keepBases(ctx context.Context) error {
	for i, move := range d.rec.Bases {
		repo := d.Checkouts[move.Place].Repo
		before, err := repo.CommitTree(ctx, move.Before.Tree, "Spinney apply base: before", move.Before.Fork)
		if err != nil {
			return err
		}
		after, err := repo.CommitTree(ctx, move.After.Tree, "Spinney apply base: after", before, move.After.Fork)
		if err != nil {
			return err
		}
		if err := repo.SetRef(ctx, d.ref("base", i), after); err != nil {
			return err
		}
	}
	return nil
}

// undoBase takes one move out of the base, and keeps the moves made since.
func (c *Checkout) undoBase(ctx context.Context, move baseMove) error {
	now, found, err := c.Base(ctx, move.Root)
	if err != nil || !found {
		return err
	}
	if found, err := move.Before.existsIn(ctx, c.Repo); err != nil || !found {
		return err
	}
	// Where that cannot be told apart, the older version wins: work is then offered again, not dropped.
	tree, err := c.Repo.MergePreferringTheirs(ctx, move.After.Tree, now.Tree, move.Before.Tree)
	if err != nil {
		return err
	}
	since := slices.DeleteFunc(slices.Clone(now.Contested), func(c Contested) bool {
		return slices.Contains(move.After.Contested, c) || slices.Contains(move.Before.Contested, c)
	})
	fork := now.Fork
	if fork == move.After.Fork { // an update moves it
		fork = move.Before.Fork
	}
	c.MoveBase(move.Root, now, Base{Tree: tree, Fork: fork, Contested: slices.Concat(move.Before.Contested, since)})
	return nil
}

func putBases(ctx context.Context, tx *store.Tx, rec *record) error {
	for _, move := range rec.Bases {
		doc, err := json.Marshal(move.After)
		if err != nil {
			return err
		}
		if err := tx.UpsertApplyBase(ctx, db.UpsertApplyBaseParams{AgentID: rec.Agent, Root: move.Root, Doc: string(doc)}); err != nil {
			return err
		}
	}
	return nil
}
