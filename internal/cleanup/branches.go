package cleanup

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
)

var (
	branchPrefixes = []string{"spinney/", "spinney-"}
	numbering      = regexp.MustCompile(`(-\d+)+$`)
)

// ownBranch finds the branch that Spinney made for the worktree in the folder with this name.
// It must be named after the folder, and its reflog, if it has one, must start with Spinney.
func ownBranch(ctx context.Context, repo *git.Repo, folder, current string) (git.Head, error) {
	stem := func(name string) string { return numbering.ReplaceAllString(name, "") }
	var candidates []string
	for _, prefix := range branchPrefixes {
		if stem(current) == stem(prefix+folder) {
			candidates = append([]string{current}, candidates...)
		}
		candidates = append(candidates, prefix+folder)
	}
	for _, branch := range slices.Compact(candidates) {
		tip, err := repo.Branch(ctx, branch)
		if err != nil {
			return git.Head{}, err
		} else if tip == "" {
			continue
		}
		log, err := repo.Command("log", "--walk-reflogs", "--no-show-signature", "--format=%gs", git.BranchPrefix+branch, "--").Line(ctx)
		if first := log[strings.LastIndex(log, "\n")+1:]; err == nil && (log == "" || strings.HasPrefix(first, "spinney: ")) {
			return git.Head{Branch: branch, Commit: tip}, nil
		}
	}
	return git.Head{}, ctx.Err()
}

// branches is a repository's local branches at one moment.
type branches struct {
	tips map[string]string
	// busy holds those that a checkout is on, or is rebasing or bisecting.
	busy map[string]bool
}

func readBranches(ctx context.Context, repo *git.Repo) (*branches, error) {
	b := &branches{tips: map[string]string{}, busy: map[string]bool{}}
	refs, err := repo.Command("for-each-ref", "--format=%(objectname) %(refname)", git.BranchPrefix).Line(ctx)
	if err != nil {
		return nil, err
	}
	for line := range strings.SplitSeq(refs, "\n") {
		if tip, name, ok := strings.Cut(line, " "+git.BranchPrefix); ok {
			b.tips[name] = tip
		}
	}
	facts, err := repo.Command("worktree", "list", "--porcelain", "-z").Records(ctx)
	for _, fact := range facts {
		if name, ok := strings.CutPrefix(fact, "branch "+git.BranchPrefix); ok {
			b.busy[name] = true
		}
	}
	for _, gitDir := range append(entriesOf(repo), repo.CommonDir) {
		for _, file := range []string{"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"} {
			if name, err := os.ReadFile(filepath.Join(gitDir, file)); err == nil {
				b.busy[strings.TrimPrefix(strings.TrimSpace(string(name)), git.BranchPrefix)] = true
			}
		}
	}
	return b, err
}

// free reports whether a new branch can have this name. Branches are files, and many disks ignore case.
func (b *branches) free(name string) bool {
	wanted := strings.ToLower(name) + "/"
	for other := range b.tips {
		if other = strings.ToLower(other) + "/"; strings.HasPrefix(other, wanted) || strings.HasPrefix(wanted, other) {
			return false
		}
	}
	return !b.busy[name]
}

// newName names a branch after a worktree's folder.
func (b *branches) newName(folder string) string {
	prefix := branchPrefixes[0]
	for name := range b.tips {
		if strings.EqualFold(name, "spinney") {
			prefix = branchPrefixes[1]
		}
	}
	return firstFree(prefix+folder, func(name string) bool { return !b.free(name) })
}
