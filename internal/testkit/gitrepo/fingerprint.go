package gitrepo

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"
)

// Fingerprint holds digests of the things in a repository that are the user's alone.
type Fingerprint struct {
	Index, Config, Stash, Head string
}

// Fingerprint digests the raw bytes of the index, config, stash and HEAD files.
func (r *Repo) Fingerprint() Fingerprint {
	r.t.Helper()
	own, shared := r.Path(".git"), r.Path(".git")
	if !r.Exists(".git/objects") {
		own, shared, _ = strings.Cut(r.Git("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"), "\n")
	}
	digest := func(files ...string) string {
		sum := sha256.New()
		for _, file := range files {
			content, err := os.ReadFile(file)
			if !errors.Is(err, fs.ErrNotExist) {
				require.NoError(r.t, err)
			}
			sum.Write(content)
		}
		return fmt.Sprintf("%x", sum.Sum(nil))
	}
	return Fingerprint{
		Index: digest(own + "/index"), Config: digest(shared+"/config", own+"/config.worktree"),
		Stash: digest(shared + "/logs/refs/stash"), Head: digest(own+"/HEAD", own+"/logs/HEAD"),
	}
}

// Files describes everything on disk but .git, ignored files and folders included: each path's mode and raw bytes.
func (r *Repo) Files() map[string]string {
	r.t.Helper()
	files := map[string]string{}
	require.NoError(r.t, filepath.WalkDir(r.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == r.Dir {
			return err
		}
		if entry.Name() == ".git" {
			if entry.IsDir() {
				return filepath.SkipDir
			}
			return nil
		}
		files[filepath.ToSlash(path[len(r.Dir)+1:])], err = describe(path)
		return err
	}))
	return files
}

func describe(path string) (string, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return "", err
	}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return "link to " + target, err
	case !info.Mode().IsRegular():
		return info.Mode().String(), nil
	}
	content, err := os.ReadFile(path)
	if len(content) > 1<<16 {
		return fmt.Sprintf("%v %x", info.Mode(), sha256.Sum256(content)), err
	}
	return fmt.Sprintf("%v %s", info.Mode(), content), err
}
