package promotion

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/worktree"
)

// leave carries what was edited in each main checkout to the agent's worktree.
func (p *planner) leave(ctx context.Context, m *mover) error {
	for _, pair := range m.pairs {
		l := &leaver{planner: p, pair: pair, title: m.Title}
		var err error
		if l.handed, err = p.Log.SavedBy(ctx, m.Promotion.Operation, pair.Repo.Top); err != nil {
			return err
		}
		if err := recaptureIgnored(ctx, p.checkout(pair.Main), l.handed); err != nil {
			return err
		}
		if l.main, l.own, l.ownNow, err = p.sides(ctx, m, pair); err != nil {
			return err
		}
		if l.main.parked, err = p.Log.ParkedBy(ctx, m.Promotion.Operation, pair.Main.Top); err != nil {
			return err
		}
		head, err := l.carryHome(ctx)
		if err != nil {
			return err
		}
		for _, c := range m.rootsOf(pair) {
			c.Branch = head.Branch
		}
		p.d.Touched("Returned %q to %s, on %s.", m.Title, pair.Repo.Top, head)
	}
	p.done.Left = append(p.done.Left, m.ID)
	p.d.ChangeAgent(oplog.AgentChange{
		Agent: m.ID, Placement: &oplog.Placement{Checkouts: m.home},
		Notice:   "Demoted. The agent is back in its worktree, with the edits that were made in your main checkout.",
		Briefing: briefing("The user has taken their main checkout back.", m.Checkouts, m.home),
	}, oplog.AgentChange{})
	return nil
}

// leaver is one agent leaving one main checkout.
type leaver struct {
	*planner
	pair  worktree.Opened
	title string
	main  *seat
	own   *oplog.Checkout
	// The worktree now, and when it was promoted.
	ownNow, handed *oplog.Saved
}

func (l *leaver) carryHome(ctx context.Context) (head git.Head, err error) {
	edited, err := l.editedTree(ctx)
	if err != nil {
		return head, err
	}
	warnings, err := leftBehind(ctx, l.pair, l.pair.Main, l.main.Snapshot, func(path string) bool {
		_, wasThere := l.main.parked.Folders[oplog.Name(path)] // a submodule, whose changes are most likely the user's
		return wasThere || l.main.parked.LeftOut(path)
	})
	if err != nil {
		return head, err
	}
	l.warn(warnings)
	if err := l.warnOfNewlyIgnored(ctx); err != nil {
		return head, err
	}
	if err := l.keepDetachedCommits(ctx, l.pair.Repo, l.ownNow.Head); err != nil {
		return head, err
	}
	stale, err := l.staleTree(ctx)
	if err != nil {
		return head, err
	}
	stayed, err := l.stayedOnBranch(ctx)
	if head = l.main.now.Head; err == nil && stayed {
		err = l.carryAll(ctx, stale, edited)
	} else if err == nil {
		head, err = l.carryFromAnotherBranch(ctx, stale, edited)
	}
	if err != nil {
		return head, err
	}
	return head, l.own.SetHead(ctx, head)
}

// staleTree is the worktree's files, without what was deleted or reverted there. That is a user tidying a stale copy, not an edit.
func (l *leaver) staleTree(ctx context.Context) (string, error) {
	changes, err := l.pair.Main.Changes(ctx, l.handed.Tree, l.ownNow.Tree)
	if err != nil || len(changes) == 0 {
		return l.ownNow.Tree, err
	}
	committed, err := l.pair.Main.Entries(ctx, l.handed.Head.Commit)
	if err != nil {
		return "", err
	}
	tidied := map[string]git.Entry{}
	for _, change := range changes {
		if !change.To.Exists() || change.To == committed[change.Path] {
			tidied[change.Path] = change.From
		}
	}
	return l.pair.Main.EditTree(ctx, l.ownNow.Tree, tidied)
}

// editedTree is the main checkout's files. Those that the user's branch ignores stay theirs, even though git sees them now.
func (l *leaver) editedTree(ctx context.Context) (string, error) {
	repo := l.pair.Main
	now, err := l.main.now.Entries(ctx, repo)
	if err != nil {
		return "", err
	}
	handed, err := l.handed.Entries(ctx, repo)
	if err != nil {
		return "", err
	}
	staging, err := repo.Staging(ctx)
	if err != nil {
		return "", err
	}
	users, corrections := map[string]bool{}, map[string]git.Entry{}
	for path := range now {
		if !handed[path].Exists() && l.main.parked.LeftOut(path) {
			if users[path] = true; staging[path] == "" {
				corrections[path] = git.Entry{}
			}
		}
	}
	if len(corrections) > 0 {
		l.d.Warn("Your own branch ignores %s, so they stay in %s.", git.NamePaths(slices.Sorted(maps.Keys(corrections))), repo.Top)
	}
	l.main.Leave(users)
	return repo.EditTree(ctx, l.main.now.Tree, corrections)
}

// carryAll gives the worktree the main checkout's files and index. It keeps any edits made in the worktree itself.
func (l *leaver) carryAll(ctx context.Context, stale, edited string) error {
	merge, err := l.pair.Main.MergeTrees(ctx, l.handed.Tree, stale, edited)
	if err != nil {
		return err
	}
	if len(merge.Conflicts) > 0 {
		conflict := api.Errorf(api.CodeConflict,
			"Nothing was changed, because %s were edited both in %s and in the worktree %s while %q was promoted. Make the two versions the same, and try again.",
			git.NamePaths(merge.Conflicts), l.pair.Main.Top, l.pair.Repo.Top, l.title)
		conflict.Paths = merge.Conflicts
		return conflict
	}
	source, err := sources(ctx, l.pair.Main, l.main.parked, l.handed)
	if err != nil {
		return err
	}
	now := l.main.now
	err = l.own.Receive(ctx, merge.Tree, now.Absent, now, func(path string) *oplog.Saved {
		if from := source(path); now.Same(path, from) || from == l.main.parked && now.SameButCommitted(path, from) {
			return nil
		}
		return now
	})
	if err != nil {
		return err
	}
	l.done.Returned[l.pair.Repo.Top] = returned{Tree: merge.Tree, Commit: now.Head.Commit, Staging: now.Index.Digest}
	return l.own.ReceiveIndex(ctx, l.main.Checkout)
}

// isFile reports whether there is a file or a link.
func isFile(repo *git.Repo, path string) bool {
	info, err := os.Lstat(repo.Abs(path))
	return err == nil && !info.IsDir()
}
