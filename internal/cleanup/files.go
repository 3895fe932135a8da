package cleanup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// isFolder reports whether path is a folder, reached through no link or junction.
func isFolder(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || info.Mode().Type() != fs.ModeDir {
		return false
	}
	resolved, err := filepath.EvalSymlinks(path)
	return err == nil && resolved == path
}

// rebased returns where a path within from is once that has moved to to.
func rebased(path, from, to string) string { return to + strings.TrimPrefix(path, from) }

// below names a path within folder for people.
func below(path, folder string) string {
	return filepath.ToSlash(strings.TrimPrefix(path, folder+string(filepath.Separator)))
}

// children lists the paths in a folder. One that cannot be read has none.
func children(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

// firstFree numbers a name until it is not taken.
func firstFree(base string, taken func(string) bool) string {
	name := base
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}

// writeDurably leaves a file that already holds text alone.
func writeDurably(path, text string) error {
	if old, err := os.ReadFile(path); err == nil && string(old) == text {
		return nil
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Sync(), file.Close())
}

// removeAll deletes a folder without following links, also where tools have left read-only folders in it.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type() == fs.ModeDir {
			_ = os.Chmod(path, 0o700) // the second try reports what this could not help
		}
		return nil
	})
	return os.RemoveAll(dir)
}
