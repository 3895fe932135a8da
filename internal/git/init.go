package git

import (
	"context"
	"path/filepath"
)

// Init makes a repository with no commits, hooks or files in dir, unless one is there. A bare one's Top is its git folder.
func Init(ctx context.Context, dir string, bare, sha256 bool) (*Repo, error) {
	repo := &Repo{Top: dir, GitDir: filepath.Join(dir, ".git"), sha256: sha256}
	args := []string{"init", "--quiet", "--template=", "--initial-branch=spinney-unborn", "--object-format=sha1"}
	if sha256 {
		args = append(args, "--object-format=sha256")
	}
	if bare {
		repo.GitDir, args = dir, append(args, "--bare")
	}
	repo.CommonDir = repo.GitDir
	if IsGitDir(repo.GitDir) { // git makes the folder of objects last
		return repo, nil
	}
	return repo, (&Command{args: append(args, "--", dir)}).Run(ctx)
}

// SHA256 reports whether the repository names its objects by SHA-256.
func (r *Repo) SHA256() bool { return r.sha256 }
