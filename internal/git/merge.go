package git

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
)

// Merge is the result of a three-way merge of trees.
type Merge struct {
	Tree      string   // conflicted text files in it hold markers
	Conflicts []string // sorted
	// OursLabel and TheirsLabel follow the markers, and appear nowhere else.
	OursLabel, TheirsLabel string
}

// MergeTrees merges two trees that both came from base. It writes objects only.
func (r *Repo) MergeTrees(ctx context.Context, base, ours, theirs string) (merge Merge, err error) {
	switch {
	case base == theirs, ours == theirs:
		return Merge{Tree: ours}, nil
	case base == ours:
		return Merge{Tree: theirs}, nil
	}
	// Git 2.39 merges only commits, and finds their base itself.
	root, err := r.CommitTreeOnce(ctx, base, "base")
	if err != nil {
		return Merge{}, err
	}
	if merge.OursLabel, err = r.CommitTreeOnce(ctx, ours, "ours", root); err != nil {
		return Merge{}, err
	}
	if merge.TheirsLabel, err = r.CommitTreeOnce(ctx, theirs, "theirs", root); err != nil {
		return Merge{}, err
	}
	records, err := r.Command("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", merge.OursLabel, merge.TheirsLabel).Records(ctx)
	if err != nil && (!ExitedWith(err, 1) || len(records) < 2) {
		return Merge{}, err
	}
	merge.Tree = records[0]
	for _, path := range records[1:] {
		// A file that clashes with a folder is reported under the name that git moved it to.
		path = strings.TrimSuffix(strings.TrimSuffix(path, "~"+merge.OursLabel), "~"+merge.TheirsLabel)
		merge.Conflicts = append(merge.Conflicts, path)
	}
	slices.Sort(merge.Conflicts)
	merge.Conflicts = slices.Compact(merge.Conflicts)
	return merge, nil
}

// MergePreferringTheirs is MergeTrees, but a path in conflict becomes whatever it is in theirs.
func (r *Repo) MergePreferringTheirs(ctx context.Context, base, ours, theirs string) (string, error) {
	merge, err := r.MergeTrees(ctx, base, ours, theirs)
	if err != nil || len(merge.Conflicts) == 0 {
		return merge.Tree, err
	}
	changes, err := r.Changes(ctx, merge.Tree, theirs)
	if err != nil {
		return "", err
	}
	entries := map[string]Entry{}
	for _, change := range changes {
		_, conflicted := slices.BinarySearch(merge.Conflicts, change.Path)
		if conflicted || strings.HasSuffix(change.Path, "~"+merge.OursLabel) || strings.HasSuffix(change.Path, "~"+merge.TheirsLabel) {
			entries[change.Path] = change.To
		}
	}
	return r.EditTree(ctx, merge.Tree, entries)
}

// MergeFiles merges three files on disk by their raw lines. Binary files never merge cleanly.
func (r *Repo) MergeFiles(ctx context.Context, base, ours, theirs string) (merged []byte, clean bool, err error) {
	merged, err = r.Command("merge-file", "--stdout", "--quiet", "--", ours, base, theirs).Output(ctx)
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return nil, false, nil
	}
	return merged, err == nil, err
}

// MergeBase returns the newest commit that commit shares with any of others, or "".
func (r *Repo) MergeBase(ctx context.Context, commit string, others ...string) (string, error) {
	base, err := r.Command(append([]string{"merge-base", commit}, others...)...).Line(ctx)
	if ExitedWith(err, 1) {
		return "", nil
	}
	return base, err
}

// Contains reports whether a commit is another, or has it in its history.
func (r *Repo) Contains(ctx context.Context, commit, other string) (bool, error) {
	err := r.Command("merge-base", "--is-ancestor", other, commit).Run(ctx)
	if ExitedWith(err, 1) {
		return false, nil
	}
	return err == nil, err
}
