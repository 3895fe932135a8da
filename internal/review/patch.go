package review

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/worktree"
)

// PatchOptions chooses a patch.
type PatchOptions struct {
	From, To string   // full object IDs, as in an api.Range
	Paths    []string // all files if empty; give both names of a rename
	Binary   bool     // include binary files' content, so that "git apply" accepts the patch
}

// Patch writes a git patch. If the options are wrong, it fails before writing anything.
func Patch(ctx context.Context, c api.Checkout, opts PatchOptions, w io.Writer) error {
	if err := opts.validate(); err != nil {
		return err
	}
	repo, err := worktree.OpenCheckout(ctx, c)
	if err != nil {
		return err
	}
	for _, id := range []string{opts.From, opts.To} {
		if tree, err := repo.Resolve(ctx, id+"^{tree}"); err != nil {
			return err
		} else if tree == "" {
			return api.Errorf(api.CodeNotFound, "The repository has no tree %s. Load the agent's changes again.", id)
		}
	}
	paths, err := withRawNames(ctx, repo, opts)
	if err != nil {
		return err
	}
	options := []string{"--patch", "--find-renames", "--src-prefix=a/", "--dst-prefix=b/"}
	if opts.Binary {
		options = append(options, "--binary")
	}
	return repo.DiffTree(opts.From, opts.To, options, paths...).Stream(ctx, w)
}

func (opts PatchOptions) validate() error {
	if !git.IsObjectID(opts.From) || !git.IsObjectID(opts.To) {
		return api.Errorf(api.CodeInvalid, "from and to must be full object IDs. Take them from a range in the agent's changes.")
	}
	for _, path := range opts.Paths {
		parts := strings.Split(path, "/")
		if strings.ContainsRune(path, 0) || slices.Contains(parts, "") || slices.Contains(parts, "..") {
			return api.Errorf(api.CodeInvalid, "%q is not a path in the repository. Give it as the agent's changes list it.", path)
		}
	}
	return nil
}

// withRawNames adds the names that are not UTF-8, which reach a client with U+FFFD for each bad byte.
func withRawNames(ctx context.Context, repo *git.Repo, opts PatchOptions) ([]string, error) {
	paths := slices.Clone(opts.Paths)
	if !strings.Contains(strings.Join(paths, ""), "\uFFFD") {
		return paths, nil
	}
	changes, err := repo.Changes(ctx, opts.From, opts.To)
	for _, change := range changes {
		if slices.Contains(opts.Paths, string([]rune(change.Path))) {
			paths = append(paths, change.Path)
		}
	}
	return paths, err
}
