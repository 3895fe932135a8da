package files

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/rooted"
	"github.com/spinney-app/spinney/internal/worktree"
)

const (
	// A smaller listing is made afresh for each request, and so is never stale.
	keptFrom    = 10_000
	keptFor     = 10 * time.Second
	listingTime = 30 * time.Second
	maxWalked   = 200_000
)

// Finder finds files by their names or their text. It keeps the names of a large root for the next few keystrokes.
type Finder struct {
	mu   sync.Mutex
	kept map[listingKey]*listing
}

type listingKey struct{ path, tree string }

type listing struct{ names func() ([]string, error) }

// namesIn returns the files that git does not ignore, from the root's own folder. The caller must not change them.
func (f *Finder) namesIn(ctx context.Context, roots *Roots, r *root, afresh bool) ([]string, error) {
	key := listingKey{r.checkout.Path, r.checkout.Changes.Tree}
	f.mu.Lock()
	shared := f.kept[key]
	if shared == nil || afresh {
		shared = &listing{}
		shared.names = sync.OnceValues(func() ([]string, error) {
			// The next keystroke cancels this request, and needs the same names.
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), listingTime)
			defer cancel()
			names, err := roots.listAll(ctx, r)
			if len(names) < keptFrom {
				f.forget(key, shared)
			} else {
				time.AfterFunc(keptFor, func() { f.forget(key, shared) })
			}
			return names, err
		})
		if f.kept == nil {
			f.kept = map[listingKey]*listing{}
		}
		f.kept[key] = shared
	}
	f.mu.Unlock()
	return shared.names()
}

func (f *Finder) forget(key listingKey, old *listing) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.kept[key] == old {
		delete(f.kept, key)
	}
}

func (r *Roots) listAll(ctx context.Context, in *root) ([]string, error) {
	if in.checkout.NotIsolated {
		return r.walk(ctx, in, "")
	}
	repo, err := worktree.OpenCheckout(ctx, in.checkout)
	if err != nil {
		return nil, err
	}
	// Each record is "? PATH" if untracked, and otherwise "TAG MODE OBJECT STAGE\tPATH".
	records, err := repo.Command("ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard", "--", path.Clean(in.Folder)).Records(ctx)
	if err != nil {
		return nil, err
	}
	names := make([]string, 0, len(records))
	for _, record := range records {
		name, untracked := strings.CutPrefix(record, "? ")
		if !untracked {
			_, name, _ = strings.Cut(record, "\t")
		}
		if in.Folder != "" {
			name = strings.TrimPrefix(name, in.Folder+"/")
		}
		if isRepository := strings.HasSuffix(name, "/") || !untracked && strings.HasPrefix(record[1:], " 160000 "); isRepository {
			inner, _ := r.walk(ctx, in, strings.TrimSuffix(name, "/")) // a submodule may not be checked out
			names = append(names, inner...)
		} else {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// walk lists a folder that git will not, and stays out of other roots, which have their own listings.
func (r *Roots) walk(ctx context.Context, in *root, folder string) (names []string, err error) {
	isOtherRoot := func(at rooted.Path, isDir bool) bool {
		return isDir && slices.ContainsFunc(r.list, func(other *root) bool { return other != in && other.at.Real() == at.Real() })
	}
	start := in.at.Below(folder)
	if isOtherRoot(start, true) {
		return nil, nil
	}
	err = rooted.Walk{Hidden: isOtherRoot}.Run(ctx, start, func(entry rooted.Entry) bool {
		if entry.Type.IsRegular() {
			names = append(names, path.Join(folder, entry.Rel))
		}
		return len(names) < maxWalked
	})
	return names, err
}

// listed is a file or folder in a listing.
type listed struct {
	root     *root
	rel      string
	label    string
	isFolder bool
}

func (l listed) path() string { return path.Join(l.root.Folder, l.rel) }

// all lists every root that is there. A file in a root that is inside another counts as the inner one's.
func (f *Finder) all(ctx context.Context, roots *Roots, afresh bool) (all []listed, err error) {
	for i, r := range roots.list {
		if r.missing != nil {
			continue
		}
		names, err := f.namesIn(ctx, roots, r, afresh)
		if err != nil {
			return nil, err
		}
		prefix, inner := "", roots.foldersInside(r)
		if i > 0 {
			prefix = r.Name + "/"
		}
		all = slices.Grow(all, len(names))
		for _, name := range names {
			if !slices.ContainsFunc(inner, func(folder string) bool { return strings.HasPrefix(name, folder) }) {
				all = append(all, listed{root: r, rel: name, label: prefix + name})
			}
		}
	}
	return all, ctx.Err()
}

func (r *Roots) foldersInside(outer *root) (folders []string) {
	for _, other := range r.list {
		if rel, inside := lexical.Below(outer.checkout.Path, other.checkout.Path); inside && rel != "." {
			folders = append(folders, rel+"/")
		}
	}
	return folders
}
