package git

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spinney-app/spinney/internal/memo"
)

// opened has what git said of each checkout, so that one which has not changed is opened again without a process.
var opened memo.Map[layout, Repo]

// layout is all that git reads to find a checkout's repository and to accept it.
type layout struct {
	top, gitDir, commonDir string
	digest                 [sha256.Size]byte
}

// readLayout declines anything unusual, such as folders of another user's, which git accepts or not by settings kept elsewhere.
func readLayout(top string) (l layout, ok bool) {
	dotGit := filepath.Join(top, ".git")
	l = layout{top: top, gitDir: dotGit}
	info, err := os.Lstat(dotGit)
	if err != nil || !isOwn(info) {
		return l, false
	}
	if info.Mode().IsRegular() {
		if l.gitDir, ok = followPointer(dotGit, "gitdir: "); !ok {
			return l, false
		}
	}
	l.commonDir = l.gitDir
	if pointer := filepath.Join(l.gitDir, "commondir"); exists(pointer) {
		if l.commonDir, ok = followPointer(pointer, ""); !ok {
			return l, false
		}
	}
	sum := sha256.New()
	for _, dir := range []string{top, l.gitDir, filepath.Join(l.commonDir, "objects"), filepath.Join(l.commonDir, "refs")} {
		info, err := os.Lstat(dir)
		if err != nil || !info.IsDir() || !isOwn(info) {
			return l, false
		}
		_, _ = fmt.Fprintln(sum, uint32(info.Mode()))
	}
	for _, file := range []string{filepath.Join(l.gitDir, "HEAD"), filepath.Join(l.commonDir, "config"), filepath.Join(l.gitDir, "config.worktree")} {
		content, err := readPlainFile(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return l, false
		}
		_, _ = fmt.Fprintf(sum, "%d %s", len(content), content)
	}
	sum.Sum(l.digest[:0])
	return l, true
}

// followPointer returns the folder that a file names after a prefix, with links resolved.
func followPointer(file, prefix string) (string, bool) {
	content, err := readPlainFile(file)
	target, ok := strings.CutPrefix(strings.TrimRight(string(content), "\r\n"), prefix)
	if err != nil || !ok {
		return "", false
	}
	if !filepath.IsAbs(target) {
		target = filepath.Dir(file) + string(filepath.Separator) + target // Join would drop a link that ".." follows
	}
	target, err = filepath.EvalSymlinks(target)
	return target, err == nil
}

// readPlainFile never opens a pipe, which would block.
func readPlainFile(file string) ([]byte, error) {
	const maxBytes = 1 << 20
	if info, err := os.Lstat(file); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > maxBytes {
		return nil, fs.ErrInvalid
	}
	return os.ReadFile(file)
}
