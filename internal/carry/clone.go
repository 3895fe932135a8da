package carry

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Clone makes worktrees on this machine for a new agent, with all that a move would take of another's copy. It needs no link.
// Their branch is a numbered one like the other's, and their folder is called name, or else is numbered too.
func (c *Carrier) Clone(ctx context.Context, from api.Agent, newID, name string) (made []api.Checkout, err error) {
	err = c.atHome(ctx, from, func(_ *ledger, checkouts []api.Checkout) error {
		first := firsts(checkouts)[0]
		if checkouts[first].Path == "" {
			return errNoCopy(from)
		}
		book, err := c.openLedger(newID, atHome)
		if err != nil {
			return err
		}
		all, err := c.readForClone(ctx, from.ID, newID, checkouts)
		if err != nil {
			return err
		}
		places, _, err := worktree.Places(checkouts)
		if err != nil {
			return err
		}
		var naming worktree.Options
		if naming.Workspace, naming.Name = namesOf(checkouts, places, checkouts[first].Path, first); name != "" {
			naming.Name = name
		}
		t := &target{Carrier: c, where: atHome, agents: []string{newID}, checkouts: slices.Clone(checkouts)}
		defer t.close()
		t.checkouts[first].Path = ""
		if err := t.takeFrom(ctx, all); err != nil {
			return err
		}
		if err := t.makeWorktrees(ctx, book, naming, false); err != nil {
			return errors.Join(err, dropRefs(context.WithoutCancel(ctx), checkouts, t.agents))
		}
		made = resultOf(t.checkouts, placesOf(t.checkouts, t.now), t.now, nil).Here
		return book.save()
	})
	return made, err
}

func (c *Carrier) readForClone(ctx context.Context, oldID, newID string, checkouts []api.Checkout) (sources, error) {
	all, err := read(ctx, checkouts)
	if err == nil {
		err = c.offer(ctx, all, checkouts, query{Agent: oldID, Bases: basesOf(checkouts)})
	}
	if err == nil {
		err = attachListed(ctx, all, checkouts, nil, false)
	}
	if err != nil {
		return nil, err
	}
	for _, s := range all {
		renamed := map[string]string{}
		for ref, id := range s.Refs {
			renamed[strings.Replace(ref, snapshot.RefPrefix+"agents/"+oldID, snapshot.RefPrefix+"agents/"+newID, 1)] = id
		}
		s.Refs, s.Partial = renamed, false
		if err := s.findKnown(ctx); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// takeFrom does what an exchange does, with sources on this machine.
func (t *target) takeFrom(ctx context.Context, all sources) error {
	if err := t.expect(ctx, all.parts()); err != nil {
		return err
	}
	wished, err := t.wishes(ctx, nil)
	if err != nil {
		return err
	}
	for i, a := range t.parts {
		wished[i].Pack = wished[i].Pack && a.store.CommonDir != all[i].repo.CommonDir
	}
	from, to := io.Pipe()
	shipped := make(chan struct{})
	go func() {
		defer close(shipped)
		_ = to.CloseWithError(all.ship(ctx, to, wished))
	}()
	err = t.unload(ctx, from, wished)
	_ = from.Close()
	<-shipped
	return err
}

// DropClone takes back whatever Clone made for an agent that then never came to be.
func (c *Carrier) DropClone(ctx context.Context, newID string) error {
	book, err := c.openLedger(newID, atHome)
	if err != nil || book.Made == nil {
		return err
	}
	if err := c.removeWorktrees(ctx, book.Made, newID); err != nil {
		return err
	}
	if err := dropRefs(ctx, book.Made, []string{newID}); err != nil {
		return err
	}
	return os.Remove(book.file)
}
