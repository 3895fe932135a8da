package carry

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// Strays are the branches that an agent has made beside its own. An SSH host's repository keeps them, but a pod's goes with the pod.

const maxStrayName = 100

var unsafeInRef = lexical.Lazy(`[^0-9a-zA-Z_-]+`)

// leavesPod reports whether the agent is moving out of the pod that was made for it.
func (r Request) leavesPod() bool {
	return r.Moving && r.Agent.Remote != nil && host.SiteOf(r.Agent).IsFor(r.Agent.ID)
}

// findStrays leaves out the branches of Spinney's own worktrees, which go with their agents.
func (c *Carrier) findStrays(ctx context.Context, s *source) error {
	listed, err := s.repo.Command("for-each-ref", "--format=%(objectname) %(refname:lstrip=2) %(worktreepath)", "--no-merged="+s.State.Head.Commit, git.BranchPrefix).Line(ctx)
	s.Strays = map[name]string{}
	for line := range strings.SplitSeq(listed, "\n") {
		commit, rest, _ := strings.Cut(line, " ")
		if branch, top, _ := strings.Cut(rest, " "); branch != "" && (top == "" || !lexical.Within(c.opts.WorktreeDir, top)) {
			s.Strays[name(branch)] = commit
		}
	}
	return err
}

// keepStrays saves, at home, those with commits that none of the user's branches has. A site never makes a branch here.
func (t *target) keepStrays(ctx context.Context, a *arrival) error {
	refs := map[string]string{}
	for branch, commit := range a.Strays {
		unknown, err := a.store.Command("rev-list", "--max-count=1", commit, "--not", "--branches", "--remotes", "--tags").Line(ctx)
		if err != nil {
			return err
		}
		if unknown != "" {
			safe := unsafeInRef().ReplaceAllString(string(branch), "-")
			refs[strayPrefix(t.agents[0])+safe[:min(len(safe), maxStrayName)]+"-"+commit[:8]] = commit
		}
	}
	if len(refs) > 0 {
		t.warn("%s", describeStrays(slices.Sorted(maps.Keys(refs))))
	}
	return a.store.SetRefs(ctx, refs)
}

func strayPrefix(agentID string) string {
	return snapshot.RefPrefix + "set-aside/" + agentID + "/branches/"
}

func describeStrays(refs []string) string {
	return "The other branches that it made in its pod are saved as " + git.NamePaths(refs) + `. "git branch NAME REF" makes one a branch again.`
}

// SavedBranches says where the branches are that an agent made in a pod, if any have been saved.
func (c *Carrier) SavedBranches(ctx context.Context, agent api.Agent) (notices []string) {
	for _, i := range firsts(agent.Checkouts) {
		main, err := git.Open(ctx, agent.Checkouts[i].Root)
		if err != nil {
			continue
		}
		if refs, _ := main.Refs(ctx, strayPrefix(agent.ID)); len(refs) > 0 {
			notices = append(notices, describeStrays(slices.Sorted(maps.Keys(refs))))
		}
	}
	return notices
}
