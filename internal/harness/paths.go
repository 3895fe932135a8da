package harness

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// RelativePath returns a path relative to the checkout dir when it is inside it, and otherwise absolute.
// A path with ".." stays as written, because a link may give it another meaning once cleaned.
func RelativePath(path, dir string) string {
	if path == "" || strings.HasPrefix(path, "~") || slices.Contains(parts(path), "..") {
		return path
	}
	if !filepath.IsAbs(path) {
		return filepath.ToSlash(filepath.Clean(path))
	}
	resolved, _ := Resolve(dir)
	for _, base := range []string{dir, resolved} {
		if rel, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(rel) {
			if strings.HasPrefix(rel, "~") {
				return "./" + filepath.ToSlash(rel)
			}
			return filepath.ToSlash(rel)
		}
	}
	return filepath.Clean(path)
}

// Resolve follows the links in an absolute path whose end need not exist. A link to nowhere fails it.
func Resolve(path string) (string, bool) {
	volume := filepath.VolumeName(path)
	current := volume + string(filepath.Separator)
	for _, part := range parts(path[len(volume):]) {
		current = filepath.Join(current, part)
		stat, err := os.Lstat(current)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil || stat.Mode()&fs.ModeIrregular != 0 { // a Windows junction is irregular
			return "", false
		}
		if stat.Mode()&fs.ModeSymlink != 0 {
			if current, err = filepath.EvalSymlinks(current); err != nil {
				return "", false
			}
		}
	}
	return current, true
}

func parts(path string) []string { return strings.Split(filepath.ToSlash(path), "/") }
