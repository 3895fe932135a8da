package carry

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Push makes a site's checkouts the same as those on this machine, and first makes them if the agent has none there.
// If they have changed since both were last the same, the error is CodeChangedMeanwhile.
func (c *Carrier) Push(ctx context.Context, peer Peer, request Request) (result Result, err error) {
	err = c.atHome(ctx, request.Agent, func(book *ledger, checkouts []api.Checkout) (err error) {
		if checkouts[firsts(checkouts)[0]].Path == "" {
			return errNoCopy(request.Agent)
		}
		result, err = c.push(ctx, peer, request, book, checkouts)
		return err
	})
	return result, err
}

// atHome gives do the agent's ledger, and its checkouts as this machine has them. Those of an agent with no copy have no Path.
func (c *Carrier) atHome(ctx context.Context, agent api.Agent, do func(*ledger, []api.Checkout) error) error {
	if agent.Shares() {
		return errShares(agent)
	}
	if _, _, err := worktree.Places(agent.Checkouts); err != nil {
		return err
	}
	return c.locked(ctx, "home "+agent.ID, func() error {
		book, err := c.openLedger(agent.ID, atHome)
		if err != nil {
			return err
		}
		if agent.Remote == nil {
			book.Made, book.Making = nil, false
		}
		checkouts := slices.Clone(agent.Checkouts)
		made := !book.Making && len(book.Made) == len(checkouts) && worktree.Owned(book.Made, agent.ID)
		for i := range checkouts {
			switch one := &checkouts[i]; {
			case one.NotIsolated:
				one.Path, one.Copy = one.Root, ""
			case agent.Remote == nil || one.Copy != "" && !book.Making && (!made || exists(one.Copy)):
				*one = one.Here()
			case made: // the caller never got to store it
				one.Path, one.Copy = book.Made[i].Path, ""
			default:
				one.Path = ""
			}
		}
		return explain(do(book, checkouts), atHome)
	})
}

func errNoCopy(agent api.Agent) error {
	return api.Errorf(api.CodeNeedsRepair, "This machine has no copy of the files of %q yet. Try again once its host can be reached.", agent.Title)
}

func (r Request) query(checkouts []api.Checkout) (query, error) {
	include, err := resolveIncludes(checkouts, r.Include)
	return query{Agent: r.Agent.ID, With: r.With, Moving: r.Moving, Include: include, Bases: basesOf(checkouts)}, err
}

func (c *Carrier) push(ctx context.Context, peer Peer, request Request, book *ledger, checkouts []api.Checkout) (Result, error) {
	request.report("Reading its files")
	all, err := c.outwards(ctx, request, book, checkouts)
	if err != nil {
		return Result{}, err
	}
	book.settleIncoming(all)
	sent := book.stateOf(all)
	d, err := newDelivery(request, checkouts, all, sent)
	if err != nil {
		return Result{}, err
	}
	d.Recent = book.recent()
	wished, err := call[wishes](ctx, peer, stepOffer, d, nil)
	if err == nil {
		err = checkWishes(wished.Wishes, d.Parts)
	}
	if err != nil {
		return Result{}, err
	}
	book.settleSent(wished.Delivered, nil)
	d.Wishes, d.Force, d.Expected = wished.Wishes, request.Force, []prints{book.Agreed.Prints}
	if book.Delivery != "" { // some of it may have arrived
		d.Expected = append(d.Expected, book.Sent.Prints)
	}
	book.Sent, book.Delivery, book.Incoming = sent, d.ID, agreement{}
	if err := book.save(); err != nil {
		return Result{}, err
	}

	request.report("Sending files")
	answer, err := call[receipt](ctx, peer, stepDeliver, d, func(w io.Writer) error {
		return all.ship(ctx, io.MultiWriter(w, &meter{report: request.report, verb: "Sending"}), d.Wishes)
	})
	if err == nil {
		err = checkPlaced(answer.Checkouts, checkouts)
	}
	if err != nil {
		return Result{}, err
	}
	for _, k := range keysOf(sent.Prints, answer.Prints) {
		there := answer.Prints[k]
		if !there.sameFiles(sent.Prints[k]) || !validLine(there.Branch) {
			return Result{}, errBadSite("a receipt for other files than those that it was given")
		}
		book.nameBranch(k, sent.Trees[k].Head.Branch, there.Branch)
	}
	result := resultOf(checkouts, answer.Checkouts, all, all.parts())
	result.Changed = answer.Changed
	for _, warning := range answer.Warnings[:min(len(answer.Warnings), maxWarnings)] {
		result.Warnings = append(result.Warnings, plain(warning))
	}
	return result, book.agree(book.stateOf(all))
}

// outwards reads all that goes to a site.
func (c *Carrier) outwards(ctx context.Context, request Request, book *ledger, checkouts []api.Checkout) (sources, error) {
	q, err := request.query(checkouts)
	if err != nil {
		return nil, err
	}
	all, err := read(ctx, checkouts)
	if err == nil {
		err = c.offer(ctx, all, checkouts, q)
	}
	if err == nil && q.Moving {
		if err = attachListed(ctx, all, checkouts, q.Include, true); err == nil {
			all, err = all.withDormant(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	if request.Agent.Remote == nil { // later, the agent's row is its site's word, which must not choose what is sent there
		book.BaseBranches = map[int]string{}
		for i, checkout := range checkouts {
			book.BaseBranches[i] = checkout.BaseBranch
		}
	}
	for _, s := range all {
		s.Settings = s.settings()
		if err := s.findShared(ctx, book.BaseBranches[s.Checkout], q.Moving); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (s *source) settings() *settings {
	if s.State == nil {
		return settingsOf(s.repo, s.config, nil)
	}
	return settingsOf(s.repo, s.config, s.State.filters, s.checkout.BaseBranch, s.checkout.Branch)
}

func newDelivery(request Request, checkouts []api.Checkout, all sources, sent agreement) (delivery, error) {
	places, around, err := worktree.Places(checkouts)
	if err != nil {
		return delivery{}, err
	}
	// Another machine's repository may have the same path, and nothing else in common.
	machine, _ := os.Hostname()
	identity := []string{machine, around}
	for _, place := range places {
		identity = append(identity, place.Top)
	}
	d := delivery{
		ID: api.NewID(), Agent: request.Agent.ID, With: request.With, Moving: request.Moving, Places: places,
		Repositories: fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%q %v", slices.Compact(identity), all[0].SHA256))),
	}
	d.Workspace, d.Name = namesOf(checkouts, places, checkouts[all[0].Checkout].Path, all[0].Checkout)
	for _, s := range all {
		p := *s.part
		if s.State != nil {
			theirs := *s.State
			theirs.Print = sent.Prints[s.key()]
			theirs.Head.Branch = theirs.Print.Branch
			p.State = &theirs
		}
		d.Parts = append(d.Parts, &p)
	}
	return d, nil
}

// namesOf returns what one end calls the folder of an agent's worktrees, given the path there of one checkout. The workspace is empty for a single root.
func namesOf(checkouts []api.Checkout, places []worktree.Place, dir string, checkout int) (workspace, folder string) {
	dir = filepath.ToSlash(dir)
	for above := path.Dir(places[checkout].Root); above != "."; above = path.Dir(above) {
		dir = path.Dir(dir)
	}
	if len(checkouts) > 1 {
		workspace = path.Base(path.Dir(dir))
	}
	return workspace, path.Base(dir)
}

// resultOf takes home's trees and branches from here, and what stayed behind from the source's parts.
func resultOf(checkouts []api.Checkout, there []placed, here sources, source []*part) Result {
	r := Result{Here: slices.Clone(checkouts), There: slices.Clone(checkouts), Trees: make([]string, len(checkouts)), Heads: make([]string, len(checkouts))}
	for i, c := range checkouts {
		r.There[i].Root, r.There[i].Path = there[i].Root, there[i].Path
		if c.NotIsolated {
			continue
		}
		s := here.find(keyOf(worktree.First(checkouts, i), "")).State
		r.Here[i].Branch, r.There[i].Branch, r.There[i].Kind = s.Head.Branch, there[i].Branch, api.CheckoutWorktree
		r.Trees[i], r.Heads[i] = s.Tree, s.Head.Commit
	}
	sum := sha256.New()
	for _, p := range source {
		if p.State == nil {
			continue
		}
		_, _ = fmt.Fprintf(sum, "%q %s\n", p.key(), p.State.Print.Files)
		if r.InProgress == "" {
			r.InProgress = p.State.InProgress
		}
		r.Skipped = append(r.Skipped, p.skipped(checkouts[p.Checkout].Root)...)
	}
	r.Print = fmt.Sprintf("%x", sum.Sum(nil))
	return r
}

func (p *part) skipped(root string) (all []api.Skipped) {
	for _, skip := range p.State.Skipped {
		all = append(all, api.Skipped{Root: root, Path: path.Join(string(p.Module), skip.Path), Reason: skip.Reason})
	}
	return all
}
