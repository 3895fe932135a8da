package review

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/worktree"
)

const asideName = ".spinney-conflicts"

// MarkerLabels follow the conflict markers that are handed to an agent. They name it, so that they cannot be mistaken for any that belong in a file.
func MarkerLabels(agentID string) (users, agents string) {
	return "the user, for agent " + agentID, "you, agent " + agentID
}

// AsideFolder holds the other side of the conflicts that markers cannot show. It is inside the agent's own folder, where its harness lets it write.
func AsideFolder(c worktree.Opened) string {
	if sub, inside := lexical.Below(c.Repo.Top, c.Path); inside {
		return path.Join(sub, asideName)
	}
	return asideName
}

// Marked returns the files that gained an agent's conflict markers between two trees.
func Marked(ctx context.Context, repo *git.Repo, agentID, from, to string) ([]string, error) {
	users, agents := MarkerLabels(agentID)
	options := []string{"-z", "--name-only", "--no-renames", "--pickaxe-regex", fmt.Sprintf("-S^(<+ %s|>+ %s)", users, agents)}
	changed, err := repo.DiffTree(from, to, options).Records(ctx)
	if err != nil || len(changed) == 0 {
		return nil, err
	}
	// Git also lists those that lost them.
	holding, err := repo.DiffTree(repo.EmptyTree(), to, options, changed...).Records(ctx)
	return slices.DeleteFunc(changed, func(path string) bool { return !slices.Contains(holding, path) }), err
}
