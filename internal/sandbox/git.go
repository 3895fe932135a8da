package sandbox

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// branchRefs are the refs that an agent may move. The stash, tags and refs/spinney are not among them.
var branchRefs = []string{"refs/heads", "refs/remotes"}

// steering names what in a git folder says which programs git runs, or where the rest of the repository is.
var steering = []string{"config", "config.worktree", "hooks", "info/attributes", "commondir", "gitdir", "objects/info/alternates"}

func (l layout) addCheckouts(checkouts []Checkout, readOnly bool) {
	for _, c := range checkouts {
		if c.CommonDir != "" && c.CommonDir != c.GitDir && !readOnly {
			l.setExactly(c.CommonDir, shared)
		} else if c.CommonDir != "" {
			l.setExactly(c.CommonDir, read)
		}
	}
	for _, c := range checkouts {
		if readOnly {
			l.setExactly(c.Top, read)
		} else if l.setExactly(c.Top, write); c.GitDir != "" {
			l.addRepository(c)
		}
	}
}

func (l layout) addRepository(c Checkout) {
	in := func(name string) string { return filepath.Join(c.CommonDir, name) }
	l.setExactly(c.GitDir, write)
	if c.GitDir != filepath.Join(c.Top, ".git") {
		l.setExactly(filepath.Join(c.Top, ".git"), guarded)
	}
	l.guardSteering(c.GitDir, c.CommonDir)
	l.guardSubmodules(c.GitDir)
	for _, refs := range branchRefs {
		_ = os.Mkdir(in(refs), 0o777) // only what exists can be named, and git may have removed an empty folder
		l.setExactly(in(refs), write)
	}

	if c.GitDir == c.CommonDir {
		// Hidden worktrees look missing, and git would prune their entries.
		_ = os.Mkdir(in("worktrees"), 0o777)
		for _, name := range []string{"refs", "packed-refs", "worktrees"} {
			l.setExactly(in(name), guarded)
		}
		return
	}
	for _, name := range []string{"spinney", "locked"} {
		l.setExactly(filepath.Join(c.GitDir, name), guarded)
	}
	for _, refs := range branchRefs {
		_ = os.MkdirAll(in("logs/"+refs), 0o777)
		l.setExactly(in("logs/"+refs), write)
	}
	for _, name := range []string{"objects", "lfs", "rr-cache", "reftable"} {
		l.setExactly(in(name), write)
	}
	l.setExactly(in("objects/info"), guarded)
}

// guardSteering first makes, empty, those that git would heed if the agent made them.
func (l layout) guardSteering(gitDir, commonDir string) {
	if gitDir == commonDir {
		_ = os.Mkdir(filepath.Join(gitDir, "hooks"), 0o777)
	}
	if config, _ := os.ReadFile(filepath.Join(commonDir, "config")); bytes.Contains(bytes.ToLower(config), []byte("worktreeconfig")) {
		if file, err := os.OpenFile(filepath.Join(gitDir, "config.worktree"), os.O_CREATE|os.O_EXCL, 0o666); err == nil {
			_ = file.Close()
		}
	}
	for _, name := range steering {
		l.setExactly(filepath.Join(gitDir, name), guarded)
	}
}

// guardSubmodules finds their git folders, which are named by paths and may hold more.
func (l layout) guardSubmodules(gitDir string) {
	_ = filepath.WalkDir(filepath.Join(gitDir, "modules"), func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || !isDir(filepath.Join(dir, "objects")) || !isDir(filepath.Join(dir, "refs")) {
			return nil
		}
		l.guardSteering(dir, dir)
		l.guardSubmodules(dir)
		if top := workTreeOf(dir); top != "" && l.at(top) == write {
			l.setExactly(filepath.Join(top, ".git"), guarded)
		}
		return fs.SkipDir
	})
}

// workTreeOf reads core.worktree as git writes it for a submodule.
func workTreeOf(gitDir string) string {
	config, _ := os.ReadFile(filepath.Join(gitDir, "config"))
	for line := range strings.Lines(string(config)) {
		if path, ok := strings.CutPrefix(strings.TrimSpace(line), "worktree = "); ok {
			return filepath.Join(gitDir, strings.Trim(path, `"`))
		}
	}
	return ""
}
