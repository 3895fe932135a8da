package worktree

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// OpenCheckout opens the checkout that an agent works in. If that is gone, or has become something
// else, the error is CodeNeedsRepair: it never answers with a repository further up.
// For an agent on another host, it opens the copy.
func OpenCheckout(ctx context.Context, c api.Checkout) (*git.Repo, error) {
	if c.NotIsolated {
		return nil, api.Errorf(api.CodeInvalid, "%s is not in a repository, so Spinney keeps no changes for it. Choose another root.", c.Root)
	}
	main, err := openMain(ctx, c)
	if err != nil {
		return nil, err
	}
	return openBeside(ctx, main, c.Here())
}

// Opened is an agent's checkout with its repository.
type Opened struct {
	api.Checkout           // as this machine has it
	Repo         *git.Repo // where the agent works, or the copy of that
	Main         *git.Repo // the user's main checkout, which is Repo unless that is a worktree
	// Nested lists the paths in Repo at which other roots have repositories of their own.
	Nested []string

	given api.Checkout
}

// AgentsPath returns the absolute path by which the agent knows a file of Repo.
func (o Opened) AgentsPath(name string) string { return AgentsPath(o.given, o.Repo.Abs(name)) }

// AgentsPath turns a path in or beside a checkout's copy into the one on its agent's host. Without a copy, it changes nothing.
func AgentsPath(c api.Checkout, absolute string) string {
	relative, err := filepath.Rel(c.Copy, absolute)
	if c.Copy == "" || err != nil {
		return absolute
	}
	return path.Join(c.Path, filepath.ToSlash(relative))
}

// WithoutNested drops the other roots from what a snapshot of this one left out, since each has its own.
func (o Opened) WithoutNested(skipped []api.Skipped) []api.Skipped {
	return slices.DeleteFunc(slices.Clone(skipped), func(skip api.Skipped) bool { return slices.Contains(o.Nested, skip.Path) })
}

// OpenAll opens an agent's checkouts, but for those that are not isolated. Of several roots in one checkout, the first stands for all.
func OpenAll(ctx context.Context, checkouts []api.Checkout) ([]Opened, error) {
	var opened []Opened
	for _, c := range checkouts {
		if c.NotIsolated {
			continue
		}
		main, err := openMain(ctx, c)
		if err != nil {
			return nil, err
		}
		repo, err := openBeside(ctx, main, c.Here())
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(opened, func(o Opened) bool { return o.Repo.Top == repo.Top }) {
			opened = append(opened, Opened{Checkout: c.Here(), Repo: repo, Main: main, given: c})
		}
	}
	for i, outer := range opened {
		for _, inner := range opened {
			if at, nested := nestedPath(outer.Repo.Top, inner.Repo.Top); nested {
				opened[i].Nested = append(opened[i].Nested, at)
			}
		}
	}
	return opened, nil
}

func openBeside(ctx context.Context, main *git.Repo, c api.Checkout) (*git.Repo, error) {
	if c.Kind != api.CheckoutWorktree {
		return main, nil
	}
	top, err := topBeside(main.Top, c)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(top); err != nil {
		return nil, api.Errorf(api.CodeNeedsRepair,
			"The worktree %s is missing. Put the folder back, or start a new agent; anything it committed is on the branch %s.", top, c.Branch)
	}
	if info, err := os.Stat(c.Path); err != nil || !info.IsDir() {
		return nil, api.Errorf(api.CodeNeedsRepair, "The agent's folder %s is missing from its worktree. Create it again to carry on.", c.Path)
	}
	return openWorktree(ctx, main, top)
}

// openMain opens the user's main checkout of c's root, wherever the agent works.
func openMain(ctx context.Context, c api.Checkout) (*git.Repo, error) {
	repo, err := git.Open(ctx, c.Root)
	if api.HasCode(err, api.CodeNotARepository) {
		return nil, api.Errorf(api.CodeNeedsRepair, "The agent's repository is no longer at %s. Put it back to carry on. %v", c.Root, err)
	} else if err != nil || c.Base == "" {
		return repo, err
	}
	hasBase, err := repo.Has(ctx, c.Base)
	if err != nil {
		return nil, err
	}
	if !hasBase {
		return nil, api.Errorf(api.CodeNeedsRepair,
			"%s is no longer in the repository that the agent started in. Put that repository back, or start a new agent.", c.Root)
	}
	return repo, nil
}

// openWorktree opens top only if it is a linked worktree of main, and main's entry for it points back.
func openWorktree(ctx context.Context, main *git.Repo, top string) (*git.Repo, error) {
	broken := api.Errorf(api.CodeNeedsRepair,
		"%s is no longer a worktree of %s. Its files are untouched. Run \"git worktree repair\" in the main checkout, or start a new agent.", top, main.Top)
	if _, ok := Entry(top); !ok {
		return nil, broken
	}
	repo, err := git.Open(ctx, top)
	if api.HasCode(err, api.CodeNotARepository) {
		return nil, broken
	} else if err != nil {
		return nil, err
	}
	if !git.SameFile(repo.CommonDir, main.CommonDir) || git.SameFile(repo.Top, main.Top) {
		return nil, broken
	}
	return repo, nil
}

// readPointer reads one of the two files by which a worktree and its repository name each other.
func readPointer(file string) (string, bool) {
	content, err := os.ReadFile(file)
	if err != nil {
		return "", false
	}
	target := filepath.FromSlash(strings.TrimRight(strings.TrimPrefix(string(content), "gitdir: "), "\r\n"))
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return target, true
}

// subfolder returns root relative to the top of its checkout.
func subfolder(top, root string) (string, error) {
	resolved, err := filepath.EvalSymlinks(root)
	if err != nil {
		return "", err
	}
	sub, err := filepath.Rel(top, resolved)
	if err != nil || !filepath.IsLocal(sub) {
		return "", fmt.Errorf("%s is not inside %s", root, top)
	}
	return sub, nil
}
