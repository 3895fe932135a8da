package git

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// Change is one path that differs between two trees.
type Change struct {
	Path     string
	From, To Entry
}

// Status says whether the path was added, deleted or modified.
func (c Change) Status() api.FileStatus {
	switch {
	case !c.From.Exists():
		return api.FileAdded
	case !c.To.Exists():
		return api.FileDeleted
	default:
		return api.FileModified
	}
}

// DiffTree prepares a comparison of two trees or commits that no diff setting or driver can alter.
func (r *Repo) DiffTree(from, to string, options []string, paths ...string) *Command {
	fixed := []string{"diff-tree", "-r", "--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=none"}
	return r.Command(slices.Concat(fixed, options, []string{"--end-of-options", from, to, "--"}, paths)...)
}

// Changes lists the paths that differ between two trees or commits. A rename is a deletion and an addition.
func (r *Repo) Changes(ctx context.Context, from, to string) ([]Change, error) {
	if from == to && r.isLoose(from) {
		return nil, nil
	}
	records, err := r.DiffTree(from, to, []string{"-z", "--raw", "--no-renames"}).Records(ctx)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for pair := range slices.Chunk(records, 2) {
		before, after, _ := parseRaw(pair[0])
		changes = append(changes, Change{Path: pair[1], From: before, To: after})
	}
	return changes, nil
}

// ChangesByPath is Changes as a map.
func (r *Repo) ChangesByPath(ctx context.Context, from, to string) (map[string]Change, error) {
	changes, err := r.Changes(ctx, from, to)
	byPath := make(map[string]Change, len(changes))
	for _, change := range changes {
		byPath[change.Path] = change
	}
	return byPath, err
}

// Diff describes the files that differ between two trees or commits, with renames and line counts.
func (r *Repo) Diff(ctx context.Context, from, to string) ([]api.FileChange, error) {
	return r.diff(ctx, from, to, "--numstat")
}

// DiffNames is Diff without what takes reading every file: line counts, and which are binary.
func (r *Repo) DiffNames(ctx context.Context, from, to string) ([]api.FileChange, error) {
	return r.diff(ctx, from, to)
}

// IgnoreWhitespace is the option by which lines that differ only in whitespace count as the same.
const IgnoreWhitespace = "--ignore-all-space"

// RecountIgnoringWhitespace corrects the line counts of files that Diff found between these trees.
func (r *Repo) RecountIgnoringWhitespace(ctx context.Context, from, to string, files []api.FileChange) error {
	records, err := r.DiffTree(from, to, []string{"-z", "--numstat", "--find-renames", IgnoreWhitespace}).Records(ctx)
	if err != nil {
		return err
	}
	for i := range files {
		files[i].Added, files[i].Removed = 0, 0 // git leaves out a file with nothing else
	}
	addCounts(files, records)
	for i, file := range files {
		edited := file.OldBlob != "" && file.NewBlob != "" && file.OldBlob != file.NewBlob
		files[i].WhitespaceOnly = edited && !file.Binary && file.Added+file.Removed == 0
	}
	return nil
}

func (r *Repo) diff(ctx context.Context, from, to string, options ...string) ([]api.FileChange, error) {
	if from == to && r.isLoose(from) {
		return []api.FileChange{}, nil
	}
	records, err := r.DiffTree(from, to, append(options, "-z", "--raw", "--find-renames")).Records(ctx)
	if err != nil {
		return nil, err
	}
	files := []api.FileChange{}
	for len(records) > 0 && strings.HasPrefix(records[0], ":") {
		before, after, letter := parseRaw(records[0])
		file := api.FileChange{Path: records[1], Status: statusOf(letter), OldMode: before.Mode, NewMode: after.Mode, OldBlob: before.ID, NewBlob: after.ID}
		records = records[2:]
		if file.Status == api.FileRenamed {
			file.OldPath, file.Path, records = file.Path, records[0], records[1:]
		}
		files = append(files, file)
	}
	addCounts(files, records)
	return files, nil
}

// addCounts reads "ADDED\tREMOVED\tPATH" records. A rename's has no path, and its two names follow.
func addCounts(files []api.FileChange, records []string) {
	byPath := make(map[string]*api.FileChange, len(files))
	for i := range files {
		byPath[files[i].Path] = &files[i]
	}
	for len(records) > 0 {
		fields := strings.SplitN(records[0], "\t", 3)
		path := fields[2]
		records = records[1:]
		if path == "" {
			path, records = records[1], records[2:]
		}
		if file := byPath[path]; file != nil {
			file.Binary = fields[0] == "-"
			file.Added, _ = strconv.Atoi(fields[0])
			file.Removed, _ = strconv.Atoi(fields[1])
		}
	}
}

// parseRaw reads ":MODE MODE ID ID STATUS".
func parseRaw(record string) (before, after Entry, status byte) {
	fields := strings.Fields(record[1:])
	entry := func(mode, id string) Entry {
		if mode == "000000" {
			return Entry{}
		}
		return Entry{Mode: mode, ID: id}
	}
	return entry(fields[0], fields[2]), entry(fields[1], fields[3]), fields[4][0]
}

func statusOf(letter byte) api.FileStatus {
	switch letter {
	case 'A':
		return api.FileAdded
	case 'D':
		return api.FileDeleted
	case 'R':
		return api.FileRenamed
	default:
		return api.FileModified
	}
}
