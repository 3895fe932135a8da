package worktree

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
)

const (
	maxBases      = 200
	fetchedPrefix = snapshot.RefPrefix + "fetched/"
	fetchPatience = 30 * time.Second
)

// Bases lists what a worktree of a repository can start from.
func Bases(ctx context.Context, repo *git.Repo) (api.Bases, error) {
	head, err := repo.Head(ctx)
	if err != nil {
		return api.Bases{}, err
	}
	bases := api.Bases{Current: head.Branch, Branches: []string{}}
	for _, prefix := range []string{git.BranchPrefix, "refs/remotes/"} {
		listed, err := repo.Command("for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)", prefix).Line(ctx)
		if err != nil {
			return api.Bases{}, err
		}
		names := slices.DeleteFunc(strings.Split(listed, "\n"), func(name string) bool {
			return name == "" || strings.HasPrefix(name, "spinney/") || strings.HasSuffix(name, "/HEAD")
		})
		bases.Branches = append(bases.Branches, names[:min(len(names), maxBases)]...)
	}
	changed, err := repo.Command("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules").Records(ctx)
	bases.Uncommitted = len(changed)
	return bases, err
}

// FetchBase fetches a branch's upstream into a ref of Spinney's own. The user's remote-tracking
// branches stay as they are, since `push --force-with-lease` takes those for what the user has seen.
func FetchBase(ctx context.Context, repo *git.Repo, branch string) (fetched api.FetchedBase, err error) {
	local, err := resolveBase(ctx, repo, branch)
	if err != nil || local.Branch == "" {
		return fetched, err
	}
	upstream, err := repo.Command("for-each-ref", "--format=%(upstream:short) %(upstream:remotename) %(upstream:remoteref)", git.BranchPrefix+local.Branch).Line(ctx)
	names := strings.Fields(upstream)
	if err != nil || len(names) != 3 || names[1] == "." {
		return fetched, err
	}
	ref := fetchedRef(names[0])
	patience, cancel := context.WithTimeout(ctx, fetchPatience)
	defer cancel()
	err = repo.Command("fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=",
		"--", names[1], "+"+names[2]+":"+ref).Env("SSH_ASKPASS_REQUIRE=never", "GIT_ASKPASS=").Run(patience)
	if err != nil {
		failure := api.Errorf(api.CodeGitFailed, "Could not fetch %s, so it may have newer commits. Run \"git fetch\" in %s to see why.", names[0], repo.Top)
		failure.Output = api.AsError(err).Output
		return fetched, failure
	}
	fetched.Upstream = names[0]
	if fetched.Commit, err = repo.Resolve(ctx, ref); err != nil {
		return fetched, err
	}
	counts, err := repo.Command("rev-list", "--left-right", "--count", local.Commit+"..."+fetched.Commit).Line(ctx)
	if err == nil {
		_, err = fmt.Sscan(counts, &fetched.Ahead, &fetched.Behind)
	}
	return fetched, err
}

// fetchedRef is named by a digest, so that the refs for "a" and "a/b" can both exist.
func fetchedRef(upstream string) string {
	return fmt.Sprintf("%s%x", fetchedPrefix, sha256.Sum224([]byte(upstream)))
}

// MergedRef holds the commit that a forge made when it merged a branch, which the user's own branches may not have yet.
func MergedRef(branch string) string {
	return fmt.Sprintf("%smerged/%x", snapshot.RefPrefix, sha256.Sum224([]byte(branch)))
}

// followerOf finds the local branch that work started from base belongs on: the one whose upstream base names, or
// is the fetched commit of. Where several follow one upstream, it is the one of the same name.
func followerOf(ctx context.Context, repo *git.Repo, base string) (branch string, err error) {
	listed, err := repo.Command("for-each-ref", "--format=%(refname) %(objectname) %(upstream:short)", git.BranchPrefix, fetchedPrefix).Line(ctx)
	for line := range strings.Lines(listed) {
		fields := strings.Fields(line)
		if len(fields) != 3 {
			continue
		}
		name, upstream := strings.TrimPrefix(fields[0], git.BranchPrefix), fields[2]
		follows := upstream == base || strings.Contains(listed, fetchedRef(upstream)+" "+base+" ")
		if follows && (branch == "" || strings.HasSuffix(upstream, "/"+name)) {
			branch = name
		}
	}
	return branch, err
}
