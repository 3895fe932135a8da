package git

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// ErrLongListing means that a tree names more paths than are allowed.
var ErrLongListing = errors.New("the tree's listing is too long")

// bytesPerRecord is about what a listing has for each path, beside the path.
const bytesPerRecord = 50

// outline is as much of a tree as says how long its listing is.
type outline struct {
	paths, bytes int64
	// folders are the trees in it that have yet to be counted.
	folders []subtree
}

type subtree struct {
	id        string
	nameBytes int64
}

// RequireListable fails with ErrLongListing if the full listing of one of these trees would be over maxBytes, or that of any
// commit which these commits lead to and no ref does. It lists none: ten small trees that name each other can hold a billion paths.
func (r *Repo) RequireListable(ctx context.Context, commits, trees []string, maxBytes int64) error {
	listed, err := r.Command("rev-list", "--format=%T", "--stdin", "--single-worktree", "--not", "--all").offline().stdinLines(commits).Line(ctx)
	if err != nil {
		return err
	}
	tops := slices.DeleteFunc(slices.Concat(strings.Split(listed, "\n"), trees), func(line string) bool { return !IsObjectID(line) })
	listed, err = r.Command("rev-list", "--objects", "--no-object-names", "--filter=blob:none", "--missing=allow-any", "--stdin").offline().stdinLines(tops).Line(ctx)
	if err != nil {
		return err
	}
	ids, outlines := strings.Fields(listed), map[string]*outline{}
	err = r.eachObject(ctx, "tree", ids, func(i int, size int64, content io.Reader) error {
		if size > maxBytes {
			return ErrLongListing
		}
		raw, err := io.ReadAll(content)
		if err == nil {
			outlines[ids[i]], err = outlineOf(raw, len(ids[i])/2)
		}
		return err
	})
	if err == nil && slices.ContainsFunc(ids, func(id string) bool { return !outlines[id].count(outlines, maxBytes) }) {
		return ErrLongListing
	}
	return err
}

// outlineOf reads a tree's entries, each of which is "MODE NAME", a zero and an ID.
func outlineOf(raw []byte, idBytes int) (*outline, error) {
	o := &outline{}
	for len(raw) > 0 {
		entry, rest, _ := bytes.Cut(raw, []byte{0})
		mode, name, named := bytes.Cut(entry, []byte(" "))
		if !named || len(rest) < idBytes {
			return nil, fmt.Errorf("a tree has the entry %.100q", entry)
		}
		if o.paths, o.bytes = o.paths+1, o.bytes+bytesPerRecord+int64(len(name)); bytes.HasPrefix(bytes.TrimLeft(mode, "0"), []byte("4")) {
			o.folders = append(o.folders, subtree{id: hex.EncodeToString(rest[:idBytes]), nameBytes: int64(len(name))})
		}
		raw = rest[idBytes:]
	}
	return o, nil
}

// count adds in its folders, once, and reports whether the listing fits.
func (o *outline) count(all map[string]*outline, maxBytes int64) bool {
	for _, folder := range o.folders {
		inner := all[folder.id]
		if inner == nil { // a partial clone has not fetched it
			continue
		}
		if !inner.count(all, maxBytes) || o.bytes > maxBytes {
			return false
		}
		o.paths, o.bytes = o.paths+inner.paths, o.bytes+inner.bytes+inner.paths*(folder.nameBytes+1)
	}
	o.folders = nil
	return o.bytes <= maxBytes
}
