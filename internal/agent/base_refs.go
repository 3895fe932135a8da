package agent

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
)

const baseRefsIntent store.Intent[[]baseRef] = "base-refs"

// baseRef keeps the files that a new agent is measured from. Cleanup leaves alone the refs of an agent that it does not know,
// so those of one that never came to exist would keep the user's uncommitted files in the repository for ever.
type baseRef struct {
	Main string `json:"main"`
	Ref  string `json:"ref"`
}

// claimBaseRef names the ref for a checkout's base, and records it before it is written.
func (p *preparation) claimBaseRef(ctx context.Context, i int) (string, error) {
	ref := refsOf(p.agent.ID, i) + "/base"
	p.baseRefs = append(p.baseRefs, baseRef{Main: p.repos[i].Top, Ref: ref})
	return ref, baseRefsIntent.Begin(ctx, p.m.opts.Store, p.agent.ID, p.baseRefs)
}

func (p *preparation) keepBase(ctx context.Context, i int, commit string) error {
	ref, err := p.claimBaseRef(ctx, i)
	if err != nil {
		return err
	}
	return p.repos[i].SetRef(ctx, ref, commit)
}

func deleteBaseRefs(ctx context.Context, refs []baseRef) (failure error) {
	for _, base := range refs {
		repo, err := git.Open(ctx, base.Main)
		if err == nil {
			err = repo.Command("update-ref", "--no-deref", "-d", base.Ref).Run(ctx)
		}
		failure = errors.Join(failure, err)
	}
	return failure
}
