package agent

import (
	"cmp"
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// Sibling is one of the agents that StartTogether makes.
type Sibling struct {
	Request api.StartAgent
	Birth   Birth
}

// StartTogether starts agents whose worktrees all begin from the same commits and files as the first's, and returns their IDs.
// They are saved in one transaction, so that a failure or a crash leaves all of them or none.
func (m *Manager) StartTogether(ctx context.Context, siblings []Sibling) (ids []string, err error) {
	var all []*preparation
	for _, sibling := range siblings {
		p := &preparation{m: m, request: sibling.Request, birth: sibling.Birth}
		if err := p.decide(ctx); err != nil {
			return nil, err
		}
		all, ids = append(all, p), append(ids, p.agent.ID)
	}
	for i, p := range all {
		if i > 0 {
			p.like = all[0].agent
		}
		if err = cmp.Or(p.prepare(ctx), ctx.Err()); err != nil {
			break
		}
		p.warnings = all[0].warnings // about the files that they all start from
	}
	if err == nil {
		err = m.createTogether(ctx, all, func(*store.Tx) error { return nil })
	}
	if err == nil {
		return ids, nil
	}
	for _, p := range slices.Backward(all) {
		err = p.abandon(ctx, err)
	}
	return nil, err
}

// createTogether has each runner wait for the one before it, and the first commit for them all. later saves those after these.
func (m *Manager) createTogether(ctx context.Context, all []*preparation, later func(*store.Tx) error) error {
	if len(all) == 0 {
		return m.opts.Store.Write(context.WithoutCancel(ctx), later)
	}
	earlier, p := all[:len(all)-1], all[len(all)-1]
	commit := func(save func(*store.Tx) error) error {
		return m.createTogether(ctx, earlier, func(tx *store.Tx) error {
			if err := save(tx); err != nil {
				return err
			}
			return later(tx)
		})
	}
	return m.withUploads(p.agent.ID, p.request.Attachments, func(attachments []api.Attachment) error {
		r, err := m.siblingRunner(*p.agent)
		if err != nil {
			return err
		}
		return r.call(func() error {
			var first *turn
			err := r.requestVia(func() error {
				r.write(func(tx *store.Tx) error { return p.handOver(ctx, tx, &r.agent) })
				first = r.beginTurn(newPrompt(p.request.Prompt, attachments))
				if p.birth.Notice != "" {
					r.transcript.notice(api.LevelInfo, p.birth.Notice)
				}
				for _, warning := range p.warnings {
					r.transcript.notice(api.LevelWarning, warning)
				}
				return nil
			}, commit)
			if err == nil {
				r.launch(first)
			}
			return err
		})
	})
}

func (m *Manager) siblingRunner(agent api.Agent) (*runner, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, errStopping
	}
	m.runners[agent.ID] = newRunner(m, stored{agent: agent})
	return m.runners[agent.ID], nil
}
