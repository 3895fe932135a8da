package promotion

import (
	"context"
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
		if l.main, l.own, l.ownNow, err = p.sides(ctx, m, pair); err != nil {
			return err
		}
		if l.main.parked, err = p.Log.ParkedBy(ctx, m.Promotion.Operation, pair.Main.Top); err != nil {
			return err
		}
		if l.handed, err = p.Log.SavedBy(ctx, m.Promotion.Operation, pair.Repo.Top); err != nil {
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
	if commit := l.ownNow.Head.Commit; l.ownNow.Head.Branch == "" && !slices.Contains([]string{l.handed.Head.Commit, l.handed.Commit}, commit) {
		l.d.Warn("%s was moved to commit %.10s while its agent was promoted. Its files are kept, as uncommitted changes.", l.pair.Repo.Top, commit)
	}
	if head = l.main.now.Head; head.Branch == l.handed.Head.Branch && head.Commit != "" {
		err = l.carryAll(ctx, edited)
	} else {
		head, err = l.carryFromAnotherBranch(ctx, edited)
	}
	if err != nil {
		return head, err
	}
	return head, l.own.SetHead(ctx, head)
}

// editedTree is the main checkout's files, allowing for the two branches ignoring different ones. The user's ignored
// files stay theirs, even though git sees them now, and a file of the agent's that git now ignores is not deleted.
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
	for path, entry := range handed {
		if !now[path].Exists() && l.main.now.LeftOut(path) && isFile(repo, path) {
			corrections[path] = entry
		}
	}
	l.main.Leave(users)
	return repo.EditTree(ctx, l.main.now.Tree, corrections)
}

// carryAll gives the worktree the main checkout's files and index. It keeps any edits made in the worktree itself.
func (l *leaver) carryAll(ctx context.Context, edited string) error {
	merge, err := l.pair.Main.MergeTrees(ctx, l.handed.Tree, l.ownNow.Tree, edited)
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
		if now.Same(path, source(path)) {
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
