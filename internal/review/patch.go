package review

import (
	"context"
	"io"
	"path/filepath"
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
	Parent   string   // if set, paths start at this folder above the main checkout, not at its top

	IgnoreWhitespace bool
	Decode           bool // read lines that are not UTF-8 as Windows-1252
}

// Patch writes a git patch. If the options are wrong, it fails before writing anything.
func Patch(ctx context.Context, c api.Checkout, opts PatchOptions, w io.Writer) error {
	if err := validatePaths(opts.Paths...); err != nil {
		return err
	}
	repo, err := worktree.OpenCheckout(ctx, c)
	if err != nil {
		return err
	}
	if err := resolveTrees(ctx, repo, &opts.From, &opts.To); err != nil {
		return err
	}
	paths, err := withRawNames(ctx, repo, opts)
	if err != nil {
		return err
	}
	options := []string{"--patch", "--find-renames", "--src-prefix=a/", "--dst-prefix=b/"}
	if opts.Binary {
		options = append(options, "--binary")
	}
	if opts.IgnoreWhitespace {
		options = append(options, git.IgnoreWhitespace)
	}
	if opts.Parent != "" {
		if opts, paths, err = moveBelowParent(ctx, repo, c, opts, paths); err != nil {
			return err
		}
	}
	return stream(ctx, repo.DiffTree(opts.From, opts.To, options, paths...), opts.Decode, w)
}

// resolveTrees replaces each ID from a request with that of its tree.
func resolveTrees(ctx context.Context, repo *git.Repo, ids ...*string) error {
	for _, id := range ids {
		if !git.IsObjectID(*id) {
			return api.Errorf(api.CodeInvalid, "A range's from and to must be full object IDs. Take them from the agent's changes.")
		}
		tree, err := repo.Resolve(ctx, *id+"^{tree}")
		if err != nil {
			return err
		} else if tree == "" {
			return api.Errorf(api.CodeNotFound, "The repository has no tree %s. Load the agent's changes again.", *id)
		}
		*id = tree
	}
	return nil
}

// moveBelowParent wraps both trees in folders. Git's own prefix options leave a rename's header as it is.
func moveBelowParent(ctx context.Context, repo *git.Repo, c api.Checkout, opts PatchOptions, paths []string) (PatchOptions, []string, error) {
	top, err := git.FindTop(c.Root)
	if err != nil {
		return opts, nil, err
	}
	for ; len(top) > len(opts.Parent); top = filepath.Dir(top) {
		for _, tree := range []*string{&opts.From, &opts.To} {
			entry := "040000 tree " + *tree + "\t" + filepath.Base(top)
			if *tree, err = repo.Command("mktree", "-z").StdinRecords([]string{entry}).Line(ctx); err != nil {
				return opts, nil, err
			}
		}
		for i, path := range paths {
			paths[i] = filepath.Base(top) + "/" + path
		}
	}
	return opts, paths, nil
}

func validatePaths(paths ...string) error {
	for _, path := range paths {
		parts := strings.Split(path, "/")
		if strings.ContainsRune(path, 0) || slices.Contains(parts, "") || slices.Contains(parts, "..") {
			return api.Errorf(api.CodeInvalid, "%q is not a path in the repository. Give it as the agent's changes list it.", path)
		}
	}
	return nil
}

// AsSent returns a name as it reaches a client: JSON has U+FFFD for each byte that is not UTF-8.
func AsSent(name string) string { return string([]rune(name)) }

// withRawNames adds the names that a client can give only AsSent.
func withRawNames(ctx context.Context, repo *git.Repo, opts PatchOptions) ([]string, error) {
	paths := slices.Clone(opts.Paths)
	if !strings.Contains(strings.Join(paths, ""), "\uFFFD") {
		return paths, nil
	}
	changes, err := repo.Changes(ctx, opts.From, opts.To)
	for _, change := range changes {
		if slices.Contains(opts.Paths, AsSent(change.Path)) {
			paths = append(paths, change.Path)
		}
	}
	return paths, err
}
