package review

import (
	"context"
	"io/fs"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Pending is what a commit of everything would take from one checkout.
type Pending struct {
	Changes []git.Change
	// Tree is what that commit would have. Files is all that is on disk, which in a main checkout includes the user's own edits.
	Tree, Files string
	Warnings    []string
}

// Uncommitted finds that out. It changes nothing.
func Uncommitted(ctx context.Context, a api.Agent, c worktree.Opened) (Pending, error) {
	s, err := choose(ctx, a, c, nil)
	if err != nil {
		return Pending{}, err
	}
	pending := Pending{Changes: s.changes, Tree: s.headTree, Files: s.now.Tree, Warnings: s.warnings}
	if len(s.changes) > 0 {
		pending.Tree, err = s.tree(ctx)
	}
	return pending, err
}

// Line is one of a file as a commit has it. The number 0 stands for the whole file.
type Line struct {
	Commit, Path string
	Number       int
	Side         api.DiffSide
}

// Place follows lines into their sides of the changes between two trees, as comments are followed. One that is not there comes back zero.
func Place(ctx context.Context, repo *git.Repo, from, to string, lines []Line) ([]Line, error) {
	files, err := repo.DiffNames(ctx, from, to)
	if err != nil {
		return nil, err
	}
	notes := make([]note, len(lines))
	for i, line := range lines {
		notes[i] = note{Comment: api.Comment{Line: line.Number, EndLine: line.Number}, Tree: line.Commit, Name: oplog.Name(line.Path)}
	}
	f, placed := newFollower(repo, slices.DeleteFunc(slices.Clone(notes), func(n note) bool { return !fs.ValidPath(string(n.Name)) })), make([]Line, len(lines))
	for i, n := range notes {
		if n.Tree == "" || n.Line < 0 || !fs.ValidPath(string(n.Name)) {
			continue
		}
		_, entry, err := f.fileOf(ctx, n, n.Tree)
		if err != nil {
			return nil, err
		}
		if n.Blob = entry.ID; !entry.Exists() || entry.Mode == git.ModeSubmodule {
			continue
		}
		tree, nameOf := to, func(file api.FileChange) string { return file.Path }
		if lines[i].Side == api.DiffOld {
			tree, nameOf = from, oldName
		}
		at, err := f.follow(ctx, n, tree)
		if err != nil {
			return nil, err
		}
		if file := slices.IndexFunc(files, func(file api.FileChange) bool { return nameOf(file) == at.path }); file >= 0 && at.found {
			placed[i] = Line{Path: files[file].Path, Number: at.line, Side: lines[i].Side}
		}
	}
	return placed, nil
}
