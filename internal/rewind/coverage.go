package rewind

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// leaveUncovered keeps the rewind away from what either snapshot says nothing about.
func (c *checkout) leaveUncovered(ctx context.Context) error {
	leftOut, err := snapshot.LeftOut(ctx, c.Repo, c.now)
	if err != nil {
		return err
	}
	skipped := map[string]bool{}
	for _, skip := range leftOut {
		skipped[skip.Path] = true
	}
	for _, skip := range c.WithoutNested(leftOut) {
		c.warnOf("%s stays as it is. %s", []string{skip.Path}, skip.Reason)
	}
	c.changes = slices.DeleteFunc(c.changes, func(change git.Change) bool { return within(change.Path, skipped) })

	submodules := c.paths(func(change git.Change) bool {
		return change.From.Mode == git.ModeSubmodule || change.To.Mode == git.ModeSubmodule
	})
	c.warnOf("A rewind does not change submodules, so these stay as they are: %s. Update them with git.", submodules)
	inSubmodule := setOf(submodules)
	c.changes = slices.DeleteFunc(c.changes, func(change git.Change) bool { return within(change.Path, inSubmodule) })

	c.leave("Not rewound, because the sparse checkout leaves them out: %s.", func(change git.Change) bool {
		_, err := os.Lstat(c.Repo.Abs(change.Path))
		return change.From.Exists() && err != nil
	})
	if err := c.leaveUsersIgnored(ctx); err != nil {
		return err
	}
	return c.leaveIgnoredThen(ctx)
}

// leaveIgnoredThen keeps the files that the checkpoint lacks only because it would not have held them. Its own list of those has
// a limit and may be of another folder, so the ignore rules of the time are asked too.
func (c *checkout) leaveIgnoredThen(ctx context.Context) error {
	deletes := func(change git.Change) bool { return !change.To.Exists() }
	asked := c.paths(deletes)
	var ignoredNow []string
	if slices.ContainsFunc(c.changes, func(change git.Change) bool { return isIgnoreFile(change.Path) }) {
		var err error
		if ignoredNow, err = snapshot.Ignored(ctx, c.Repo); err != nil {
			return err
		}
	}
	if len(asked)+len(ignoredNow) == 0 {
		return nil
	}
	listed, err := snapshot.Omitted(ctx, c.Repo, c.then.Commit)
	if err != nil {
		return err
	}
	files, err := c.Repo.Entries(ctx, c.then.Tree)
	if err != nil {
		return err
	}
	ruled, err := c.ignoredThen(ctx, files, slices.Concat(asked, ignoredNow))
	if err != nil {
		return err
	}
	omitted := setOf(slices.Concat(listed, ruled))
	c.leave("Not deleted, because the checkpoint left them out as ignored or skipped: %s.", func(change git.Change) bool {
		return deletes(change) && within(change.Path, omitted)
	})
	c.warnOf("These are ignored now and stay as they are, but git will no longer ignore them: %s.", slices.DeleteFunc(ignoredNow, func(name string) bool {
		return omitted[name] || within(strings.TrimSuffix(name, "/"), omitted) || files[name].Exists() || ignoresItself(c.Repo, name)
	}))
	return nil
}

// ignoredThen asks git about paths in a scratch folder that holds only the checkpoint's .gitignore files.
func (c *checkout) ignoredThen(ctx context.Context, files map[string]git.Entry, paths []string) ([]string, error) {
	dir, err := os.MkdirTemp("", "spinney-ignore-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	var rules []string
	for name, entry := range files {
		if isIgnoreFile(name) && entry.IsFile() {
			rules = append(rules, name)
		}
	}
	if err := c.Repo.Export(ctx, c.then.Tree, rules, dir, false); err != nil {
		return nil, err
	}
	scratch := *c.Repo
	scratch.Top = dir
	return scratch.CheckIgnore(ctx, paths, "--no-index")
}

// ignoresItself spots a file in a folder that brings its own rules, as a Python environment does.
func ignoresItself(repo *git.Repo, name string) bool {
	folder := path.Dir(strings.TrimSuffix(name, "/"))
	rules, _ := os.ReadFile(repo.Abs(path.Join(folder, ".gitignore")))
	return folder != "." && slices.Contains(strings.Fields(string(rules)), "*")
}

// leaveBlocked keeps the rewind from putting a file where one is that it may not remove.
func (c *checkout) leaveBlocked() {
	blocked := map[string]bool{}
	for _, name := range snapshot.Blocked(c.Repo, c.changes) {
		blocked[name] = true
		// On a disk that ignores case, what is in the way may be this very file under its new name.
		for _, other := range c.paths(func(change git.Change) bool { return strings.EqualFold(change.Path, name) }) {
			blocked[other] = blocked[other] || git.SameFile(c.Repo.Abs(name), c.Repo.Abs(other))
		}
	}
	c.leave("Not brought back, because files that are ignored or must stay are in the way: %s. Move those aside and rewind again.",
		func(change git.Change) bool { return blocked[change.Path] })
}

func isIgnoreFile(name string) bool { return path.Base(name) == ".gitignore" }

// within reports whether a path, or a folder above it, is in a set.
func within(name string, set map[string]bool) bool {
	for above := range git.Folders(name) {
		if set[above] {
			return true
		}
	}
	return set[name]
}
