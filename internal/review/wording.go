package review

import (
	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/worktree"
)

// AgentsName returns a file's path from the folder that the agent works in, which stays right if it is then promoted or moved.
func AgentsName(a api.Agent, absolute string) string {
	if below, inside := lexical.Below(a.Checkouts[0].Here().Path, absolute); inside {
		return below
	}
	return worktree.AgentsPath(a.Checkouts[0], absolute)
}
