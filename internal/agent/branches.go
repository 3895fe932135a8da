package agent

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/worktree"
)

const branchesPatience = 30 * time.Second

// watchedBranch is the branch of another agent's worktree, as it was when a turn began.
type watchedBranch struct {
	agent, name, commit string
	repo                *git.Repo
	// top is that worktree, and entry its folder in the repository.
	top, entry string
	// logged is how long the log of its HEAD was.
	logged int64
}

// watchBranches notes where the other agents' branches are, and returns what flags those that moved during the turn.
// It runs git once for each repository at either end, however many agents there are.
func (d *drive) watchBranches(ctx context.Context) (compare func(context.Context)) {
	began := time.Now()
	watched, err := d.othersBranches(ctx)
	if err != nil {
		slog.Warn("cannot watch other agents' branches", "agent", d.agent.ID, "error", err)
	}
	return func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, branchesPatience)
		defer cancel()
		tips := branchTips{}
		for _, b := range watched {
			now, err := tips.of(ctx, b.repo, b.name)
			if err != nil {
				slog.Warn("cannot compare other agents' branches", "agent", d.agent.ID, "error", err)
				return
			}
			if now != b.commit {
				d.flagBranch(ctx, b, now, began)
			}
		}
	}
}

func (d *drive) othersBranches(ctx context.Context) (watched []watchedBranch, err error) {
	agents, err := store.Get(ctx, d.r.m.opts.Store, (*store.Tx).AgentsWithCheckouts)
	if err != nil || len(agents) < 2 {
		return nil, err
	}
	own, err := worktree.OpenAll(ctx, d.agent.Checkouts)
	if err != nil {
		return nil, err
	}
	for _, other := range agents {
		if !isLocal(other) { // the branch of a copy follows its host's
			continue
		}
		for _, c := range other.Checkouts {
			// The branch of a main checkout is the user's to move.
			top, err := git.FindTop(c.Path)
			if other.ID == d.agent.ID || other.Shares() || c.Kind != api.CheckoutWorktree || c.Branch == "" || err != nil {
				continue
			}
			entry, linked := worktree.Entry(top)
			at := slices.IndexFunc(own, func(o worktree.Opened) bool { return git.SameFile(o.Repo.CommonDir, filepath.Dir(filepath.Dir(entry))) })
			if !linked || at < 0 || own[at].Repo.Top == top || slices.ContainsFunc(watched, func(b watchedBranch) bool { return b.top == top }) {
				continue
			}
			b := watchedBranch{agent: other.ID, name: c.Branch, repo: own[at].Repo, top: top, entry: entry}
			if log, err := os.Stat(b.headLog()); err == nil {
				b.logged = log.Size()
			}
			watched = append(watched, b)
		}
	}
	tips := branchTips{}
	for i, b := range watched {
		if watched[i].commit, err = tips.of(ctx, b.repo, b.name); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(watched, func(b watchedBranch) bool { return b.commit == "" }), nil
}

// branchTips holds the commit of every branch, for each repository that has been asked about.
type branchTips map[*git.Repo]map[string]string

func (t branchTips) of(ctx context.Context, repo *git.Repo, branch string) (string, error) {
	if t[repo] == nil {
		listing, err := repo.Command("for-each-ref", "--format=%(refname) %(objectname)", git.BranchPrefix).Line(ctx)
		if err != nil {
			return "", err
		}
		t[repo] = map[string]string{}
		for line := range strings.SplitSeq(listing, "\n") {
			ref, commit, _ := strings.Cut(line, " ")
			t[repo][ref] = commit
		}
	}
	return t[repo][git.BranchPrefix+branch], nil
}

func (d *drive) flagBranch(ctx context.Context, b watchedBranch, now string, began time.Time) {
	m := d.r.m
	state, err := m.Get(ctx, b.agent)
	if err != nil || m.admission.heldSince(b.top, began) { // by an operation, or the user's commit
		return
	}
	owner := state.Agent
	under, _ := m.Descendants(ctx, owner.ID)
	worked := func(a api.Agent) bool {
		return (a.ID == owner.ID || a.Shares()) && (a.InTurn() || a.StatusAt.After(began))
	}
	if slices.ContainsFunc(append(under, owner), worked) && b.ownerMayHaveMovedTo(now) {
		return
	}
	change := fmt.Sprintf("moved from %s to %s", b.commit, now)
	if now == "" {
		change = "was deleted at " + b.commit
	}
	notice := fmt.Sprintf("The branch %s of the agent %q (%s) %s during this turn, and neither that agent nor Spinney did it. "+
		"If you did not either, this puts it back: %s", b.name, owner.Title, owner.ID, change, "git update-ref "+git.BranchPrefix+b.name+" "+b.commit)
	d.r.post(func() { d.r.transcript.notice(api.LevelWarning, notice) })
}

func (b watchedBranch) headLog() string { return filepath.Join(b.entry, "logs", "HEAD") }

// ownerMayHaveMovedTo goes by the log of the worktree's HEAD, which has a line for each move of its branch that was made from there.
func (b watchedBranch) ownerMayHaveMovedTo(commit string) bool {
	head, _ := os.ReadFile(filepath.Join(b.entry, "HEAD"))
	log, err := os.ReadFile(b.headLog())
	if err != nil || int64(len(log)) < b.logged || strings.TrimSpace(string(head)) != "ref: "+git.BranchPrefix+b.name {
		return true // it has left or renamed the branch, or there is no record
	}
	return commit != "" && bytes.Contains(log[b.logged:], []byte(" "+commit+" "))
}

// heldSince reports whether anything has held a checkout at or after a time.
func (a *admission) heldSince(top string, since time.Time) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.held[top] > 0 || a.releasedAt[top].After(since)
}
