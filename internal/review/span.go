package review

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// span is a range of changes, opened. Two trees never change, so it is exactly what the user saw.
type span struct {
	worktree.Opened
	roots            Grouping
	from, to         string
	ignoreWhitespace bool
	files            []api.FileChange // with their real names, and without line counts
}

// openSpans opens a request's ranges or, without any, a scope as it is now.
func openSpans(ctx context.Context, a api.Agent, checkouts []worktree.Opened, ranges []api.Range, scope api.Scope) (spans []*span, err error) {
	if len(ranges) == 0 {
		if ranges, err = rangesNow(ctx, checkouts, scope); err != nil {
			return nil, err
		}
	}
	if len(ranges) > len(a.Checkouts) {
		return nil, api.Errorf(api.CodeInvalid, "There are more ranges than the agent has roots. Give those of one listing of its changes.")
	}
	for _, r := range ranges {
		c, found := checkoutOf(a, checkouts, r.Root)
		if !found {
			return nil, ErrNoRoot(r.Root)
		}
		s := &span{Opened: c, roots: GroupingOf(a, c), from: r.From, to: r.To, ignoreWhitespace: r.IgnoreWhitespace}
		if err := resolveTrees(ctx, c.Repo, &s.from, &s.to); err != nil {
			return nil, err
		}
		if s.files, err = c.Repo.DiffNames(ctx, s.from, s.to); err != nil {
			return nil, err
		}
		for i, file := range s.files {
			s.files[i].Root = s.roots.RootOf(file.Path)
		}
		spans = append(spans, s)
	}
	return spans, nil
}

func rangesNow(ctx context.Context, checkouts []worktree.Opened, scope api.Scope) (ranges []api.Range, err error) {
	for _, c := range checkouts {
		now, err := snapshot.Take(ctx, c.Repo)
		if err != nil {
			return nil, err
		}
		from, to, err := ends(ctx, c, now, nil, scope)
		if err != nil {
			return nil, err
		}
		ranges = append(ranges, api.Range{Root: c.Root, From: from, To: to})
	}
	return ranges, nil
}

func checkoutOf(a api.Agent, checkouts []worktree.Opened, root string) (worktree.Opened, bool) {
	if i := slices.IndexFunc(checkouts, func(c worktree.Opened) bool { return GroupingOf(a, c).Has(root) }); i >= 0 {
		return checkouts[i], true
	}
	return worktree.Opened{}, false
}

// ErrNoRoot is the error for a root in a request that has no changes to review.
func ErrNoRoot(root string) error {
	return api.Errorf(api.CodeInvalid, "%q is not a root of this agent that is in a repository. Use one from its changes.", root)
}

// Covers reports whether a name in a request stands for a file: it is the file, or a folder above it.
// Names that differ only in bytes which are not UTF-8 look the same to a client, so one stands for them all.
func Covers(name, file string) bool {
	return name == "." || strings.HasPrefix(AsSent(file)+"/", name+"/")
}

// reading is one thing that a path in a request could mean.
type reading struct {
	*span
	name string
}

// readings takes a path from the top of a repository, from the parent of several, or as an absolute one in either checkout.
func readings(a api.Agent, spans []*span, root, given string) (found []reading, err error) {
	if given == "" || strings.ContainsRune(given, 0) {
		return nil, api.Errorf(api.CodeInvalid, "%q is not a path. Give it as the agent's changes list it.", given)
	}
	if root != "" {
		if spans = slices.DeleteFunc(slices.Clone(spans), func(s *span) bool { return !s.roots.Has(root) }); len(spans) == 0 {
			return nil, ErrNoRoot(root)
		}
	}
	if filepath.IsAbs(given) {
		return innermost(spans, given), nil
	}
	if filepath.IsLocal(given) {
		for _, s := range spans {
			found = append(found, reading{s, path.Clean(AsSent(filepath.ToSlash(given)))})
		}
	}
	if root != "" {
		return found, nil
	}
	if parent := Parent(a); parent != "" {
		fromParent := innermost(spans, filepath.Join(parent, given))
		found = append(found, slices.DeleteFunc(fromParent, func(r reading) bool { return slices.Contains(found, r) })...)
	}
	return found, nil
}

func innermost(spans []*span, absolute string) (found []reading) {
	var nearest string
	for _, s := range spans {
		for _, top := range slices.Compact([]string{s.Main.Top, s.Repo.Top}) {
			if below, inside := lexical.Below(top, absolute); inside && len(top) >= len(nearest) {
				if len(top) > len(nearest) {
					found, nearest = nil, top
				}
				found = append(found, reading{s, AsSent(below)})
			}
		}
	}
	return found
}

// rival reports whether two readings mean different files, so that a request must say which.
func (r reading) rival(other reading) error {
	if r.Repo.Top == other.Repo.Top && r.name == other.name {
		return nil
	}
	return api.Errorf(api.CodeInvalid, "That could be %s or %s. Give its absolute path.", r.Main.Abs(r.name), other.Main.Abs(other.name))
}

func oldEntry(file api.FileChange) git.Entry { return git.Entry{Mode: file.OldMode, ID: file.OldBlob} }
func newEntry(file api.FileChange) git.Entry { return git.Entry{Mode: file.NewMode, ID: file.NewBlob} }
func oldName(file api.FileChange) string     { return cmp.Or(file.OldPath, file.Path) }

// about builds an error whose format takes the names of the paths.
func about(code api.Code, paths []string, format string) error {
	err := api.Errorf(code, format, git.NamePaths(paths))
	err.Paths = paths
	return err
}
