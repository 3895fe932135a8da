package git

import (
	"context"
	"fmt"
	"strings"
)

// The modes that git gives the entries of a tree.
const (
	ModeFile       = "100644"
	ModeExecutable = "100755"
	ModeLink       = "120000"
	ModeSubmodule  = "160000"
)

// Entry is a file in a tree. The zero Entry is no file.
type Entry struct {
	Mode string
	ID   string
}

// Exists reports whether there is a file.
func (e Entry) Exists() bool { return e.Mode != "" }

// IsFile reports whether the entry is a regular file.
func (e Entry) IsFile() bool { return e.Mode == ModeFile || e.Mode == ModeExecutable }

// IsObjectID reports whether s is a full object ID, and so cannot be an option or a revision expression.
func IsObjectID(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
}

// EmptyTree returns the ID of the tree with no files, which every repository knows.
func (r *Repo) EmptyTree() string {
	if r.sha256 {
		return "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
	}
	return "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
}

// ZeroID returns the ID that stands for no object.
func (r *Repo) ZeroID() string { return strings.Repeat("0", len(r.EmptyTree())) }

// Tree returns the tree of a commit or tree. That of "", the HEAD of a new repository, is empty.
func (r *Repo) Tree(ctx context.Context, treeish string) (string, error) {
	if treeish == "" {
		return r.EmptyTree(), nil
	}
	ask := r.Command("rev-parse", "--verify", "--end-of-options", treeish+"^{tree}").Line
	if !r.isLoose(treeish) {
		return ask(ctx)
	}
	return r.derive(ctx, "tree of "+treeish, r.isLoose, ask)
}

// CommitTree makes one of Spinney's own commits, which need no identity and are never signed. Empty parents are left out.
func (r *Repo) CommitTree(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign"}
	for _, parent := range parents {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	return r.Command(append(args, tree)...).Stdin(strings.NewReader(message+"\n")).Env(
		"GIT_AUTHOR_NAME=Spinney", "GIT_AUTHOR_EMAIL=spinney@localhost",
		"GIT_COMMITTER_NAME=Spinney", "GIT_COMMITTER_EMAIL=spinney@localhost",
	).Line(ctx)
}

// CommitTreeOnce is CommitTree for a commit whose time means nothing, so that an earlier one like it will do.
func (r *Repo) CommitTreeOnce(ctx context.Context, tree, message string, parents ...string) (string, error) {
	return r.derive(ctx, fmt.Sprintf("commit %s %q %q", tree, parents, message), r.freshen, func(ctx context.Context) (string, error) {
		return r.CommitTree(ctx, tree, message, parents...)
	})
}

// EditTree returns tree with these entries set, or removed where they are zero.
func (r *Repo) EditTree(ctx context.Context, tree string, entries map[string]Entry) (string, error) {
	if len(entries) == 0 {
		return tree, nil
	}
	index, err := r.TreeIndex(ctx, tree)
	if err != nil {
		return "", err
	}
	defer index.Close()
	if err := index.Set(ctx, entries); err != nil {
		return "", err
	}
	return index.WriteTree(ctx)
}

// ParseStage reads "MODE ID STAGE\tPATH", as ls-files and merge-tree print an entry of an index.
func ParseStage(record string) (path, stage string, entry Entry) {
	facts, path, _ := strings.Cut(record, "\t")
	fields := strings.Fields(facts)
	return path, fields[2], Entry{Mode: fields[0], ID: fields[1]}
}
