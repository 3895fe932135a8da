package git

import (
	"context"
	"os"
	"path/filepath"
)

// OutsideSparse returns those of a tree's paths that a sparse checkout leaves off the disk. They need not be in its index.
func (r *Repo) OutsideSparse(ctx context.Context, paths []string) (outside []string, err error) {
	if len(paths) == 0 {
		return nil, nil
	}
	if sparse, _ := r.Command("config", "--type=bool", "core.sparseCheckout").Line(ctx); sparse != "true" { // unset is an error to git
		return nil, ctx.Err()
	}
	// Git 2.39 applies the patterns only as it checks out, so it is given empty files and a scratch folder.
	empty, err := r.StoreBlob(ctx, "")
	if err != nil {
		return nil, err
	}
	entries := make(map[string]Entry, len(paths))
	for _, path := range paths {
		entries[path] = Entry{Mode: ModeFile, ID: empty}
	}
	tree, err := r.EditTree(ctx, r.EmptyTree(), entries)
	if err != nil {
		return nil, err
	}
	scratch := *r
	index, err := scratch.NewIndex()
	if err != nil {
		return nil, err
	}
	defer index.Close()
	scratch.Top = filepath.Join(index.dir, "files")
	if err := os.Mkdir(scratch.Top, 0o700); err != nil {
		return nil, err
	}
	if err := index.Command("read-tree", "-m", "-u", tree).Run(ctx); err != nil {
		return nil, err
	}
	records, err := index.Command("ls-files", "-z", "-t").Records(ctx)
	for _, record := range records {
		if record[0] == 'S' {
			outside = append(outside, record[2:])
		}
	}
	return outside, err
}
