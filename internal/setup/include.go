package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/worktree"
)

// CopyIncluded copies the files that .worktreeinclude matches and git ignores from the main checkout
// into a worktree. It replaces nothing, so it can be repeated, and writes nowhere outside the worktree.
func CopyIncluded(ctx context.Context, checkout api.Checkout) (copied int, warnings []string, err error) {
	opened, err := worktree.OpenAll(ctx, []api.Checkout{checkout})
	if err != nil {
		return 0, nil, err
	}
	main, repo := opened[0].Main, opened[0].Repo
	wanted, err := included(ctx, main, repo.Top, main.Top)
	if err != nil || len(wanted) == 0 {
		return 0, nil, err
	}
	safe, err := repo.CheckIgnore(ctx, wanted)
	if err != nil {
		return 0, nil, err
	}
	if exposed := slices.DeleteFunc(wanted, func(name string) bool { _, ok := slices.BinarySearch(safe, name); return ok }); len(exposed) > 0 {
		warnings = append(warnings, fmt.Sprintf("Not copied, because the worktree does not ignore them and they could be committed: %s. Commit your .gitignore.", git.NamePaths(exposed)))
	}
	to, err := os.OpenRoot(repo.Top)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = to.Close() }()
	for _, name := range safe {
		if strings.HasSuffix(name, "/") {
			warnings = append(warnings, fmt.Sprintf("%q was not copied, because it is a repository of its own.", name))
			continue
		}
		if _, err := to.Lstat(name); err == nil {
			continue
		}
		if err := errors.Join(ctx.Err(), copyNew(main.Abs(name), to, name)); err != nil {
			return copied, warnings, api.Errorf(api.CodeSetupFailed, "Could not copy %q, which .worktreeinclude names: %v.", name, err)
		}
		copied++
	}
	return copied, warnings, nil
}

func included(ctx context.Context, main *git.Repo, listIn ...string) ([]string, error) {
	patterns, err := repoconfig.Includes(listIn)
	if err != nil || len(patterns) == 0 {
		return nil, err
	}
	// Git gets the decoded text, since it cannot read UTF-16.
	list, err := os.CreateTemp("", "spinney-include-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(list.Name()) }()
	_, err = list.Write(patterns)
	if err = errors.Join(err, list.Close()); err != nil {
		return nil, err
	}
	matching, err := main.Command("ls-files", "-z", "--others", "--ignored", "--exclude-from="+list.Name()).Records(ctx)
	if err != nil {
		return nil, err
	}
	return main.CheckIgnore(ctx, matching)
}

func copyNew(source string, to *os.Root, name string) error {
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	if err := to.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return to.Symlink(target, name)
	}
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	// Under another name until it is whole, or the run after a crash would take the half for the whole.
	partial := path.Join(path.Dir(name), ".spinney-copy")
	_ = to.Remove(partial)
	file, err := to.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, from)
	if err = errors.Join(err, file.Close()); err == nil {
		err = to.Rename(partial, name)
	}
	if err != nil {
		_ = to.Remove(partial)
	}
	return err
}
