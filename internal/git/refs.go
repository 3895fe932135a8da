package git

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/spinney-app/spinney/backend/api"
)

// BranchPrefix starts the full name of every branch.
const BranchPrefix = "refs/heads/"

// Head is what a checkout has checked out.
type Head struct {
	Commit string `json:"commit"` // empty before the first commit
	Branch string `json:"branch"` // empty when detached
}

// String names the branch, or else the commit.
func (h Head) String() string {
	if h.Branch != "" {
		return h.Branch
	}
	return fmt.Sprintf("a detached HEAD at %.10s", h.Commit)
}

// SetHead points HEAD at a branch or, without one, at a commit. It touches no file, and not the index.
func (r *Repo) SetHead(ctx context.Context, to Head, reason string) error {
	if to.Branch != "" {
		return r.Command("symbolic-ref", "-m", reason, "HEAD", BranchPrefix+to.Branch).Run(ctx)
	}
	return r.Command("update-ref", "--no-deref", "-m", reason, "HEAD", to.Commit).Run(ctx)
}

// CheckedOutAt returns the top folders of the checkouts that have a branch checked out.
func (r *Repo) CheckedOutAt(ctx context.Context, branch string) ([]string, error) {
	records, err := r.Command("worktree", "list", "--porcelain", "-z").Records(ctx)
	var tops []string
	var top string
	for _, record := range records {
		if path, ok := strings.CutPrefix(record, "worktree "); ok {
			top = filepath.Clean(path)
		} else if record == "branch "+BranchPrefix+branch {
			if SameFile(top, r.CommonDir) {
				top = r.firstCheckout(ctx)
			}
			tops = append(tops, top)
		}
	}
	return tops, err
}

// firstCheckout is for a repository whose git folder is kept apart, as a submodule's is. Git lists that folder in place of the checkout.
func (r *Repo) firstCheckout(ctx context.Context) string {
	if r.GitDir == r.CommonDir {
		return r.Top
	}
	top, _ := r.Command("config", "--file", filepath.Join(r.CommonDir, "config"), "core.worktree").Line(ctx) // unset is an error to git
	if filepath.IsAbs(top) {
		return filepath.Clean(top)
	}
	return filepath.Join(r.CommonDir, top)
}

// Head reads HEAD, usually without starting git.
func (r *Repo) Head(ctx context.Context) (Head, error) {
	if ref, ok := r.readRef(plumbing.HEAD); ok {
		head := Head{Commit: ref.Hash().String()}
		if ref.Name().IsBranch() {
			head.Branch = strings.TrimPrefix(ref.Name().String(), BranchPrefix)
		}
		return head, nil
	}
	name, err := r.Command("symbolic-ref", "--quiet", "HEAD").Line(ctx)
	if err != nil && !ExitedWith(err, 1) {
		return Head{}, err
	}
	commit, err := r.Resolve(ctx, "HEAD")
	return Head{Commit: commit, Branch: strings.TrimPrefix(name, BranchPrefix)}, err
}

// Branch returns the commit that a branch points at, or "" if there is no such branch.
func (r *Repo) Branch(ctx context.Context, name string) (string, error) {
	if ref, ok := r.readRef(plumbing.NewBranchReferenceName(name)); ok {
		return ref.Hash().String(), nil
	}
	return r.Resolve(ctx, BranchPrefix+name)
}

// readRef trusts go-git only when it finds an answer: it cannot read every repository that git can.
func (r *Repo) readRef(name plumbing.ReferenceName) (*plumbing.Reference, bool) {
	if r.sha256 {
		return nil, false
	}
	dir := r.CommonDir
	if name == plumbing.HEAD {
		dir = r.GitDir
	}
	ref, err := dotgit.New(osfs.New(dir)).Ref(name)
	if err == nil && name == plumbing.HEAD && ref.Target().IsBranch() {
		return r.readRef(ref.Target())
	}
	return ref, err == nil && !ref.Hash().IsZero()
}

// Resolve returns the object that a revision names, or "" if it names none.
func (r *Repo) Resolve(ctx context.Context, revision string) (string, error) {
	id, err := r.Command("rev-parse", "--quiet", "--verify", "--end-of-options", revision).Line(ctx)
	if ExitedWith(err, 1) {
		return "", nil
	}
	return id, err
}

// SetRef durably points one of Spinney's own refs at a commit.
func (r *Repo) SetRef(ctx context.Context, ref, commit string) error {
	return r.Command("update-ref", "--no-deref", ref, commit).Run(ctx)
}

// RequireSettled refuses while a rebase, merge or the like waits to be continued in this checkout.
func (r *Repo) RequireSettled() error {
	if command := r.InProgress(); command != "" {
		return api.Errorf(api.CodeRefused,
			"A git %[1]s is in progress in %[2]s, so nothing was changed. Finish it, or run \"git %[1]s --abort\" there, and try again.", command, r.Top)
	}
	return nil
}

// RequireMerged is RequireSettled, and also refuses while the index has conflicts.
func (r *Repo) RequireMerged(ctx context.Context) error {
	if err := r.RequireSettled(); err != nil {
		return err
	}
	unmerged, err := r.Command("ls-files", "-z", "--unmerged").Records(ctx)
	if err == nil && len(unmerged) > 0 {
		return api.Errorf(api.CodeRefused, "%s has unresolved conflicts, so nothing was changed. Resolve them, \"git add\" the files, and try again.", r.Top)
	}
	return err
}

// InProgress names the git command that is waiting to be continued in this checkout, or returns "".
func (r *Repo) InProgress() string {
	for _, state := range []struct{ file, command string }{
		{"rebase-merge", "rebase"},
		{"rebase-apply/applying", "am"},
		{"rebase-apply", "rebase"},
		{"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"},
		{"REVERT_HEAD", "revert"},
	} {
		if exists(filepath.Join(r.GitDir, filepath.FromSlash(state.file))) {
			return state.command
		}
	}
	return ""
}
