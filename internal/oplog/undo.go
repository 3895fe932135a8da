package oplog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// Undo reverses an operation, named by a prefix of its ID or as Latest, and returns the new operation that did so.
// Edits made since are kept; if one clashes, the error is CodeConflict and nothing changes.
func (l *Log) Undo(ctx context.Context, id string) (api.Operation, error) {
	target, err := l.findDone(ctx, id)
	if err != nil {
		return api.Operation{}, err
	}
	if slices.ContainsFunc(target.Actions, func(a action) bool { return a.Index == nil && a.Tip == nil && (a.Ref == nil || !a.Ref.Idle) }) ||
		slices.ContainsFunc(target.Agents, func(m agentMove) bool { return m.Do.Placement != nil }) {
		return api.Operation{}, fmt.Errorf("operation %s changed more than files, staging and commits, and must be undone by running its opposite", target.ID)
	}
	repos, err := reopen(ctx, target.Places)
	if err != nil {
		return api.Operation{}, err
	}
	spec := Spec{Kind: api.OperationUndo, Undoes: target.ID, Agent: target.Agent, Writes: repos}
	if slices.ContainsFunc(target.Actions, func(a action) bool { return a.Ref != nil }) {
		if spec.Locks, err = reopen(ctx, target.Locks); err != nil {
			return api.Operation{}, err
		}
	}
	undo, err := l.Run(ctx, spec, func(d *Draft) error { return d.planUndo(ctx, target) })
	if err != nil {
		return api.Operation{}, err
	}
	return *undo, nil
}

// Undoable returns the operation with this ID or prefix, or the Latest, or says why it cannot be undone.
func (l *Log) Undoable(ctx context.Context, id string) (api.Operation, error) {
	rec, err := l.findDone(ctx, id)
	if err != nil {
		return api.Operation{}, err
	}
	return rec.Operation, nil
}

// beUndo marks the draft as the undo of an operation, if one is named. It runs under the lock, which another undo may have won.
func (d *Draft) beUndo(ctx context.Context, id string) error {
	if id == "" {
		return nil
	}
	target, err := d.log.findDone(ctx, id)
	if err != nil {
		return err
	}
	d.rec.Effect, d.rec.Kind = d.rec.Kind, api.OperationUndo
	d.rec.Undoes, d.rec.Summary = target.ID, undoSummary(target.Operation)
	return nil
}

func (l *Log) findDone(ctx context.Context, id string) (*record, error) {
	rec, err := l.find(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case rec.State == api.OperationUndone:
		return nil, api.Errorf(api.CodeRefused, "Operation %s is already undone. To bring it back, undo the undo; `spinney ops` lists it.", rec.ID)
	case rec.State == api.OperationFailed:
		return nil, api.Errorf(api.CodeRefused, "Operation %s failed and was rolled back, so there is nothing to undo.", rec.ID)
	case rec.State != api.OperationDone:
		return nil, api.Errorf(api.CodeRefused, "Operation %s has not finished. Wait for it, or restart Spinney to settle it.", rec.ID)
	case rec.Retraction:
		return nil, api.Errorf(api.CodeRefused, "Operation %s took back one that could not be carried out on the agent's host, so it cannot be undone. Run that one again.", rec.ID)
	case rec.Expired:
		return nil, api.Errorf(api.CodeRefused, "Operation %s can no longer be undone: what it saved was older than snapshotRetentionDays, and has been removed.", rec.ID)
	}
	return rec, nil
}

func undoSummary(target api.Operation) string {
	if target.Kind == api.OperationUndo {
		if original, ok := strings.CutPrefix(target.Summary, "Undo: "); ok {
			return "Redo: " + original
		}
		return "Undo: " + strings.TrimPrefix(target.Summary, "Redo: ")
	}
	return "Undo: " + target.Summary
}

func (d *Draft) planUndo(ctx context.Context, target *record) error {
	for _, move := range target.Agents {
		d.ChangeAgent(move.Undo, move.Do)
	}
	for i, then := range target.Places {
		if err := sameTenant(then, d.rec.Places[i]); err != nil {
			return err
		}
	}
	movesTip, err := d.undoActions(ctx, target)
	if err != nil {
		return err
	}
	for i, c := range d.Checkouts {
		c.Root = target.Places[i].Root
		if err := c.undoSteps(ctx, target); err != nil {
			return err
		}
		if c.Snapshot.Head != target.Places[i].Head && len(c.files) > 0 && !movesTip[i] {
			d.Warn("%s is on another commit than it was then. The undo changed its files, and left its commits alone.", c.Repo.Top)
		}
	}
	for _, move := range target.Bases {
		if err := d.Checkouts[move.Place].undoBase(ctx, move); err != nil {
			return err
		}
	}
	return nil
}

// undoActions returns the places whose tip it moves.
func (d *Draft) undoActions(ctx context.Context, target *record) (movesTip map[int]bool, err error) {
	movesTip = map[int]bool{}
	for _, a := range target.Actions {
		switch {
		case a.Tip != nil:
			movesTip[a.Tip.Place], err = true, d.Checkouts[a.Tip.Place].undoTip(ctx, a.Tip)
		case a.Ref != nil:
			err = d.undoBranch(ctx, a.Ref)
		default:
			err = d.Checkouts[a.Index.Place].undoIndex(ctx, a.Index, d.log.journalOf(target.ID))
		}
		if err != nil {
			return nil, err
		}
	}
	return movesTip, nil
}

func (c *Checkout) undoSteps(ctx context.Context, target *record) error {
	var conflicts []string
	for _, s := range target.Steps {
		switch name := string(s.Path); {
		case s.Place != c.place:
		case s.After.Kind == folder:
			c.prune[name] = true
		case s.Before.Kind == folder:
			c.restore[name] = s.Before.Mode
		default:
			if err := c.undoFile(ctx, s, c.draft.log.journalOf(target.ID)); errors.Is(err, errEdited) {
				conflicts = append(conflicts, name)
			} else if err != nil {
				return err
			}
		}
	}
	if len(conflicts) > 0 {
		return about(api.CodeConflict,
			"Nothing was undone, because later edits to %s in %s clash with it. Undo later operations or take back those edits, and try again.",
			conflicts, c.Repo.Top)
	}
	return nil
}

// undoFile plans the reverse of one step on top of what the path holds now, or returns errEdited.
func (c *Checkout) undoFile(ctx context.Context, s step, source journal) error {
	name, j := string(s.Path), c.draft.journal
	now, err := c.disk.look(name)
	if now = now.asFile(); err != nil || now == s.Before {
		return err
	}
	want, err := c.withoutStep(ctx, s, now, source)
	if err != nil {
		return err
	}
	if saved, err := j.capture(c.disk, name); err != nil {
		return err
	} else if saved.asFile() != now {
		return errChangedMeanwhile([]string{name}, c.Repo.Top)
	}
	c.put(name, now, want)
	return nil
}

// withoutStep journals and returns what a path would hold if the step had never happened.
func (c *Checkout) withoutStep(ctx context.Context, s step, now state, source journal) (state, error) {
	j := c.draft.journal
	if err := j.adopt(source, s.Before); err != nil {
		return state{}, errJournal(err, source)
	}
	want := s.restoring(now)
	switch {
	case now.sameContent(s.After):
		return want, nil
	case now.sameContent(s.Before) && s.After.Kind != file:
		return now, nil
	case now.Kind != file || s.Before.Kind != file || s.After.Kind != file:
		return state{}, errEdited
	case s.Before.Sum == s.After.Sum || now.Sum == s.Before.Sum:
		want.Sum = now.Sum
		return want, nil
	}
	return c.mergeOut(ctx, s, now, want.Mode, source)
}

// mergeOut merges raw lines, so it needs no git objects, and keeps line endings and ignored files as they are.
func (c *Checkout) mergeOut(ctx context.Context, s step, now state, mode fs.FileMode, source journal) (state, error) {
	j := c.draft.journal
	if info, err := c.disk.lstat(string(s.Path)); err != nil {
		return state{}, err
	} else if info == nil || info.Size() > snapshot.MaxUntrackedBytes {
		return state{}, errEdited
	}
	if err := j.adopt(source, s.After); err != nil {
		return state{}, errJournal(err, source)
	}
	if saved, err := j.capture(c.disk, string(s.Path)); err != nil {
		return state{}, err
	} else if saved != now {
		return state{}, errChangedMeanwhile([]string{string(s.Path)}, c.Repo.Top)
	}
	merged, clean, err := c.Repo.MergeFiles(ctx, j.path(s.After), j.path(now), j.path(s.Before))
	if err != nil {
		return state{}, err
	}
	if !clean {
		return state{}, errEdited
	}
	return j.addFile(merged, mode)
}

func errJournal(err error, source journal) error {
	return api.Errorf(api.CodeRefused,
		"Nothing was changed, because the saved files could not be copied: %v. Check the free disk space, and that %s is whole.", err, source)
}
