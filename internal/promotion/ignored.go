package promotion

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// An exposed folder within these limits is handled file by file, so that what the agent adds to it is the agent's.
const (
	maxExposedFiles = 2000
	maxSpareBytes   = 32 << 20
)

// exposure is the user's ignored files that the agent's branch does not ignore. They stay in the main checkout, where git now sees them.
type exposure struct {
	named []string // as git lists them; a folder ends in a slash
	paths []string // the same, with small folders replaced by their files
	files []string // those of paths to keep a spare copy of
}

func findExposure(ctx context.Context, pair worktree.Opened) (e exposure, err error) {
	ignored, err := snapshot.Ignored(ctx, pair.Main)
	if err != nil || len(ignored) == 0 {
		return e, err
	}
	// Git gives up at a path that leads through a link. The rest then count as exposed, which is the safe side.
	still, _ := pair.Repo.CheckIgnore(ctx, ignored, "--no-index")
	for _, name := range ignored {
		_, covered := slices.BinarySearch(still, name)
		// A folder such as a Python environment ignores all that it holds, by rules that stay with it.
		_, ownRules := slices.BinarySearch(ignored, path.Join(path.Dir(strings.TrimSuffix(name, "/")), ".gitignore"))
		if !covered && !ownRules && !slices.Contains(pair.Nested, strings.TrimSuffix(name, "/")) {
			e.add(pair.Main, name)
		}
	}
	return e, ctx.Err()
}

func (e *exposure) add(repo *git.Repo, name string) {
	var files []string
	var size int64
	err := filepath.WalkDir(repo.Abs(name), func(found string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && entry.Name() != ".git" {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if size += info.Size(); entry.Name() == ".git" || size > maxSpareBytes || len(e.files)+len(files) >= maxExposedFiles {
			return fs.ErrInvalid
		}
		files = append(files, filepath.ToSlash(found[len(repo.Top)+1:]))
		return nil
	})
	switch {
	case err == nil && len(files) > 0:
		e.named, e.paths, e.files = append(e.named, name), append(e.paths, files...), append(e.files, files...)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		e.named, e.paths = append(e.named, name), append(e.paths, name)
	}
}

func (e exposure) warnings(main *git.Repo) []string {
	if len(e.named) == 0 {
		return nil
	}
	return []string{fmt.Sprintf(
		"The agent's branch does not ignore %s in %s. Spinney keeps them out of its diffs and commits, but \"git add -A\" would take them and \"git clean\" would delete them.",
		git.NamePaths(e.named), main.Top)}
}

// park parks the user's work, and keeps their exposed files from being taken for the agent's.
func (s *seat) park(e exposure) error {
	for _, name := range e.named {
		delete(s.parked.Unsaved, oplog.Name(strings.TrimSuffix(name, "/")))
	}
	for _, name := range e.paths {
		s.parked.Unsaved[oplog.Name(strings.TrimSuffix(name, "/"))] = true
	}
	if err := s.Park(s.parked, e.files); err != nil {
		return err
	}
	return s.Shield(e.paths)
}

// recaptureIgnored puts back into the main checkout's snapshot the agent's files that git has come to ignore, so that they leave with it.
func recaptureIgnored(ctx context.Context, main *oplog.Checkout, handed *oplog.Saved) error {
	changes, err := main.Repo.Changes(ctx, handed.Tree, main.Snapshot.Tree)
	if err != nil {
		return err
	}
	entries := map[string]git.Entry{}
	for _, change := range changes {
		if change.To.Exists() || !change.From.IsFile() {
			continue
		}
		info, err := os.Lstat(main.Repo.Abs(change.Path))
		if err != nil || !info.Mode().IsRegular() || info.Size() > snapshot.MaxUntrackedBytes || throughLink(main.Repo, change.Path) {
			continue
		}
		content, err := os.ReadFile(main.Repo.Abs(change.Path))
		if err == nil {
			change.From.ID, err = main.Repo.StoreFile(ctx, change.Path, bytes.NewReader(content))
		}
		if err != nil {
			return err
		}
		entries[change.Path] = change.From
	}
	main.Snapshot.Tree, err = main.Repo.EditTree(ctx, main.Snapshot.Tree, entries)
	return err
}

func throughLink(repo *git.Repo, name string) bool {
	return slices.ContainsFunc(slices.Collect(git.Folders(name)), func(above string) bool { return isFile(repo, above) })
}

// warnOfNewlyIgnored names what stays behind under rules that are about to be replaced.
func (l *leaver) warnOfNewlyIgnored(ctx context.Context) error {
	changes, err := l.pair.Main.Changes(ctx, l.main.parked.Tree, l.main.now.Tree)
	if err != nil || !slices.ContainsFunc(changes, func(c git.Change) bool { return path.Base(c.Path) == ".gitignore" }) {
		return err
	}
	var added []string
	for name := range l.main.now.Unsaved {
		if !l.main.parked.LeftOut(string(name)) {
			added = append(added, string(name))
		}
	}
	if slices.Sort(added); len(added) > 0 {
		l.d.Warn("The agent's branch ignores %s, which stay in %s. Yours has other rules, and may not ignore them.", git.NamePaths(added), l.pair.Main.Top)
	}
	return nil
}
