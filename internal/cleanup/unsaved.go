package cleanup

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/worktree"
)

// finderFile is what macOS leaves in any folder that the user looks at.
const finderFile = ".DS_Store"

func (d *discarding) addUnsaved(path, reason string) {
	d.unsaved = append(d.unsaved, fmt.Sprintf("%s (%s)", strings.ToValidUTF8(below(path, d.folder), "\uFFFD"), reason))
}

// findUnsaved walks the folder for work that git does not report, and notes the submodules on its way.
func (d *discarding) findUnsaved(ctx context.Context) error {
	if len(d.trees) == 0 {
		d.unsaved = append(d.unsaved, "every file (Its repository is missing)")
		return nil
	}
	return filepath.WalkDir(d.folder, func(path string, file fs.DirEntry, err error) error {
		switch holder := d.holderOf(path); {
		case err != nil:
			d.addUnsaved(path, "You do not have permission to read it")
		case holder < 0 && file.Type().IsRegular() && file.Name() != finderFile:
			d.addUnsaved(path, "It is in no repository")
		case holder >= 0 && file.Name() == ".git" && filepath.Dir(path) != d.trees[holder].top:
			d.judgeNested(ctx, d.trees[holder], &d.rec.Worktrees[holder], path)
		}
		if err == nil && file.IsDir() && file.Name() == ".git" {
			if d.holderOf(path) < 0 {
				d.addUnsaved(filepath.Dir(path), "It is a git repository of its own")
			}
			return filepath.SkipDir
		}
		return ctx.Err()
	})
}

// holderOf returns the innermost worktree that holds path, or -1.
func (s *site) holderOf(path string) int {
	for i, t := range slices.Backward(s.trees) {
		if path == t.top || strings.HasPrefix(path, t.top+string(filepath.Separator)) {
			return i
		}
	}
	return -1
}

// judgeNested looks at a checkout inside a worktree. Package managers clone into ignored
// folders, so a repository that only has what its remotes have does not hold the trash.
func (d *discarding) judgeNested(ctx context.Context, t *tree, s *saved, dotGit string) {
	dir := filepath.Dir(dotGit)
	gitDir, points := worktree.ReadPointer(dotGit)
	switch {
	case points && t.entry != "" && lexical.Within(t.entry, gitDir):
		s.Submodules = append(s.Submodules, submodule{Dir: below(dir, t.top), GitDir: below(gitDir, t.entry)})
	case points && exists(gitDir) && !lexical.Within(d.folder, gitDir):
		d.addUnsaved(dir, "It is a worktree of its own")
	case isGitDir(dotGit) && hasUnpushed(ctx, t.main, dotGit):
		d.addUnsaved(dir, "It is a git repository of its own")
	}
}

// unpushedSubmodules looks in the worktree's entry, where submodules' commits live, even those of one that was removed.
func unpushedSubmodules(ctx context.Context, t *tree) (unsaved []string) {
	var search func(dir string)
	search = func(dir string) {
		if !isGitDir(dir) { // a submodule's name may have slashes
			for _, child := range children(dir) {
				search(child)
			}
			return
		}
		if hasUnpushed(ctx, t.main, dir) {
			name := below(dir, filepath.Join(t.entry, "modules"))
			unsaved = append(unsaved, name+" (It is a submodule with commits that no remote has)")
		}
		search(filepath.Join(dir, "modules"))
	}
	search(filepath.Join(t.entry, "modules"))
	return unsaved
}

func isGitDir(dir string) bool {
	return exists(filepath.Join(dir, "HEAD")) && exists(filepath.Join(dir, "objects"))
}

// hasUnpushed errs towards yes. It reads no working file, so it runs none of that repository's filters.
func hasUnpushed(ctx context.Context, main *git.Repo, gitDir string) bool {
	nested := git.Repo{Top: main.Top, GitDir: gitDir, CommonDir: gitDir}
	commit, err := nested.Command("rev-list", "--max-count=1", "--all", "--not", "--remotes").Line(ctx)
	return err != nil || commit != ""
}
