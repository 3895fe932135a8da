package carry

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/worktree"
)

// pulling is one Pull.
type pulling struct {
	*target
	peer    Peer
	request Request
	book    *ledger
	theirs  description
}

// Pull makes the agent's worktrees on this machine the same as its site's, and brings its checkpoints. It makes
// them if there are none. If both ends have changed since they were last the same, the error is CodeChangedMeanwhile.
func (c *Carrier) Pull(ctx context.Context, peer Peer, request Request) (result Result, err error) {
	err = c.atHome(ctx, request.Agent, func(book *ledger, checkouts []api.Checkout) (err error) {
		t := &target{Carrier: c, where: atHome, agents: append([]string{request.Agent.ID}, request.With...), checkouts: checkouts}
		defer t.close()
		p := &pulling{target: t, peer: peer, request: request, book: book}
		if result, err = p.pull(ctx); err != nil {
			return withWarnings(explain(err, atHome), t.warnings)
		}
		return nil
	})
	return result, err
}

// withWarnings keeps a failure from hiding that something was set aside or saved before it.
func withWarnings(err error, warnings []string) error {
	if len(warnings) == 0 {
		return err
	}
	described := *api.AsError(err)
	for _, warning := range warnings {
		described.Message += " " + warning
	}
	return &described
}

func (p *pulling) pull(ctx context.Context) (Result, error) {
	if err := p.readCopy(ctx); err != nil {
		return Result{}, err
	}
	if err := p.ask(ctx); err != nil {
		return Result{}, err
	}
	there, listed := agreementOf(p.theirs.Parts), listedIn(p.theirs.Parts)
	p.book.settleIncoming(p.now)
	p.book.settleSent(p.theirs.Delivered, there.Prints)
	here := p.book.stateOf(p.now)
	if err := p.book.save(); err != nil {
		return Result{}, err
	}
	edited, err := p.judge(here, there.Prints)
	if err != nil {
		return Result{}, err
	}
	if err := p.fetch(ctx); err != nil {
		return Result{}, err
	}
	leave := len(edited) > 0 && !p.request.Force
	if !leave {
		if err := p.write(ctx, here.Prints, there, edited); err != nil {
			return Result{}, err
		}
	}
	if !leave && p.request.Moving {
		_, _ = call[struct{}](ctx, p.peer, stepConfirm, confirmation{Agent: p.agents[0], Prints: there.Prints, Listed: listed}, nil) // unheard, the site keeps its files
	}
	result := resultOf(p.checkouts, p.theirs.Checkouts, p.now, p.theirs.Parts)
	result.Changed, result.Edited, result.Warnings = p.changed, leave, p.warnings
	return result, nil
}

// readCopy leaves now empty if the copy is still to be made, as it is once the user has deleted it.
func (p *pulling) readCopy(ctx context.Context) (err error) {
	if slices.ContainsFunc(p.checkouts, func(c api.Checkout) bool { return c.Kind != api.CheckoutWorktree && !c.NotIsolated }) {
		return api.Errorf(api.CodeRefused, "%q works in your main checkout, which is never overwritten from another host. Move it to a worktree first.", p.request.Agent.Title)
	}
	first := p.checkouts[firsts(p.checkouts)[0]]
	if folder, ok := worktree.Folder(p.opts.WorktreeDir, first); ok && !exists(folder) && p.request.Agent.Remote != nil {
		if err := worktree.RemoveOwned(ctx, p.opts.WorktreeDir, p.checkouts, p.agents[0]); err != nil {
			return err
		}
		for _, i := range firsts(p.checkouts) {
			p.checkouts[i].Path = ""
		}
	}
	if p.hasWorktrees() {
		p.now, err = read(ctx, p.checkouts)
	}
	return err
}

func (p *pulling) ask(ctx context.Context) error {
	p.request.report("Reading its files")
	q, err := p.request.query(p.checkouts)
	if err != nil {
		return err
	}
	// The site must ignore and convert what this machine does now, or the two could never be the same.
	q.Settings, q.Strays = map[int]*settings{}, p.request.leavesPod()
	for _, s := range p.now {
		if s.Module == "" {
			q.Settings[s.Checkout] = s.settings()
		}
	}
	if p.theirs, err = call[description](ctx, p.peer, stepDescribe, q, nil); err != nil {
		return err
	}
	if err := errors.Join(checkPlaced(p.theirs.Checkouts, p.checkouts), checkParts(p.theirs.Parts, p.agents, p.checkouts)); err != nil {
		return err
	}
	if !q.Moving && slices.ContainsFunc(p.theirs.Parts, func(one *part) bool { return len(one.Listed) > 0 }) {
		return errBadSite("ignored files that were not asked for")
	}
	if slices.ContainsFunc(p.theirs.Parts, func(one *part) bool { return len(one.Strays) > 0 && (!q.Strays || one.Module != "") }) {
		return errBadSite("branches that were not asked for")
	}
	return nil
}

// judge returns the parts of the copy that have changes which the site lacks.
func (p *pulling) judge(here agreement, there prints) (edited []key, err error) {
	if p.now == nil {
		return nil, nil
	}
	for _, s := range p.now {
		if saved := p.request.Saved; saved != nil && s.Module == "" && (s.Checkout >= len(saved) || saved[s.Checkout] != s.State.Tree) {
			return nil, errChanged(atHome)
		}
	}
	edited = differing(here.Prints, p.book.Agreed.Prints, there)
	if len(edited) > 0 && !p.request.Force && len(differing(there, p.book.Agreed.Prints, here.Prints)) > 0 {
		return nil, api.Errorf(api.CodeChangedMeanwhile, "The agent's files have changed both on its host and in %s, so neither was overwritten.", p.now[0].repo.Top)
	}
	return edited, nil
}

func (p *pulling) fetch(ctx context.Context) error {
	if err := p.expect(ctx, p.theirs.Parts); err != nil {
		return err
	}
	wished, err := p.wishes(ctx, p.book.recent())
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(wished, func(w wish) bool { return !w.empty() }) {
		return p.unload(ctx, failedReader{io.EOF}, wished)
	}
	p.request.report("Fetching files")
	cargo, finish := open(ctx, p.peer, stepFetch, order{Agent: p.agents[0], Parts: p.theirs.Parts, Wishes: wished}, nil)
	return finish(p.unload(ctx, io.TeeReader(cargo, &meter{report: p.request.report, verb: "Fetching", limit: maxCargoBytes}), wished))
}

func (p *pulling) write(ctx context.Context, here prints, there agreement, edited []key) error {
	p.branches = p.book.Branches
	if p.now != nil && len(differing(here, there.Prints)) == 0 && !slices.ContainsFunc(p.parts, func(a *arrival) bool { return len(a.Listed) > 0 }) {
		return p.agree()
	}
	if err := p.load(ctx); err != nil {
		return err
	}
	if p.now == nil {
		return p.makeCopy(ctx)
	}
	if p.request.Saved != nil { // the caller's snapshots hold no submodule's files
		edited = slices.DeleteFunc(edited, func(k key) bool { s := p.now.find(k); return s != nil && s.Module == "" })
	}
	if err := p.saveChanged(ctx, edited); err != nil {
		return err
	}
	p.book.Incoming = there
	if err := p.book.save(); err != nil {
		return err
	}
	if err := p.overwrite(ctx, here); err != nil {
		return err
	}
	if err := p.verify(ctx, p.request.Moving); err != nil {
		return err
	}
	return p.agree()
}

func (p *pulling) makeCopy(ctx context.Context) error {
	places, _, err := worktree.Places(p.checkouts)
	if err != nil {
		return err
	}
	var naming worktree.Options
	first := firsts(p.checkouts)[0]
	naming.Workspace, naming.Name = namesOf(p.checkouts, places, p.theirs.Checkouts[first].Path, first)
	if err := p.makeWorktrees(ctx, p.book, naming, p.request.Moving); err != nil {
		return err
	}
	return p.agree()
}

func (p *pulling) agree() error {
	for _, a := range p.parts {
		p.book.nameBranch(a.key(), p.now.find(a.key()).State.Head.Branch, a.State.Head.Branch)
	}
	return p.book.agree(p.book.stateOf(p.now))
}

// Edited reports whether the agent's copy has changed since it was last the same as its site's checkouts, and how those were then.
// It needs no link.
func (c *Carrier) Edited(ctx context.Context, agent api.Agent) (edited bool, agreed []Agreed, err error) {
	err = c.atHome(ctx, agent, func(book *ledger, checkouts []api.Checkout) error {
		if checkouts[firsts(checkouts)[0]].Path == "" {
			return errNoCopy(agent)
		}
		here, err := read(ctx, checkouts)
		if err != nil {
			return err
		}
		book.settleIncoming(here)
		edited, agreed = len(differing(book.stateOf(here).Prints, book.Agreed.Prints)) > 0, make([]Agreed, len(checkouts))
		for i := range checkouts {
			agreed[i] = book.Agreed.Trees[keyOf(worktree.First(checkouts, i), "")]
		}
		return nil
	})
	return edited, agreed, err
}
