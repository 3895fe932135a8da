package snapshot

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/internal/git"
)

// Blocked returns the paths that changes to a fresh snapshot would add where something that the changes do not
// remove is in the way, such as an ignored file: at the path, inside a folder there, or in place of a folder above it.
func Blocked(repo *git.Repo, changes []git.Change) (blocked []string) {
	removed := map[string]bool{}
	for _, change := range changes {
		if !change.To.Exists() {
			removed[repo.Abs(change.Path)] = true
		}
	}
	for _, change := range changes {
		if !change.From.Exists() && isBlocked(repo, change.Path, removed) {
			blocked = append(blocked, change.Path)
		}
	}
	return blocked
}

func isBlocked(repo *git.Repo, path string, removed map[string]bool) (blocked bool) {
	for _, above := range slices.Backward(slices.Collect(git.Folders(path))) {
		if info, err := os.Lstat(repo.Abs(above)); err != nil || info.Mode().Type() != fs.ModeDir {
			return err == nil && !removed[repo.Abs(above)]
		}
	}
	_ = filepath.WalkDir(repo.Abs(path), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !removed[name] {
			blocked = true
			return fs.SkipAll
		}
		return nil
	})
	return blocked
}
