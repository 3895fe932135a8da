package handoff

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/worktree"
)

// leaveAgain redoes a move, by taking the worktrees out of the trash. If they no longer fit, it is a new move.
func (m Mover) leaveAgain(ctx context.Context, a api.Agent, undoes string, back record) (*api.Operation, error) {
	opened, err := worktree.OpenAll(ctx, a.Checkouts)
	if err != nil {
		return nil, err
	}
	if fits, err := stillFits(ctx, a, opened, back); err != nil {
		return nil, err
	} else if !fits {
		return m.leave(ctx, a, api.Move{}, undoes)
	}
	op, err := m.run(ctx, a, opened, oplog.Spec{Undoes: undoes}, func(d *oplog.Draft, a api.Agent) error {
		if a.Turns != back.Turns {
			return api.Errorf(api.CodeBusy, "The agent has just been given another turn, so nothing was changed. Try again.")
		}
		rec := record{InMain: a.Checkouts, InWorktrees: slices.Clone(back.InWorktrees)}
		for i, r := range back.Repositories {
			staging, err := m.takeAway(ctx, d, d.Checkouts[i], undoes, r)
			if err != nil {
				return err
			}
			rec.Repositories = append(rec.Repositories, repository{Branch: r.Branch, Staging: staging})
		}
		// The folder goes first, since git prunes an entry that has none.
		for _, r := range back.Trashed {
			d.Rename(string(r.To), string(r.From))
		}
		d.Touched("Took %s out of the trash.", back.Trashed[0].From)
		for i, c := range rec.InWorktrees {
			if back.TornDown && !c.NotIsolated {
				rec.InWorktrees[i].Setup = api.SetupDueAll
			}
			for _, main := range d.Checkouts {
				main.KeepFolder(c.Root)
			}
		}
		place(d, a, rec.InWorktrees, fmt.Sprintf("This agent moved to its worktree at %s again, with its changes.", back.Trashed[0].From))
		return d.Remember(rec)
	})
	if err == nil {
		for _, r := range back.Trashed[1:] {
			_ = os.Remove(filepath.Dir(string(r.To))) // only if it is empty
		}
	}
	return op, err
}

// takeAway plans to take out of a main checkout what the move back brought.
func (m Mover) takeAway(ctx context.Context, d *oplog.Draft, main *oplog.Checkout, movedBack string, r repository) ([]stagedChange, error) {
	before, err := m.Operations.SavedBy(ctx, movedBack, main.Repo.Top)
	if err != nil {
		return nil, err
	}
	merged, err := main.Repo.Tree(ctx, r.Merged)
	if err != nil {
		return nil, err
	}
	if _, err := mergeInto(ctx, main, merged, before.Tree, before); err != nil {
		return nil, err
	}
	if r.Head == r.Branch {
		d.MoveRef(main.Repo, git.BranchPrefix+r.Branch.Branch, "", r.Branch.Commit)
	}
	return restage(ctx, d, main, reversed(r.Staging))
}

// stillFits reports whether the agent has had no turn since it came back, and its worktrees' places and branches are as it left them.
func stillFits(ctx context.Context, a api.Agent, opened []worktree.Opened, back record) (bool, error) {
	if a.Turns != back.Turns || slices.ContainsFunc(back.Trashed, func(r rename) bool { return exists(r.From) || !exists(r.To) }) {
		return false, nil
	}
	for i, r := range back.Repositories {
		if r.Head.Branch == "" {
			continue
		}
		want := r.Head.Commit // and checked out nowhere
		if r.Head == r.Branch {
			want = ""
		}
		facts, err := opened[i].Main.Command("for-each-ref", "--format=%(objectname) %(worktreepath)", git.BranchPrefix+r.Head.Branch).Line(ctx)
		if err != nil || strings.TrimSpace(facts) != want {
			return false, err
		}
	}
	return true, nil
}

func exists(path oplog.Name) bool {
	_, err := os.Lstat(string(path))
	return err == nil
}
