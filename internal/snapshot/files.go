package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// MaxUntrackedBytes is the size of the largest untracked file that a snapshot holds.
const MaxUntrackedBytes = 100 << 20

// listing sorts a checkout's paths by what "git add --update" would miss about them.
type listing struct {
	untracked []string
	assumed   []string // marked assume-unchanged
	hidden    []string // marked skip-worktree, yet on disk
	skipped   []api.Skipped
}

func captureFiles(ctx context.Context, repo *git.Repo) (tree string, skipped []api.Skipped, err error) {
	index, err := repo.CopyIndex()
	if err != nil {
		return "", nil, err
	}
	defer index.Close()
	files, err := list(ctx, repo, index)
	if err != nil {
		return "", nil, err
	}
	if err := updateIndex(ctx, index, files.assumed, "--no-assume-unchanged"); err != nil {
		return "", nil, err
	}
	if err := updateIndex(ctx, index, files.hidden, "--no-skip-worktree"); err != nil {
		return "", nil, err
	}
	if err := index.Command("add", "--update", "--sparse").Run(ctx); err != nil {
		return "", nil, err
	}
	if err := updateIndex(ctx, index, files.untracked, "--add", "--remove", "--replace"); err != nil {
		return "", nil, err
	}
	tree, err = index.WriteTree(ctx)
	return tree, files.skipped, err
}

func updateIndex(ctx context.Context, index *git.Index, paths []string, options ...string) error {
	if len(paths) == 0 {
		return nil
	}
	args := append(append([]string{"update-index"}, options...), "-z", "--stdin")
	return index.Command(args...).StdinRecords(paths).Run(ctx)
}

func list(ctx context.Context, repo *git.Repo, index *git.Index) (listing, error) {
	records, err := index.Command("ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard").Records(ctx)
	if err != nil {
		return listing{}, err
	}
	shielded, err := readShield(repo)
	if err != nil {
		return listing{}, err
	}
	var files listing
	onDisk := presence(repo)
	for _, record := range records {
		tag, name := record[0], record[2:]
		if tag == '?' && !shielded.covers(name) {
			if reason := reasonToSkip(repo, name); reason != "" {
				files.skipped = append(files.skipped, api.Skipped{Path: strings.TrimSuffix(name, "/"), Reason: reason})
			} else {
				files.untracked = append(files.untracked, name)
			}
		}
		if tag == 'h' || tag == 's' {
			files.assumed = append(files.assumed, name)
		}
		if (tag == 'S' || tag == 's') && onDisk(name) {
			files.hidden = append(files.hidden, name)
		}
	}
	return files, nil
}

// presence returns a test for paths that looks once at each folder a sparse checkout leaves out.
func presence(repo *git.Repo) func(name string) bool {
	folders := map[string]bool{}
	exists := func(name string) bool {
		_, err := os.Lstat(repo.Abs(name))
		return err == nil
	}
	return func(name string) bool {
		folder := path.Dir(name)
		if _, seen := folders[folder]; !seen {
			folders[folder] = exists(folder)
		}
		return folders[folder] && exists(name)
	}
}

func reasonToSkip(repo *git.Repo, untracked string) string {
	if strings.HasSuffix(untracked, "/") {
		return "It is a git repository of its own."
	}
	info, err := os.Lstat(repo.Abs(untracked))
	if err == nil && info.Mode().IsRegular() {
		if info.Size() > MaxUntrackedBytes {
			return "It is untracked and larger than 100 MiB."
		}
		var file *os.File
		if file, err = os.Open(repo.Abs(untracked)); err == nil {
			_ = file.Close()
		}
	}
	if errors.Is(err, fs.ErrPermission) {
		return "You do not have permission to read it."
	}
	return ""
}
