package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Editing renames and deletes in an agent's roots, as operations that can be undone.
type Editing struct {
	Log   *oplog.Log
	Agent api.Agent
	Roots *Roots
	// InPlace says, under the operation's lock, whether the checkout is still the agent's to write.
	InPlace func([]worktree.Opened) error
}

// Delete removes a file, a folder, or a link but not what it leads to.
func (e Editing) Delete(ctx context.Context, request api.DeleteFile) (*api.Operation, error) {
	place, err := e.Roots.movable(request.Root, request.Path)
	if err != nil {
		return nil, err
	}
	what := lexical.PlainName(request.Path)
	return e.run(ctx, api.OperationDelete, "Delete "+what, place, func(d *oplog.Draft) error {
		e.tell(d, "deleted", what, place)
		return d.Checkouts[0].Remove(place.fromTop())
	})
}

// Rename moves a file, a link or a folder within its repository, and replaces nothing.
func (e Editing) Rename(ctx context.Context, request api.RenameFile) (*api.Operation, error) {
	from, err := e.Roots.movable(request.Root, request.Path)
	if err != nil {
		return nil, err
	}
	to, err := e.Roots.entry(request.Root, request.To)
	if err != nil {
		return nil, err
	}
	switch _, err := to.at.Stat(); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, to.explain(err)
	case to.root.Top != from.root.Top:
		return nil, api.Errorf(api.CodeInvalid, "%q is in another repository. Choose a name in the same one.", request.To)
	case err != nil && lexical.Within(from.at.Real(), to.at.Real()):
		return nil, api.Errorf(api.CodeInvalid, "%q cannot be moved into itself. Choose another name.", request.Path)
	}
	what := lexical.PlainName(request.Path) + " to " + lexical.PlainName(request.To)
	return e.run(ctx, api.OperationRename, "Rename "+what, from, func(d *oplog.Draft) error {
		e.tell(d, "renamed", what, from, to)
		return d.Checkouts[0].Rename(from.fromTop(), to.fromTop())
	})
}

func (e Editing) run(ctx context.Context, kind api.OperationKind, summary string, at Place, plan func(*oplog.Draft) error) (*api.Operation, error) {
	opened, err := worktree.OpenAll(ctx, []api.Checkout{at.root.checkout})
	if err != nil {
		return nil, err
	}
	spec := oplog.Spec{Kind: kind, Summary: fmt.Sprintf("%s in %q", summary, e.Agent.Title), Agent: e.Agent.ID}
	spec.Writes = append(spec.Writes, opened[0].Repo)
	return e.Log.Run(ctx, spec, func(d *oplog.Draft) error {
		if err := e.InPlace(opened); err != nil {
			return err
		}
		d.Checkouts[0].Root = at.root.Root
		return plan(d)
	})
}

// tell briefs the agent, which would otherwise look for the file where it was.
func (e Editing) tell(d *oplog.Draft, did, what string, places ...Place) {
	var names []string
	for _, place := range places {
		names = append(names, review.AgentsName(e.Agent, place.Abs()))
	}
	change := "The user " + did + " this on purpose."
	if len(names) > 1 {
		change = "The user " + did + " the first of these to the second."
	}
	d.ChangeAgent(
		oplog.AgentChange{Agent: e.Agent.ID, Notice: fmt.Sprintf("You %s %s.", did, what), Briefing: oplog.Briefing(change, names)},
		oplog.AgentChange{Notice: fmt.Sprintf("%s is back as it was.", lexical.PlainName(places[0].name)), Briefing: oplog.Briefing("The user put this back as it was.", names[:1])},
	)
}

// entry is Find, but takes a link at the end of the path for itself.
func (r *Roots) entry(rootName, name string) (Place, error) {
	if _, err := filepath.Localize(name); err != nil || name == "." {
		return Place{}, errNotAPath(name)
	}
	place, err := r.Find(rootName, path.Dir(name))
	if api.HasCode(err, api.CodeForbidden) {
		return Place{}, api.Errorf(api.CodeForbidden, "%q is not inside the agent's roots, or is git's own data. Use a terminal for it.", name)
	}
	if err != nil {
		return Place{}, err
	}
	if place.at, place.name = place.at.Below(path.Base(name)), name; place.at.InGit() {
		return Place{}, errInGit(name)
	}
	return place, nil
}

// movable finds an entry that exists, and that an operation can take away and give back.
func (r *Roots) movable(rootName, name string) (Place, error) {
	place, err := r.entry(rootName, name)
	if err != nil {
		return place, err
	}
	if _, err := place.at.Stat(); err != nil {
		return place, place.explain(err)
	}
	// Without regard to case, which the disk may ignore.
	holds := func(folder string) bool {
		return lexical.Within(strings.ToLower(place.at.Real()), strings.ToLower(folder))
	}
	home, _ := filepath.EvalSymlinks(r.home)
	switch {
	case place.root.checkout.NotIsolated:
		return place, api.Errorf(api.CodeRefused, "%q is in no repository, where Spinney could not undo this. Use a terminal for it.", name)
	case slices.ContainsFunc(r.list, func(each *root) bool { return each.missing == nil && holds(each.at.Real()) }):
		return place, api.Errorf(api.CodeRefused, "%q is or holds one of the agent's roots, which must stay where it is.", name)
	case r.home != "" && holds(home):
		return place, api.Errorf(api.CodeRefused, "%q is or holds Spinney's own data, which must stay where it is.", name)
	}
	return place, nil
}
