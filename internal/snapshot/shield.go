package snapshot

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
)

// ShieldFile names a list of untracked files and folders that a checkout's snapshots take for ignored. It keeps the user's
// ignored files out of a promoted agent's work, whatever its branch ignores. Each path ends in a NUL, and a folder's in a slash first.
func ShieldFile(repo *git.Repo) string { return filepath.Join(repo.GitDir, "spinney-shielded") }

type shield map[string]bool

func readShield(repo *git.Repo) (shield, error) {
	content, err := os.ReadFile(ShieldFile(repo))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	paths := shield{}
	for path := range strings.FieldsFuncSeq(string(content), func(c rune) bool { return c == 0 }) {
		paths[path] = true
	}
	return paths, err
}

// Shielded returns the paths in a checkout's ShieldFile, sorted.
func Shielded(repo *git.Repo) ([]string, error) {
	paths, err := readShield(repo)
	return slices.Sorted(maps.Keys(paths)), err
}

func (s shield) covers(path string) bool {
	return len(s) > 0 && (s[path] || slices.ContainsFunc(slices.Collect(git.Folders(path)), func(above string) bool { return s[above+"/"] }))
}
