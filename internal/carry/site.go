package carry

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Answer is a site's end of one step of an exchange. The step is what follows Route.
func (c *Carrier) Answer(ctx context.Context, step string, request io.Reader, answer io.Writer) (err error) {
	switch step {
	case stepOffer:
		err = serve(ctx, request, answer, c.answerOffer)
	case stepDeliver:
		err = serve(ctx, request, answer, func(ctx context.Context, d delivery) (receipt, error) { return c.receive(ctx, d, request) })
	case stepDescribe:
		err = serve(ctx, request, answer, c.describe)
	case stepConfirm:
		err = serve(ctx, request, answer, c.noteConfirmed)
	case stepPreview:
		err = serve(ctx, request, answer, c.answerPreview)
	case stepTidy:
		err = serve(ctx, request, answer, func(ctx context.Context, t tidying) (bool, error) { return c.Tidy(ctx, t.Agent, t.Force) })
	case stepFetch:
		var o order
		if err = readMessage(request, &o); err == nil {
			err = c.dispatch(ctx, o, answer)
		}
	default:
		err = api.Errorf(api.CodeVersionMismatch, "The host's Spinney does not know the step %q. Bring both to the same version.", step)
	}
	_, _ = io.Copy(io.Discard, request) // home hears of a failure only once it has sent everything
	return explain(err, atSite)
}

func serve[In, Out any](ctx context.Context, request io.Reader, answer io.Writer, handle func(context.Context, In) (Out, error)) error {
	var in In
	if err := readMessage(request, &in); err != nil {
		return err
	}
	out, err := handle(ctx, in)
	if err != nil {
		return err
	}
	return writeMessage(answer, out)
}

// atSite gives do an agent's ledger, and its checkouts if it has any here.
func (c *Carrier) atSite(ctx context.Context, agentID string, do func(*ledger, []api.Checkout) error) error {
	return c.locked(ctx, "site "+agentID, func() error {
		book, err := c.openLedger(agentID, atSite)
		if err != nil {
			return err
		}
		if !book.Making && worktree.Owned(book.Made, agentID) {
			return do(book, slices.Clone(book.Made))
		}
		// It began here. The row of one that has left, or was discarded, names folders that may be another's by now.
		agent, err := store.Get(ctx, c.opts.Store, func(tx *store.Tx) (api.Agent, error) { return tx.Agent(agentID) })
		if err != nil && !api.HasCode(err, api.CodeNotFound) {
			return err
		}
		if err != nil || agent.Host != api.HostLocal || agent.Discarded != nil || agent.Shares() || book.Making {
			return do(book, nil)
		}
		return do(book, agent.Checkouts)
	})
}

func errNotHere() error {
	return api.Errorf(api.CodeNeedsRepair, "The agent's worktree is no longer on its host. If it was discarded there, restore it. Otherwise take the agent over, from its copy on this machine.")
}

// Placed returns, at a site, the checkouts that Push made for an agent.
func (c *Carrier) Placed(agentID string) ([]api.Checkout, bool) {
	book, err := c.openLedger(agentID, atSite)
	if err != nil || book.Making || !worktree.Owned(book.Made, agentID) {
		return nil, false
	}
	return book.Made, true
}

// asTarget gives do the site ready to take a delivery.
func (c *Carrier) asTarget(ctx context.Context, d delivery, do func(*target, *ledger) error) error {
	return c.atSite(ctx, d.Agent, func(book *ledger, checkouts []api.Checkout) error {
		t := &target{Carrier: c, where: atSite, agents: append([]string{d.Agent}, d.With...), checkouts: checkouts, depots: c.path("submodules")}
		defer t.close()
		var err error
		if len(checkouts) != len(d.Places) {
			if !d.Force && d.Expected != nil && len(d.Expected[0]) > 0 && !d.Moving {
				return errNotHere()
			}
			t.checkouts, err = c.makeRepositories(ctx, d)
		}
		if err == nil {
			err = t.expect(ctx, d.Parts)
		}
		if err == nil {
			err = do(t, book)
		}
		if err != nil {
			return withWarnings(explain(err, atSite), t.warnings)
		}
		return nil
	})
}

func (c *Carrier) answerOffer(ctx context.Context, d delivery) (answer wishes, err error) {
	err = c.asTarget(ctx, d, func(t *target, book *ledger) (err error) {
		answer.Delivered = book.Delivery
		answer.Wishes, err = t.wishes(ctx, d.Recent)
		return err
	})
	return answer, err
}

func (c *Carrier) receive(ctx context.Context, d delivery, cargo io.Reader) (answer receipt, err error) {
	if err := checkWishes(d.Wishes, d.Parts); err != nil {
		return answer, err
	}
	err = c.asTarget(ctx, d, func(t *target, book *ledger) error {
		listed := listedIn(d.Parts)
		if err := t.unload(ctx, cargo, d.Wishes); err != nil {
			return err
		}
		if err := errors.Join(t.load(ctx), t.furnish(ctx, d.Moving)); err != nil {
			return err
		}
		if err := t.take(ctx, d, book); err != nil {
			return err
		}
		now := agreementOf(t.now.parts())
		answer = receipt{Checkouts: placesOf(t.checkouts, t.now), Prints: now.Prints, Changed: t.changed, Warnings: t.warnings}
		if book.Delivery, book.Agreed = d.ID, now; d.Moving {
			book.Listed = listed
		}
		return book.claim(t.checkouts, d.Agent, d.With)
	})
	return answer, err
}

func (t *target) take(ctx context.Context, d delivery, book *ledger) (err error) {
	if !t.hasWorktrees() {
		return t.makeWorktrees(ctx, book, worktree.Options{Workspace: d.Workspace, Name: d.Name}, d.Moving)
	}
	if t.now, err = read(ctx, t.checkouts); err != nil {
		return err
	}
	now, known := agreementOf(t.now.parts()).Prints, slices.Concat(d.Expected, []prints{agreementOf(d.Parts).Prints})
	if len(differing(now, known...)) > 0 && !d.Force {
		return errChanged(atSite)
	}
	if err := t.saveChanged(ctx, differing(now, append(known, book.Agreed.Prints)...)); err != nil {
		return err
	}
	if err := t.overwrite(ctx, now); err != nil || !t.changed {
		return err
	}
	return t.verify(ctx, d.Moving)
}

// claim saves the ledger with the agent's checkouts, which its row no longer names once it has left.
func (l *ledger) claim(checkouts []api.Checkout, agentID string, with []string) error {
	if err := worktree.MarkOwned(checkouts, agentID); err != nil {
		return err
	}
	l.Made = checkouts
	l.With = slices.Compact(slices.Sorted(slices.Values(append(l.With, with...))))
	return l.save()
}

func listedIn(parts []*part) (listed []key) {
	for _, p := range parts {
		for _, file := range p.Listed {
			listed = append(listed, p.key()+"/"+file.Path)
		}
	}
	slices.Sort(listed)
	return listed
}

func placesOf(checkouts []api.Checkout, now sources) (places []placed) {
	for i, c := range checkouts {
		one := placed{Root: c.Root, Path: c.Path}
		if s := now.find(keyOf(worktree.First(checkouts, i), "")); s != nil {
			one.Branch = s.State.Head.Branch
		}
		places = append(places, one)
	}
	return places
}

func (c *Carrier) describe(ctx context.Context, q query) (answer description, err error) {
	err = c.atSite(ctx, q.Agent, func(book *ledger, checkouts []api.Checkout) error {
		if len(checkouts) != len(q.Bases) {
			return errNotHere()
		}
		for i, wanted := range q.Settings {
			main, err := git.Open(ctx, checkouts[i].Root)
			if err == nil && c.isOwn(main) {
				err = c.configure(ctx, main, wanted)
			}
			if err != nil {
				return err
			}
		}
		all, err := read(ctx, checkouts)
		if err == nil {
			err = c.offer(ctx, all, checkouts, q)
		}
		if err == nil && q.Moving {
			err = attachListed(ctx, all, checkouts, q.Include, false)
		}
		for _, s := range all {
			if err == nil {
				err = s.findKnown(ctx)
			}
			if err == nil && q.Strays && s.Module == "" {
				err = c.findStrays(ctx, s)
			}
		}
		if err != nil {
			return err
		}
		answer = description{Checkouts: placesOf(checkouts, all), Parts: all.parts(), Delivered: book.Delivery}
		if !q.Moving {
			return nil
		}
		return book.claim(checkouts, q.Agent, q.With)
	})
	return answer, err
}

// noteConfirmed is what lets Tidy remove files. That they were described does not mean that they arrived.
func (c *Carrier) noteConfirmed(ctx context.Context, has confirmation) (struct{}, error) {
	return struct{}{}, c.atSite(ctx, has.Agent, func(book *ledger, _ []api.Checkout) error {
		book.Agreed, book.Listed = agreement{Prints: has.Prints}, has.Listed
		return book.save()
	})
}

// dispatch sends the cargo for parts that describe gave a moment ago.
func (c *Carrier) dispatch(ctx context.Context, o order, w io.Writer) error {
	if err := checkWishes(o.Wishes, o.Parts); err != nil {
		return err
	}
	return c.atSite(ctx, o.Agent, func(_ *ledger, checkouts []api.Checkout) error {
		opened, err := openCheckouts(ctx, checkouts)
		if err != nil {
			return err
		}
		var all sources
		for i, p := range o.Parts {
			s := &source{part: p, checkout: opened[p.Checkout], repo: opened[p.Checkout].Repo}
			if s.repo != nil && p.Module != "" {
				s.repo, err = openSubmodule(ctx, s.repo, string(p.Module))
			}
			if err == nil && s.repo == nil {
				err = errChanged(atSite)
			}
			if err == nil && len(o.Wishes[i].Large) > 0 {
				s.config, err = s.repo.Config(ctx)
			}
			if err != nil {
				return err
			}
			all = append(all, s)
		}
		return all.ship(ctx, w, o.Wishes)
	})
}
