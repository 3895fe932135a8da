package promotion

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// planner fills one draft.
type planner struct {
	*exchange
	d     *oplog.Draft
	done  outcome
	seats []*seat
}

// seat is a main checkout that changes hands.
type seat struct {
	*oplog.Checkout
	now    *oplog.Saved
	parked *oplog.Saved // the user's own; the same as now unless an agent is leaving
	taken  bool         // an agent arrives
}

func (x *exchange) plan(ctx context.Context, d *oplog.Draft) error {
	if err := x.requireUnchanged(ctx); err != nil {
		return err
	}
	p := &planner{exchange: x, d: d, done: outcome{Returned: map[string]returned{}}}
	p.warn(x.warnings)
	for _, m := range x.leaving {
		if err := p.leave(ctx, m); err != nil {
			return err
		}
	}
	for _, m := range x.arriving {
		if err := p.arrive(ctx, m); err != nil {
			return err
		}
	}
	for _, s := range p.seats {
		if !s.taken {
			if err := p.giveBack(ctx, s); err != nil {
				return err
			}
		}
	}
	return d.Remember(p.done)
}

func (p *planner) checkout(repo *git.Repo) *oplog.Checkout {
	return p.d.Checkouts[slices.IndexFunc(p.d.Checkouts, func(c *oplog.Checkout) bool { return c.Repo.Top == repo.Top })]
}

// sides returns one pair's main checkout and worktree, both saved, and keeps the folders that the agent's roots need in them.
func (p *planner) sides(ctx context.Context, m *mover, pair worktree.Opened) (main *seat, own *oplog.Checkout, ownNow *oplog.Saved, err error) {
	i := slices.IndexFunc(p.seats, func(s *seat) bool { return s.Repo.Top == pair.Main.Top })
	if i < 0 {
		s := &seat{Checkout: p.checkout(pair.Main)}
		if s.now, err = s.Save(ctx); err != nil {
			return nil, nil, nil, err
		}
		s.Root, s.parked = pair.Root, s.now
		i, p.seats = len(p.seats), append(p.seats, s)
	}
	main, own = p.seats[i], p.checkout(pair.Repo)
	for _, c := range m.rootsOf(pair) {
		main.KeepFolder(c.Root)
		own.KeepFolder(c.Path)
	}
	ownNow, err = own.Save(ctx)
	return main, own, ownNow, err
}

// rootsOf returns the agent's checkouts that share one worktree.
func (m *mover) rootsOf(pair worktree.Opened) (checkouts []*api.Checkout) {
	for i, c := range m.home {
		if top, err := git.FindTop(c.Root); err == nil && top == pair.Main.Top && !c.NotIsolated {
			checkouts = append(checkouts, &m.home[i])
		}
	}
	return checkouts
}

// leftBehind describes what no snapshot holds, and so stays in the checkout where it is.
func leftBehind(ctx context.Context, pair worktree.Opened, repo *git.Repo, snap snapshot.Snapshot, except func(string) bool) (warnings []string, err error) {
	skipped, err := snapshot.LeftOut(ctx, repo, snap)
	for _, skip := range pair.WithoutNested(skipped) {
		if except == nil || !except(skip.Path) {
			warnings = append(warnings, fmt.Sprintf("%q stays in %s. %s", skip.Path, repo.Top, skip.Reason))
		}
	}
	return warnings, err
}

func (p *planner) warn(warnings []string) {
	for _, warning := range warnings {
		p.d.Warn("%s", warning)
	}
}

// briefing tells a harness of its new folders. Its conversation is full of the old ones.
func briefing(what string, from, to []api.Checkout) string {
	var text strings.Builder
	text.WriteString(what + " Your files have moved with you. Do not read or write the old folders any more:\n")
	for i, c := range to {
		if c.Path != from[i].Path {
			fmt.Fprintf(&text, "%q is now %q\n", from[i].Path, c.Path)
		}
	}
	return text.String()
}
