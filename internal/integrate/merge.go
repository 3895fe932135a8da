package integrate

import (
	"cmp"
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// merge is the three-way merge of one worktree into its main checkout.
type merge struct {
	worktree.Opened
	agent     api.Agent
	agentHead string
	roots     review.Grouping
	// oneOfSeveral makes messages name the repository.
	oneOfSeveral bool
	parties      parties

	base   oplog.Base
	ours   string // the user's files
	theirs string // the agent's, less what cannot arrive or was not chosen
	result git.Merge

	// The changes of each side since the base, by path.
	userChanges, agentChanges map[string]git.Change
	remaining                 map[string]bool // changed paths that stay in the worktree
	warnings                  []string

	// What the request names in this checkout, and how its conflicts were settled.
	chosen  []string
	sides   []api.SideChoice
	settled map[api.Side][]string
}

// newMerge works out what each side changed. run merges them.
func newMerge(ctx context.Context, log *oplog.Log, a api.Agent, c worktree.Opened, user, agent snapshot.Snapshot) (m *merge, err error) {
	m = &merge{
		Opened: c, agent: a, agentHead: agent.Head, roots: review.GroupingOf(a, c), ours: user.Tree, theirs: agent.Tree, parties: userAndAgent,
		remaining: map[string]bool{}, settled: map[api.Side][]string{},
	}
	if err := m.findBase(ctx, log, user.Head, agent.Head); err != nil {
		return nil, err
	}
	if err := m.requireResolved(ctx); err != nil {
		return nil, err
	}
	if err := m.holdBack(ctx, agent); err != nil {
		return nil, err
	}
	m.userChanges, err = m.Main.ChangesByPath(ctx, m.base.Tree, m.ours)
	return m, err
}

func (m *merge) run(ctx context.Context) (err error) {
	if err := m.addIgnored(ctx); err != nil {
		return err
	}
	m.result, err = m.Main.MergeTrees(ctx, m.base.Tree, m.ours, m.theirs)
	return err
}

// name lists paths for a message.
func (m *merge) name(paths []string) string {
	if m.oneOfSeveral {
		return git.NamePaths(paths) + " of " + m.Main.Top
	}
	return git.NamePaths(paths)
}

// findBase loads the apply base, and moves it along with the commits that the agent has taken from the user
// by merging or rebasing. Those are not the agent's work, and the user may have changed or reverted them since.
func (m *merge) findBase(ctx context.Context, log *oplog.Log, userHead, agentHead string) error {
	base, found, err := log.Base(ctx, m.agent.ID, m.Root, m.Main)
	if err != nil {
		return err
	}
	if !found {
		base = oplog.Base{Fork: m.start()}
		if base.Tree, err = m.Main.Tree(ctx, m.Base); err != nil {
			return err
		}
	}
	m.base = base
	fork, err := m.findFork(ctx, userHead, agentHead)
	if err != nil {
		return err
	}
	from, err := m.leavingPoint(ctx, base.Fork, fork, agentHead)
	if err != nil {
		return err
	}
	m.base.Fork = fork
	m.base.Tree, err = m.follow(ctx, base.Tree, from, fork)
	return err
}

// leavingPoint returns the commit that the base moves from on its way to fork. The agent may have a start that the user
// lacks, as after an update from a remote, beside commits of the user's. Those of its start must then stay in the base.
func (m *merge) leavingPoint(ctx context.Context, was, fork, agentHead string) (string, error) {
	if was == fork || was != m.start() {
		return was, nil
	}
	shared, err := m.Main.MergeBase(ctx, was, fork)
	if err != nil || shared == "" || shared == was {
		return was, err
	}
	if kept, err := m.Main.Contains(ctx, agentHead, was); err != nil || !kept {
		return was, err
	}
	return shared, nil
}

// follow makes in tree the changes that lead from one commit to another.
func (m *merge) follow(ctx context.Context, tree, fromCommit, toCommit string) (string, error) {
	if fromCommit == toCommit {
		return tree, nil
	}
	from, err := m.Main.Tree(ctx, fromCommit)
	if err != nil {
		return "", err
	}
	to, err := m.Main.Tree(ctx, toCommit)
	if err != nil {
		return "", err
	}
	return m.Main.MergePreferringTheirs(ctx, from, tree, to)
}

// start is the commit that the agent's branch began at. Base may be a snapshot on top of it.
func (m *merge) start() string { return cmp.Or(m.Start, m.Base) }

// findFork returns the newest commit that the agent shares with the user, and never one from before it started.
func (m *merge) findFork(ctx context.Context, userHead, agentHead string) (string, error) {
	if agentHead == "" || agentHead == m.start() {
		return m.start(), nil
	}
	users := []string{userHead}
	if m.BaseBranch != "" {
		tip, err := m.Main.Branch(ctx, m.BaseBranch)
		if err != nil {
			return "", err
		}
		users = append(users, tip)
	}
	if users = slices.DeleteFunc(users, func(commit string) bool { return commit == "" }); len(users) == 0 {
		return m.start(), nil
	}
	shared, err := m.Main.MergeBase(ctx, agentHead, users...)
	if err != nil || shared == "" || shared == m.start() {
		return m.start(), err
	}
	if older, err := m.Main.MergeBase(ctx, shared, m.start()); err != nil || older == shared {
		return m.start(), err
	}
	return shared, nil
}
