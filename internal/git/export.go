package git

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
)

// Export writes some of a tree's files into an empty folder as this checkout would hold them: with its
// line endings, through its filters. With ownAttributes, the tree's .gitattributes decide, not those on disk.
func (r *Repo) Export(ctx context.Context, tree string, paths []string, dir string, ownAttributes bool) error {
	if len(paths) == 0 {
		return nil
	}
	from := *r
	if ownAttributes {
		from.Top = dir // git turns to the index for attributes that the work tree lacks
	}
	index, err := from.TreeIndex(ctx, tree)
	if err != nil {
		return err
	}
	defer index.Close()
	return index.Command("checkout-index", "--prefix="+filepath.ToSlash(dir)+"/", "-z", "--stdin").StdinRecords(paths).Run(ctx)
}

// StoreFile stores content as the blob that "git add" would make of it at path.
func (r *Repo) StoreFile(ctx context.Context, path string, content io.Reader) (string, error) {
	return r.Command("hash-object", "-w", "--stdin", "--path="+path).Stdin(content).Line(ctx)
}

// StoreBlob stores content exactly as it is.
func (r *Repo) StoreBlob(ctx context.Context, content string) (string, error) {
	return r.Command("hash-object", "-w", "--stdin", "--no-filters").Stdin(strings.NewReader(content)).Line(ctx)
}

// BlobSizes returns the size of each blob, in order.
func (r *Repo) BlobSizes(ctx context.Context, ids []string) ([]int64, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	output, err := r.Command("cat-file", "--buffer", "--batch-check=%(objectsize)").Stdin(strings.NewReader(strings.Join(ids, "\n") + "\n")).Line(ctx)
	if err != nil {
		return nil, err
	}
	var sizes []int64
	for line := range strings.SplitSeq(output, "\n") {
		size, err := strconv.ParseInt(line, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("reading a blob's size in %s: %s", r.Top, line)
		}
		sizes = append(sizes, size)
	}
	return sizes, nil
}

// Entries returns every file in a tree, by path.
func (r *Repo) Entries(ctx context.Context, tree string) (map[string]Entry, error) {
	records, err := r.Command("ls-tree", "-r", "-z", "--full-tree", tree).Records(ctx)
	return parseTree(records), err
}
