package worktree

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// ownerFile lies beside markFile, and holds the ID of the agent that a worktree is for. It is the
// proof where the agent's own row is none: before it has arrived from another host, and after it has left.
const ownerFile = "spinney-agent"

// Place is where a root, and the top of its repository, lie among a workspace's folders.
// Both are relative, with slashes, and start with the name of the folder around them all.
type Place struct {
	Root string `json:"root"`
	Top  string `json:"top"` // empty for a root that is not isolated
}

// Places returns those of each checkout's root, and the folder that they are relative to.
func Places(checkouts []api.Checkout) (places []Place, around string, err error) {
	l, tops, err := layoutOf(checkouts)
	if err != nil {
		return nil, "", err
	}
	around = l.tops[0]
	for range pathParts(l.place(around)) {
		around = filepath.Dir(around)
	}
	if l.folder = filepath.Base(around); !validName(l.folder) {
		l.folder = slug(l.folder)
	}
	for i, c := range checkouts {
		root, err := l.placeOfRoot(c, tops[i])
		if err != nil {
			return nil, "", err
		}
		place := Place{Root: filepath.ToSlash(root)}
		if !c.NotIsolated {
			place.Top = filepath.ToSlash(l.place(tops[i]))
		}
		places = append(places, place)
	}
	return places, around, nil
}

// layoutOf also returns the top of each checkout's main checkout.
func layoutOf(checkouts []api.Checkout) (l layout, tops []string, err error) {
	tops = make([]string, len(checkouts))
	for i, c := range checkouts {
		if c.NotIsolated {
			l.plain = append(l.plain, c.Root)
		} else if tops[i], err = git.FindTop(c.Root); err != nil {
			return l, nil, err
		} else if !slices.Contains(l.tops, tops[i]) {
			l.tops = append(l.tops, tops[i])
		}
	}
	if len(l.tops) == 0 {
		err = api.Errorf(api.CodeRefused, "None of the agent's folders is in a git repository, so it has no worktree. Start it in a workspace that has one.")
	}
	return l, tops, err
}

func (l layout) placeOfRoot(c api.Checkout, top string) (string, error) {
	if c.NotIsolated {
		return l.place(c.Root), nil
	}
	sub, err := subfolder(top, c.Root)
	return filepath.Join(l.place(top), sub), err
}

// Empty asks for an agent's worktrees with no files and no branch, which the caller then fills.
type Empty struct {
	// Options gives the Home and Workspace. Its Name is numbered if it is taken, and made a valid one if it is not.
	Options
	Agent string
	// Checkouts name the roots. Commits gives the HEAD of each that is the first in its repository.
	Checkouts []api.Checkout
	Commits   map[int]string
	// Chosen is given the checkouts with their paths before any exists, and can stop them.
	Chosen func([]api.Checkout) error
}

// Add makes the worktrees. RemoveOwned takes them back, also after a failure.
func (e Empty) Add(ctx context.Context) error {
	l, tops, err := layoutOf(e.Checkouts)
	if err != nil {
		return err
	}
	var members []*Worktree
	for _, top := range l.tops {
		main, err := git.Open(ctx, top)
		if err != nil {
			return err
		}
		members = append(members, &Worktree{main: main, Base: e.Commits[slices.Index(tops, top)]})
	}
	slices.SortStableFunc(members, func(a, b *Worktree) int { return cmp.Compare(len(a.main.Top), len(b.main.Top)) })

	registering.Lock()
	defer registering.Unlock()
	if l.folder, err = e.freeFolder(members[0].main); err != nil {
		return err
	}
	checkouts := slices.Clone(e.Checkouts)
	for i := range checkouts {
		c := &checkouts[i]
		if c.Path, c.Copy = c.Root, ""; !c.NotIsolated {
			c.Kind = api.CheckoutWorktree
			if c.Path, err = l.placeOfRoot(*c, tops[i]); err != nil {
				return err
			}
		}
	}
	if err := e.Chosen(checkouts); err != nil {
		return err
	}
	for _, w := range members {
		top := l.place(w.main.Top)
		// The force takes over the entry of an earlier worktree here, whose folder was deleted.
		if err := w.main.Command("worktree", "add", "--quiet", "--force", "--no-checkout", "--detach", "--", top, w.Base).Run(context.WithoutCancel(ctx)); err != nil {
			return err
		}
		if err := errors.Join(Mark(top), markOwner(top, e.Agent)); err != nil {
			return err
		}
	}
	return l.link()
}

func (e Empty) freeFolder(main *git.Repo) (string, error) {
	parent, err := parentFolder(main, e.Options)
	name := e.Name
	if !validName(name) {
		name = slug(name)
	}
	return filepath.Join(parent, firstFree(name, (&names{parent: parent}).taken)), err
}

func markOwner(top, agentID string) error {
	entry, ok := Entry(top)
	if !ok || !Marked(entry) {
		return api.Errorf(api.CodeNeedsRepair, "%s is no longer a worktree that Spinney made. Put that back, and try again.", top)
	}
	file, err := os.Create(filepath.Join(entry, ownerFile))
	if err != nil {
		return err
	}
	_, err = file.WriteString(agentID)
	return errors.Join(err, file.Sync(), file.Close())
}

// MarkOwned records that an agent's worktrees are its own, for Owned.
func MarkOwned(checkouts []api.Checkout, agentID string) error {
	for _, top := range worktreeTops(checkouts) {
		if !isOwned(top, agentID) {
			if err := markOwner(top, agentID); err != nil {
				return err
			}
		}
	}
	return nil
}

func isOwned(top, agentID string) bool {
	entry, ok := Entry(top)
	if !ok {
		return false
	}
	owner, _ := os.ReadFile(filepath.Join(entry, ownerFile))
	return string(owner) == agentID
}

// Owned reports whether all of these worktrees are there, and are still that agent's. It runs no git.
func Owned(checkouts []api.Checkout, agentID string) bool {
	tops := worktreeTops(checkouts)
	return len(tops) > 0 && !slices.ContainsFunc(tops, func(top string) bool { return !isOwned(top, agentID) })
}

func worktreeTops(checkouts []api.Checkout) (tops []string) {
	for _, c := range checkouts {
		if top, err := Top(c); err == nil && c.Kind == api.CheckoutWorktree {
			tops = append(tops, top)
		}
	}
	return tops
}

// RemoveOwned deletes those of the worktrees that are provably an agent's, whatever they hold,
// and git's entries for those whose folder is gone. It leaves their branches.
func RemoveOwned(ctx context.Context, home string, checkouts []api.Checkout, agentID string) error {
	checkouts = slices.SortedFunc(slices.Values(checkouts), func(a, b api.Checkout) int { return cmp.Compare(len(b.Root), len(a.Root)) })
	var folder string
	for _, c := range checkouts {
		top, err := Top(c)
		around, below := Folder(home, c)
		if err != nil || !below {
			continue
		}
		if _, err := os.Lstat(top); err == nil && !isOwned(top, agentID) {
			continue
		}
		main, err := git.Open(ctx, c.Root)
		if err == nil {
			err = removeAll(top)
		}
		if err != nil {
			return err
		}
		folder = around
		dropEntry(ctx, main, top)
	}
	return (&Set{layout: layout{folder: folder}}).remove(ctx, nil, nil)
}

func dropEntry(ctx context.Context, main *git.Repo, top string) {
	registering.Lock()
	defer registering.Unlock()
	if _, err := os.Lstat(top); err != nil { // else the name is another agent's by now
		_ = main.Command("worktree", "remove", "--force", "--", top).Run(ctx) // fails for one that was never added
	}
}
