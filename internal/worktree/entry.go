package worktree

import (
	"os"
	"path/filepath"
)

// These work on git's entry for a worktree alone, for when the worktree is missing, broken or in the trash.

// Marked reports whether an entry is that of a worktree that Spinney made.
func Marked(entry string) bool {
	_, err := os.Lstat(filepath.Join(entry, markFile))
	return err == nil
}

// MarkEntry records that Spinney made an entry.
func MarkEntry(entry string) error { return os.WriteFile(filepath.Join(entry, markFile), nil, 0o666) }

// ReadPointer reads a file by which a checkout and its git folder name each other, and never a link.
func ReadPointer(file string) (string, bool) {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	target, ok := readPointer(file)
	return filepath.Clean(target), ok
}
