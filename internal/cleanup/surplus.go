package cleanup

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/worktree"
)

// grace is how long cleanup leaves a worktree alone after a restore.
const grace = time.Hour

// rank orders agents by how little the user would miss their worktrees.
type rank int

const (
	rankMerged rank = iota
	rankApplied
	rankSettled
	rankReviewed
	rankUnreviewed
)

type candidate struct {
	api.Agent
	rank rank
}

func spared(agent api.Agent) bool {
	return isAway(agent) || agent.Pinned || agent.InTurn() || agent.Pause != nil || len(agent.Queue) > 0 || agent.Promotion != nil || agent.Discarded != nil || busyInParallel(agent) ||
		agent.Autopilot.On()
}

// countWorktrees counts those of an agent's worktrees that are on disk. It runs no git.
func countWorktrees(agent api.Agent) int {
	if agent.Discarded != nil || agent.Host != api.HostLocal {
		return 0
	}
	tops := map[string]bool{}
	for _, checkout := range worktreeCheckouts(agent) {
		top, err := worktree.Top(checkout)
		if err != nil {
			top = checkout.Path
		}
		if exists(top) {
			tops[top] = true
		}
	}
	return len(tops)
}

// removeSurplus discards agents until the limit is met. It leaves unreviewed work that is younger than fresh.
func (s *sweep) removeSurplus(ctx context.Context, fresh time.Duration) error {
	agents, err := s.allAgents(ctx)
	count := 0
	for _, agent := range agents {
		if !s.isGuest(agent, agents) {
			count += countWorktrees(agent)
		}
	}
	if err != nil || count <= s.limits.WorktreeMaxCount {
		return err
	}
	for _, c := range s.candidates(ctx, agents) {
		if count <= s.limits.WorktreeMaxCount {
			break
		}
		if c.rank == rankUnreviewed && time.Since(c.StatusAt) < fresh {
			continue
		}
		held := countWorktrees(c.Agent)
		err := s.with(ctx, c.ID, func(api.Agent) error {
			op, err := s.discard(ctx, c.Agent, origin{automatic: true})
			if err == nil {
				for _, warning := range op.Warnings {
					s.warn("%q: %s", c.Title, warning)
				}
			}
			return err
		})
		if err != nil {
			s.keep(c.Agent, err)
			continue
		}
		count -= held
		s.result.Discarded = append(s.result.Discarded, c.ID)
	}
	if count > s.limits.WorktreeMaxCount {
		s.warn("%d worktrees are left, over worktreeMaxCount (%d). Those of pinned, working, queued and promoted agents are never removed, nor are those that parallel work still needs.",
			count, s.limits.WorktreeMaxCount)
	}
	return nil
}

func (s *sweep) keep(agent api.Agent, why error) {
	s.warn("Kept the worktree of %q. %v", agent.Title, why)
}

// candidates lists the agents that may lose their worktrees, in the order in which they do.
func (s *sweep) candidates(ctx context.Context, agents []api.Agent) (found []candidate) {
	mainFiles := map[string]string{}
	for _, agent := range agents {
		if spared(agent) || countWorktrees(agent) == 0 || s.isGuest(agent, agents) || whyNeeded(agent, agents) != "" {
			continue
		}
		if rank, err := s.rank(ctx, agent, agents, mainFiles); err != nil {
			s.keep(agent, err)
		} else {
			found = append(found, candidate{agent, rank})
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.rank, b.rank), a.StatusAt.Compare(b.StatusAt)) })
	return found
}

// rank looks at the files, not at what the agent last reported. mainFiles remembers the tree of each main checkout.
func (s *sweep) rank(ctx context.Context, agent api.Agent, agents []api.Agent, mainFiles map[string]string) (worst rank, err error) {
	site, err := s.locate(ctx, agent, agents)
	if err != nil {
		return 0, err
	}
	if !site.whole() {
		return 0, errNotWhole
	}
	for _, t := range site.trees {
		now, err := snapshot.Take(ctx, t.at(t.top, t.entry))
		if err != nil {
			return 0, err
		}
		into, err := destinations(ctx, t.main, t.Checkout)
		if err != nil {
			return 0, err
		}
		if merged(ctx, t.main, now.Head, now.Tree, into) {
			continue
		}
		if mainFiles[t.main.Top] == "" {
			main, _ := snapshot.Take(ctx, t.main) // without it, the work only does not count as applied
			mainFiles[t.main.Top] = cmp.Or(main.Tree, t.main.EmptyTree())
		}
		if !holds(ctx, t.main, mainFiles[t.main.Top], t.Base, now.Tree) {
			return rankByAttention(agent), nil
		}
		worst = rankApplied
	}
	return worst, nil
}

func rankByAttention(agent api.Agent) rank {
	switch {
	case agent.Settled || agent.Archived:
		return rankSettled
	case agent.Unread:
		return rankUnreviewed
	}
	return rankReviewed
}

var errNotWhole = api.Errorf(api.CodeRefused, "It needs repair, or is not the one that Spinney made. Repair it, or discard it yourself.")

// requireIdle refuses, for cleanup, a worktree that anyone shows signs of wanting.
func (c *Cleaner) requireIdle(ctx context.Context, s *site) error {
	wanted := func(sign string) error { return api.Errorf(api.CodeRefused, "%s", sign) }
	if !s.whole() {
		return errNotWhole
	}
	for _, t := range s.trees {
		text, _ := os.ReadFile(filepath.Join(t.entry, restoredFile)) // most were never restored
		if at, err := time.Parse(time.RFC3339, strings.TrimSpace(string(text))); err == nil && time.Since(at) < grace {
			return wanted("It was restored within the last hour.")
		}
		if exists(filepath.Join(t.entry, lockFile)) {
			return wanted(`It is locked with "git worktree lock".`)
		}
		if t.at(t.top, t.entry).RequireSettled() != nil {
			return wanted("A rebase or merge is in progress there.")
		}
	}
	agents, err := c.allAgents(ctx)
	if err != nil {
		return err
	}
	if owner, ok := c.ownerOf(s.folder, agents); ok && whyNeeded(owner, agents) != "" {
		return wanted(whyNeeded(owner, agents))
	}
	workspaces, err := store.Get(ctx, c.Store, (*store.Tx).Workspaces)
	for _, workspace := range workspaces {
		if slices.ContainsFunc(workspace.Roots, func(root string) bool { return lexical.Within(s.folder, root) }) {
			return wanted("It is open as a workspace.")
		}
	}
	if usersProgramIn(s.folder) {
		return wanted("One of your programs, such as a shell, is running in it.")
	}
	return err
}
