package worktree

import (
	"context"

	"github.com/spinney-app/spinney/internal/git"
)

// WithNestedOf returns a tree in which each submodule that is itself a root has the commit that it has in another.
func (o Opened) WithNestedOf(ctx context.Context, tree, other string) (string, error) {
	have, err := o.Repo.EntriesAt(ctx, tree, o.Nested...)
	if err != nil {
		return "", err
	}
	want, err := o.Repo.EntriesAt(ctx, other, o.Nested...)
	if err != nil {
		return "", err
	}
	entries := map[string]git.Entry{}
	for _, path := range o.Nested {
		if have[path].Mode == git.ModeSubmodule && have[path] != want[path] {
			entries[path] = want[path]
		}
	}
	return o.Repo.EditTree(ctx, tree, entries)
}
