package worktree

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spinney-app/spinney/internal/git"
)

// markFile lies in git's own entry for a worktree, so it is never committed, and is gone if the user makes the worktree afresh.
const markFile = "spinney"

// Entry returns the folder in which git keeps the HEAD and index of the linked worktree at top, if the two name each other.
func Entry(top string) (string, bool) {
	entry, ok := readPointer(filepath.Join(top, ".git"))
	if !ok {
		return "", false
	}
	if back, ok := readPointer(filepath.Join(entry, "gitdir")); !ok || !git.SameFile(filepath.Dir(back), top) {
		return "", false
	}
	return entry, true
}

// Mark records that Spinney made the worktree at top.
func Mark(top string) error {
	entry, ok := Entry(top)
	if !ok {
		return fmt.Errorf("%s is not a linked worktree", top)
	}
	return os.WriteFile(filepath.Join(entry, markFile), nil, 0o666)
}

// Made reports whether top is provably a worktree that Spinney made. It runs no git.
func Made(top string) bool {
	entry, ok := Entry(top)
	if info, err := os.Lstat(top); !ok || err != nil || !info.IsDir() {
		return false
	}
	_, err := os.Lstat(filepath.Join(entry, markFile))
	return err == nil
}
