package agent

import (
	"context"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/hooked"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// session is a harness that stays running between turns.
type session struct {
	harness.Session
	// version stands for the configuration and the sandbox that it was started with.
	version string
	// prompted is false until it has been sent anything.
	prompted bool
}

func (s *session) gone() bool {
	select {
	case <-s.Done():
		return true
	default:
		return false
	}
}

// specFor says how to carry on an agent's conversation. moved means that its session was in another folder, and cannot follow.
func (m *Manager) specFor(agent api.Agent, memory db.SessionRow, to harness.Sink) (spec harness.Spec, moved bool) {
	spec = harness.Spec{Dirs: pathsOf(agent), Briefing: describeRoots(agent), Env: setup.Variables(agent.Checkouts...), Resume: memory.SessionID, Sink: to}
	// Such a harness may report success, and go on working in the old folder.
	if moved = memory.SessionDir != "" && memory.SessionDir != spec.Dirs[0] && !m.opts.Harnesses.ResumesElsewhere(agent.Harness); moved {
		spec.Resume = ""
	}
	return spec, moved
}

// openSession keeps the running harness if it is still the right one, and otherwise starts it.
func (d *drive) openSession(ctx context.Context) (err error) {
	m := d.r.m
	d.memory, err = store.Get(ctx, m.opts.Store, func(tx *store.Tx) (db.SessionRow, error) { return tx.Session(ctx, d.agent.ID) })
	if err != nil {
		return err
	}
	var spec harness.Spec
	spec, d.moved = m.specFor(d.agent, d.memory, sink{d.r})
	if err := m.offerArtifactDir(d.agent.ID, &spec); err != nil {
		return err
	}
	config := "terminal"
	if !d.agent.Terminal { // which reads a repository's configuration for itself, if at all
		if config, err = d.equip(ctx, &spec); err != nil {
			return err
		}
	}
	if err := d.readChoices(); err != nil { // they may have changed while setup held the agent
		return err
	}
	shown, confinement, err := m.confine(ctx, d.agent, &spec)
	if err != nil {
		return err
	}
	version := config + "\n" + confinement + d.leadToDisplay(&spec)
	if d.session == nil || d.session.gone() || d.session.version != version {
		d.closeSession()
		started, err := d.startSession(ctx, spec)
		if err != nil {
			return err
		}
		d.session = &session{Session: started, version: version}
	}
	d.r.post(func() { d.r.agent.Sandbox = &shown })
	return d.session.Configure(ctx, harness.Choices{Model: d.agent.Model, Mode: d.agent.Mode, Permissions: d.agent.Permissions})
}

func (d *drive) startSession(ctx context.Context, spec harness.Spec) (harness.Session, error) {
	if d.agent.Terminal {
		return d.startInTerminal(ctx, spec)
	}
	return hooked.Start(spec, func(spec harness.Spec) (harness.Session, error) {
		return d.r.m.opts.Harnesses.Start(ctx, d.agent.Harness, spec)
	})
}

func (d *drive) readChoices() error {
	return d.r.call(func() error {
		d.agent.Model, d.agent.Mode, d.agent.Permissions = d.r.agent.Model, d.r.agent.Mode, d.r.agent.Permissions
		return nil
	})
}

func (d *drive) closeSession() {
	if d.session != nil {
		d.session.Close()
		d.session = nil
	}
}

func (r *runner) dropSession() { r.endSession(&r.helpers) }

func (r *runner) endSession(ending *sync.WaitGroup) {
	if r.session != nil {
		ending.Go(r.session.Close) // it may be waiting to post an update
		r.session = nil
	}
}

// forgetSession makes the next turn start a harness afresh, from Spinney's record of the conversation.
func (r *runner) forgetSession() {
	r.agent.Context = api.ContextUse{}
	r.write(func(tx *store.Tx) error {
		if err := tx.PutSession(r.id, "", ""); err != nil {
			return err
		}
		return tx.ClearBriefing(context.Background(), r.id) // what the old session had yet to be told is no news to a fresh one
	})
}

// switchHarness gives the conversation to another harness. The caller ends the old one's process.
func (r *runner) switchHarness(name string) {
	a := &r.agent
	if name == a.Harness {
		return
	}
	a.Harness, a.Model, a.Capabilities, a.Sandbox, r.explainedUnpriced = name, "", nil, nil, false
	a.Terminal, a.Program = r.m.opts.Harnesses.InTerminal(name), ""
	if a.Mode != api.ModePlan && a.Mode != api.ModeAsk {
		a.Mode = ""
	}
	r.forgetSession()
}
