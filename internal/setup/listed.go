package setup

import (
	"context"

	"github.com/spinney-app/spinney/internal/git"
)

// Listed returns, sorted, the ignored files of a checkout that .worktreeinclude matches. That
// file is taken from first, if it has one. A repository among them ends in a slash.
func Listed(ctx context.Context, checkout, first *git.Repo) ([]string, error) {
	return included(ctx, checkout, first)
}
