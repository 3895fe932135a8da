package worktree

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// Source is a main checkout to make a worktree of. Base and Changes are as in Options.
type Source struct {
	Repo    *git.Repo
	Base    string
	Changes *snapshot.Snapshot
}

// HasBase reports whether a repository knows the branch or commit that a worktree is to start from.
func HasBase(ctx context.Context, repo *git.Repo, base string) (bool, error) {
	_, err := resolveBase(ctx, repo, base)
	if api.HasCode(err, api.CodeInvalid) {
		return false, nil
	}
	return err == nil, err
}

// Set is one agent's worktrees, which lie in one folder as their main checkouts lie relative to one another.
type Set struct {
	layout
	members []*Worktree // each comes before those inside it
}

// CreateSet makes a worktree of each source, and a link to each of the roots that are not isolated, in
// Home/<workspace>/<name>. Each is on a new branch spinney/<name> that starts at its base and tracks nothing.
// A failure leaves nothing behind.
func CreateSet(ctx context.Context, sources []Source, notIsolated []string, opts Options) (*Set, error) {
	s := &Set{layout: layout{plain: notIsolated}}
	for _, source := range sources {
		w := &Worktree{main: source.Repo}
		if err := w.chooseStart(ctx, Options{Base: source.Base, Changes: source.Changes}); err != nil {
			return nil, err
		}
		s.members, s.tops = append(s.members, w), append(s.tops, source.Repo.Top)
	}
	slices.SortStableFunc(s.members, func(a, b *Worktree) int { return cmp.Compare(len(pathParts(a.main.Top)), len(pathParts(b.main.Top))) })
	if err := s.requireRoom(ctx); err != nil {
		return nil, err
	}
	// Registering and cleaning up are quick, and must not be cut in half.
	steady := context.WithoutCancel(ctx)
	registered, err := s.register(steady, opts)
	if err == nil {
		err = s.fill(ctx, !opts.NoHooks)
	}
	if err != nil {
		return nil, errors.Join(err, s.remove(steady, s.members[:registered], (*Worktree).remove))
	}
	return s, nil
}

// requireRoom refuses a repository whose place is taken by the files of another around it.
func (s *Set) requireRoom(ctx context.Context) error {
	for i, inner := range s.members {
		for _, outer := range s.members[:i] {
			path, nested := nestedPath(outer.main.Top, inner.main.Top)
			if !nested {
				continue
			}
			way := slices.AppendSeq([]string{path}, git.Folders(path))
			records, err := outer.main.Command(append([]string{"ls-tree", "-z", outer.Tree, "--"}, way...)...).Records(ctx)
			if err != nil {
				return err
			}
			for _, record := range records {
				if _, name, _ := strings.Cut(record, "\t"); slices.Contains(way, name) && !strings.HasPrefix(record, git.ModeSubmodule) {
					return api.Errorf(api.CodeRefused, "%s tracks %q, where the worktree of %s would go, so no agent was started. Leave one of the two out of the workspace.",
						outer.main.Top, name, inner.main.Top)
				}
			}
		}
	}
	return nil
}

// nestedPath returns the path, as git writes it, of a top folder inside another.
func nestedPath(outer, inner string) (string, bool) {
	path, err := filepath.Rel(outer, inner)
	return filepath.ToSlash(path), err == nil && path != "." && filepath.IsLocal(path)
}

// register returns how many of the worktrees git now knows of.
func (s *Set) register(ctx context.Context, opts Options) (int, error) {
	registering.Lock()
	defer registering.Unlock()
	if err := s.name(ctx, opts); err != nil {
		return 0, failed(s.members[0].main, err)
	}
	for i, w := range s.members {
		if err := w.register(ctx); err != nil {
			return i, failed(w.main, err)
		}
	}
	return len(s.members), nil
}

func (s *Set) name(ctx context.Context, opts Options) error {
	parent, err := parentFolder(s.members[0].main, opts)
	if err != nil {
		return err
	}
	names, err := takenNames(ctx, s.members, parent)
	if err != nil {
		return err
	}
	name, err := names.choose(opts)
	if err != nil {
		return err
	}
	l := s.layout
	l.folder = filepath.Join(parent, name)
	claim := Claim{Folder: l.folder}
	for _, w := range s.members {
		w.Path, w.Branch = l.place(w.main.Top), names.branch(w.main, name)
		w.made = w.Path
		claim.Worktrees = append(claim.Worktrees, claimed{Main: w.main.Top, Path: w.Path, Branch: w.Branch, Base: w.Base, Tree: w.Tree})
	}
	if opts.Announce != nil {
		if err := opts.Announce(claim); err != nil {
			return err
		}
	}
	s.layout = l
	return nil
}

// fill runs the hooks last, so that each finds the other roots in place.
func (s *Set) fill(ctx context.Context, hooks bool) error {
	if err := s.link(); err != nil {
		return failed(s.members[0].main, err)
	}
	steps := []func(*Worktree, context.Context) error{(*Worktree).checkOut}
	if hooks {
		steps = append(steps, (*Worktree).runHook)
	}
	for _, step := range steps {
		for _, w := range s.members {
			if err := step(w, ctx); err != nil {
				return failed(w.main, err)
			}
		}
	}
	return nil
}

// Folder returns the folder that holds the worktrees.
func (s *Set) Folder() string { return s.folder }

// Of returns the worktree that was made of a source.
func (s *Set) Of(main *git.Repo) *Worktree {
	return s.members[slices.IndexFunc(s.members, func(w *Worktree) bool { return w.main.Top == main.Top })]
}

// Abandon takes back worktrees that nothing has used. One that holds anything new, even an ignored file, is kept.
func (s *Set) Abandon(ctx context.Context) error {
	return s.remove(context.WithoutCancel(ctx), s.members, (*Worktree).abandon)
}

// Remove takes back worktrees that no agent was ever given, with whatever their hooks put in them.
func (s *Set) Remove(ctx context.Context) error {
	return s.remove(context.WithoutCancel(ctx), s.members, (*Worktree).remove)
}

func (s *Set) remove(ctx context.Context, members []*Worktree, removeOne func(*Worktree, context.Context) error) (err error) {
	for _, w := range slices.Backward(members) {
		err = errors.Join(err, removeOne(w, ctx))
	}
	if err == nil && s.folder != "" {
		registering.Lock()
		defer registering.Unlock()
		// With the last worktree gone the name may be free, and another agent's by now.
		if !holdsWorktree(s.folder) {
			clearLayout(s.folder)
		}
		_ = os.Remove(filepath.Dir(s.folder)) // only if it is empty
	}
	return err
}

func holdsWorktree(folder string) bool {
	entries, _ := os.ReadDir(folder)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return entry.Name() == ".git" || entry.IsDir() && holdsWorktree(filepath.Join(folder, entry.Name()))
	})
}
