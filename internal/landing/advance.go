package landing

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/update"
	"github.com/spinney-app/spinney/internal/worktree"
)

var errRehearsed = errors.New("the landing was only rehearsed")

// rehearse finds what would keep the base branches from moving, before minutes are spent on the checks. It changes nothing.
func (t *attempt) rehearse(ctx context.Context) error {
	_, err := t.operate(ctx, func(*oplog.Draft) error { return errRehearsed })
	if errors.Is(err, errRehearsed) {
		return nil
	}
	return err
}

// advance moves the base branches to the commits that were checked.
func (t *attempt) advance(ctx context.Context) error {
	op, err := t.operate(ctx, func(d *oplog.Draft) error { return t.record(ctx, d) })
	if err != nil {
		return err
	}
	t.rec.landed(*op)
	return nil
}

// operate plans the move of each base branch, wherever that is checked out, and then lets finish have the last word.
func (t *attempt) operate(ctx context.Context, finish func(*oplog.Draft) error) (*api.Operation, error) {
	spec := oplog.Spec{Kind: api.OperationLand, Agent: t.agent.ID}
	places := map[*root]int{}
	var moving []api.LandingRoot
	var opened []worktree.Opened
	for _, r := range t.moving() {
		checkout, err := r.checkoutOfBase(ctx)
		if err != nil {
			return nil, err
		}
		if checkout == nil {
			spec.Locks = append(spec.Locks, r.Main)
		} else {
			places[r], spec.Writes = len(spec.Writes), append(spec.Writes, checkout)
		}
		moving, opened = append(moving, api.LandingRoot{Branch: r.BaseBranch}), append(opened, r.Opened)
	}
	spec.Summary = fmt.Sprintf("Land %q on %s", t.rec.Title, nameBranches(moving))
	op, err := t.Operations.Run(ctx, spec, func(d *oplog.Draft) error {
		if err := integrate.RequirePlace(ctx, t.q.everyAgent, t.agent, opened); err != nil {
			return err
		}
		if err := t.requireSameTips(ctx); err != nil {
			return err
		}
		for _, r := range t.moving() {
			var err error
			if place, checkedOut := places[r]; checkedOut {
				err = r.planCheckout(ctx, t.Operations, d.Checkouts[place])
			} else {
				err = d.MoveBranch(ctx, r.Main, r.BaseBranch, r.tip, r.result)
			}
			if err != nil {
				return err
			}
		}
		return finish(d)
	})
	if op != nil {
		for _, checkout := range spec.Writes {
			_ = checkout.Command("update-index", "-q", "--refresh").KeepingFlags().Run(context.WithoutCancel(ctx)) // only saves git rereading the files
		}
	}
	return op, err
}

// checkoutOfBase returns the checkout that is on the base branch, or nil.
func (r *root) checkoutOfBase(ctx context.Context) (*git.Repo, error) {
	tops, err := r.Main.CheckedOutAt(ctx, r.BaseBranch)
	switch {
	case err != nil || len(tops) == 0:
		return nil, err
	case slices.ContainsFunc(tops, func(top string) bool { return git.SameFile(top, r.Main.Top) }):
		return r.Main, nil
	}
	if top, err := git.FindTop(tops[0]); err == nil && git.SameFile(top, tops[0]) {
		if repo, err := git.Open(ctx, top); err == nil && git.SameFile(repo.CommonDir, r.Main.CommonDir) {
			return repo, nil
		}
	}
	return nil, api.Errorf(api.CodeRefused, "%s is checked out in %s, which is missing or broken, so nothing was landed. Put it back, or run \"git worktree prune\" in %s.", r.BaseBranch, tops[0], r.Main.Top)
}

// requireSameTips includes the roots that do not move, since their files were part of what was checked.
func (t *attempt) requireSameTips(ctx context.Context) error {
	for _, r := range t.roots {
		if !r.hasBranch() {
			continue
		}
		if now, err := r.Main.Branch(ctx, r.BaseBranch); err != nil {
			return err
		} else if now != r.tip {
			return errBaseMoved
		}
	}
	return nil
}

// record stores all that a restart needs in order to recognise the operation, before any of it happens.
func (t *attempt) record(ctx context.Context, d *oplog.Draft) error {
	for _, r := range t.moving() {
		if err := update.RecordLanding(ctx, t.agent, r.Opened, r.head.Commit, r.files, r.result); err != nil {
			return err
		}
		if i := slices.IndexFunc(t.rec.Roots, func(listed api.LandingRoot) bool { return listed.Root == r.Root }); i >= 0 {
			t.rec.Roots[i].From, t.rec.Roots[i].To = r.tip, r.result
		}
		d.Touched("Moved %s from %.10s to %.10s in %s.", r.BaseBranch, r.tip, r.result, r.Main.Top)
	}
	landed := t.rec.landedOn()
	d.ChangeAgent(
		oplog.AgentChange{Agent: t.agent.ID, Notice: landed + ".", LandedTurn: t.rec.Turns, Landing: &api.LandingSummary{ID: t.rec.ID, State: api.LandingLanded, Detail: landed}},
		oplog.AgentChange{Notice: "The landing was undone.", Landing: &api.LandingSummary{ID: t.rec.ID, State: api.LandingUndone}},
	)
	t.rec.Moving = d.ID()
	return t.Store.Write(ctx, func(tx *store.Tx) error { return t.rec.put(ctx, tx) })
}
