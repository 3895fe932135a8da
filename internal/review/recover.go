package review

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/worktree"
)

// pendingCommits is a commit under way, in the order of the roots that it is made in.
type pendingCommits struct {
	Agent   string          `json:"agent"`
	Message string          `json:"message"`
	Roots   []pendingCommit `json:"roots"`
}

type pendingCommit struct {
	Checkout api.Checkout `json:"checkout"`
	Head     string       `json:"head"`            // before the commit
	Saved    string       `json:"saved,omitempty"` // a snapshot from before its hooks
	Made     string       `json:"made,omitempty"`
}

// Without this record, a crash could leave only some roots committed, or a branch moved and its index behind, with the commit's reverse staged.
const commitIntent store.Intent[pendingCommits] = "commit"

// RecoverCommits finishes each commit that a crash cut short after its last root, and takes back the others. Its git must have ended.
func RecoverCommits(ctx context.Context, st *store.Store, agents oplog.Gate) error {
	return commitIntent.Settle(ctx, st, func(ctx context.Context, pending pendingCommits) error {
		return errors.Join(settleCommits(ctx, pending), tellOfHooks(ctx, agents, pending))
	})
}

// tellOfHooks puts a notice in the agent's conversation, because nobody is left to get the commit's answer.
func tellOfHooks(ctx context.Context, agents oplog.Gate, pending pendingCommits) error {
	var found []string
	for _, root := range pending.Roots {
		if root.Saved == "" {
			continue
		}
		repo, err := worktree.OpenCheckout(ctx, root.Checkout)
		if err != nil {
			return err
		}
		if rewritten := effectOfHooks(ctx, repo, root.Saved).rewritten; rewritten != "" {
			found = append(found, rewritten)
		}
	}
	if len(found) == 0 {
		return nil
	}
	notice := oplog.AgentChange{Agent: pending.Agent, Notice: "Spinney stopped during a commit. " + strings.Join(found, " ")}
	return agents.Change(ctx, []oplog.AgentChange{notice}, func(*store.Tx) error { return nil })
}

func settleCommits(ctx context.Context, pending pendingCommits) (err error) {
	var found []cutShort
	for i, root := range pending.Roots {
		c, errOne := examine(ctx, root, pending.Message)
		if err = errors.Join(err, errOne); errOne == nil && c.Made != "" {
			found, pending.Roots[i].Made = append(found, c), c.Made
		}
		if root.Made == "" { // git was not started in those after it
			break
		}
	}
	complete := !slices.ContainsFunc(pending.Roots, func(root pendingCommit) bool { return root.Made == "" })
	for _, c := range found {
		switch {
		case c.head.Commit != c.Made: // the user has moved on
		case !complete:
			err = errors.Join(err, takeBack(ctx, c.repo, c.head, c.Head))
		case len(c.behind) > 0:
			err = errors.Join(err, c.repo.SetEntries(c.behind).Run(ctx))
		}
	}
	return err
}

// cutShort is what a crash left of the commit in one root.
type cutShort struct {
	pendingCommit
	repo *git.Repo
	head git.Head
	// behind has only the entries that still hold the version from before the commit, so whatever the user has staged since stays.
	behind map[string]git.Entry
}

func examine(ctx context.Context, root pendingCommit, message string) (c cutShort, err error) {
	c.pendingCommit = root
	if c.repo, err = worktree.OpenCheckout(ctx, root.Checkout); err != nil {
		return c, err
	}
	if c.head, err = c.repo.Head(ctx); err != nil || c.head.Commit == root.Head || c.head.Commit == "" {
		return c, err
	}
	if parent, err := c.repo.Resolve(ctx, c.head.Commit+"^"); err != nil || parent != root.Head {
		return c, err
	}
	if c.behind, err = entriesBehind(ctx, c.repo, root.Head, c.head.Commit); err != nil || c.Made != "" {
		return c, err
	}
	// A commit that the user made since the crash has its index in step, and a message of its own.
	written, err := c.repo.Command("cat-file", "commit", c.head.Commit).Line(ctx)
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	if _, body, _ := strings.Cut(written, "\n\n"); len(c.behind) > 0 || strings.HasPrefix(strings.TrimSpace(body)+"\n", strings.TrimSpace(subject)+"\n") {
		c.Made = c.head.Commit
	}
	return c, err
}

func entriesBehind(ctx context.Context, repo *git.Repo, parent, commit string) (map[string]git.Entry, error) {
	before, err := repo.Tree(ctx, parent)
	if err != nil {
		return nil, err
	}
	committed, err := repo.Changes(ctx, before, commit)
	if err != nil {
		return nil, err
	}
	staged, err := stagedEntries(ctx, repo)
	behind := map[string]git.Entry{}
	for _, change := range committed {
		if staged[change.Path] == change.From {
			behind[change.Path] = change.To
		}
	}
	return behind, err
}
