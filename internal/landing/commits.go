package landing

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/update"
)

// ownCommit is one that the agent made and that has not landed.
type ownCommit struct {
	id, tree, message string
	author            []string // as GIT_AUTHOR_ variables
	isMerge           bool
}

// wording lets the repository's hooks judge and amend a message that Spinney wrote.
type wording func(message string) (string, error)

// commit makes the commits that take the base branch from its tip to the combined files.
func (r *root) commit(ctx context.Context, word wording) (err error) {
	own, err := r.ownCommits(ctx)
	if err != nil {
		return err
	}
	switch r.rec.Method {
	case api.LandSquash:
		r.result, err = r.write(ctx, word, r.tree, r.squashMessage(own), r.tip)
	case api.LandRebase:
		r.result, err = r.rebase(ctx, word, own)
	default:
		r.result, err = r.merge(ctx, word, own)
	}
	return err
}

func (r *root) write(ctx context.Context, word wording, tree, message string, parents ...string) (string, error) {
	message, err := word(message)
	if err != nil {
		return "", err
	}
	return update.Commit{Tree: tree, Message: message, Parents: parents}.Make(ctx, r.Main)
}

func (r *root) message() string { return cmp.Or(r.rec.Message, r.rec.Title) }

// ownCommits lists them oldest first. What a merge brought in counts as that one commit.
func (r *root) ownCommits(ctx context.Context) (own []ownCommit, err error) {
	const fieldsEach = 7
	args := []string{"log", "-z", "--reverse", "--first-parent", "--no-show-signature", "--no-notes", "--encoding=UTF-8", "--date=raw",
		"--format=%H%x00%T%x00%P%x00%an%x00%ae%x00%ad%x00%B", r.head.Commit, "--not", r.tip, r.footing.Commit}
	fields, err := r.Main.Command(append(append(args, r.footing.LandedHeads...), "--")...).Records(ctx)
	for ; len(fields) >= fieldsEach; fields = fields[fieldsEach:] {
		own = append(own, ownCommit{
			id: fields[0], tree: fields[1], isMerge: strings.Contains(fields[2], " "), message: strings.TrimRight(fields[6], "\n"),
			author: []string{"GIT_AUTHOR_NAME=" + fields[3], "GIT_AUTHOR_EMAIL=" + fields[4], "GIT_AUTHOR_DATE=@" + fields[5]},
		})
	}
	return own, err
}

func (r *root) squashMessage(own []ownCommit) string {
	var subjects []string
	var last ownCommit
	for _, c := range own {
		if subject, _, _ := strings.Cut(c.message, "\n"); !c.isMerge {
			subjects, last = append(subjects, "* "+subject), c
		}
	}
	switch {
	case r.rec.Message != "" || len(subjects) == 0:
		return r.message()
	case len(subjects) == 1 && last.tree == r.files:
		return last.message
	}
	return r.message() + "\n\n" + strings.Join(subjects, "\n")
}

// branchIsClean reports whether the agent's branch would add nothing but its own new work to the base branch's history.
// Otherwise it may hold the user's uncommitted changes, commits that were taken off the base branch, work that has been squashed,
// or a submodule's commits that do not land.
func (r *root) branchIsClean(ctx context.Context) (bool, error) {
	start, err := r.Main.Tree(ctx, r.footing.Commit)
	if err != nil || start != r.footing.Files {
		return false, err
	}
	if unlanded, err := r.namesUnlandedCommits(ctx); err != nil || unlanded {
		return false, err
	}
	for _, commit := range append([]string{r.footing.Commit}, r.footing.LandedHeads...) {
		if held, err := r.Main.Contains(ctx, r.tip, commit); err != nil || !held {
			return false, err
		}
	}
	return true, nil
}

func (r *root) merge(ctx context.Context, word wording, own []ownCommit) (side string, err error) {
	clean, err := r.branchIsClean(ctx)
	if err != nil {
		return "", err
	}
	if clean {
		side, err = r.finish(ctx, word, r.head.Commit, r.files, nil)
	} else {
		side, err = r.replay(ctx, word, own)
	}
	if err != nil {
		return "", err
	}
	message := fmt.Sprintf("Merge branch '%s'\n\n%s", cmp.Or(r.head.Branch, r.Branch), r.message())
	return r.write(ctx, word, r.tree, message, r.tip, side)
}

// rebase leaves commits as they are if they already follow the tip in a line.
func (r *root) rebase(ctx context.Context, word wording, own []ownCommit) (string, error) {
	inLine, err := r.branchIsClean(ctx)
	if err == nil && inLine {
		inLine, err = r.Main.Contains(ctx, r.head.Commit, r.tip)
	}
	if err != nil {
		return "", err
	}
	for _, c := range own {
		inLine = inLine && !c.isMerge
	}
	if inLine {
		return r.finish(ctx, word, r.head.Commit, r.tree, nil)
	}
	return r.replay(ctx, word, own)
}

// replay makes the agent's commits again on the tip. Each gets the files that landing the agent at that commit would give,
// so a conflict that a later commit settled does not come back: the commit that has it is joined to the next.
func (r *root) replay(ctx context.Context, word wording, own []ownCommit) (string, error) {
	last, lastTree := r.tip, r.tipTree
	var joined []string
	for _, c := range own {
		tree, err := r.combinedAt(ctx, c)
		if err != nil {
			return "", err
		}
		if tree != lastTree && (!c.isMerge || len(joined) == 0 && tree != "") {
			joined = append(joined, c.message)
		}
		if tree == "" || tree == lastTree {
			continue
		}
		if last, err = (update.Commit{Tree: tree, Message: strings.Join(joined, "\n\n"), Parents: []string{last}, Author: c.author}).Make(ctx, r.Main); err != nil {
			return "", err
		}
		lastTree, joined = tree, nil
	}
	return r.finish(ctx, word, last, r.tree, joined)
}

// combinedAt returns the tip's files with the agent's work up to a commit, or "" if those conflict.
func (r *root) combinedAt(ctx context.Context, c ownCommit) (string, error) {
	footing, err := update.FootingOf(ctx, r.agent, r.Opened, c.id, r.tip)
	if err != nil {
		return "", err
	}
	// The commit may lack some of the footing, such as a later update, which must not look like its having been taken out.
	shared, err := r.Main.MergeBase(ctx, c.id, footing.Commit)
	if err == nil {
		shared, err = r.Main.Tree(ctx, shared)
	}
	if err != nil {
		return "", err
	}
	files, err := r.WithNestedOf(ctx, c.tree, shared)
	if err != nil {
		return "", err
	}
	whole, err := r.Main.MergeTrees(ctx, shared, footing.Files, files)
	if err != nil || len(whole.Conflicts) > 0 {
		return "", err
	}
	merged, err := r.Main.MergeTrees(ctx, footing.Tree, r.tipTree, whole.Tree)
	if err != nil || len(merged.Conflicts) > 0 {
		return "", err
	}
	if files != c.tree { // it records new work in a submodule root, and so is given the commit that lands there
		return r.WithNestedOf(ctx, merged.Tree, r.tree)
	}
	return merged.Tree, nil
}

// finish returns a commit that has these files: parent, or else a new one after it for the work that is uncommitted.
func (r *root) finish(ctx context.Context, word wording, parent, files string, joined []string) (string, error) {
	if committed, err := r.Main.Tree(ctx, parent); err != nil || committed == files {
		return parent, err
	}
	if r.rec.Message != "" || len(joined) == 0 {
		joined = append([]string{r.message()}, joined...)
	}
	return r.write(ctx, word, files, strings.Join(joined, "\n\n"), parent)
}
