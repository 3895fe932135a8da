package setup

import (
	"context"

	"github.com/spinney-app/spinney/internal/git"
)

// Listed returns, sorted, the ignored files of a checkout that .worktreeinclude matches. That
// file is taken from the first of some folders that has one. A repository among them ends in a slash.
func Listed(ctx context.Context, checkout *git.Repo, listIn ...string) ([]string, error) {
	return included(ctx, checkout, listIn...)
}
