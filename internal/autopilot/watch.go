package autopilot

import (
	"context"
	"fmt"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// seat is what is kept in memory for one agent. It has a goroutine only while a step is due.
type seat struct {
	id string
	// held is full while a step or a request acts for the agent.
	held chan struct{}

	// Pilot.mu guards these.
	seen         string
	due, running bool
	// heard is set when the forge has said something new.
	heard  bool
	timer  *time.Timer
	cancel context.CancelFunc

	// Only whoever holds the seat touches this.
	memory
}

// memory is what may be forgotten at any time.
type memory struct {
	writers writers
	// fault is being waited out, until retryAt. faults counts them since the last step that went well.
	fault   *api.Error
	faults  int
	retryAt time.Time
	// overSince is when a round was first seen over the budget.
	overSince time.Time
	// toldHost sums up the readings that a remote agent's host was last woken for.
	toldHost string
}

// Watch takes up what the last daemon left, and works until ctx ends. It returns once all its goroutines have.
func (p *Pilot) Watch(ctx context.Context) {
	p.setLife(ctx)
	defer p.working.Wait()
	defer p.setLife(ctx) // which has ended by then, so no goroutine is added once this has had the lock
	log := store.Follower{
		Store: p.opts.Store, Kinds: []api.EventKind{api.EventAgentUpdated},
		Handle: func(event api.Event) error { p.note(*event.Agent); return nil },
		Begin: func(tx *store.Tx) error {
			agents, err := tx.AgentsWithCheckouts()
			for _, a := range agents {
				p.note(a)
			}
			return err
		},
	}
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-p.opts.Store.Round(ctx, "cannot follow the agents for autopilot", log.CatchUp):
		}
	}
}

func (p *Pilot) setLife(life context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.life = life
}

// isAlive needs p.mu.
func (p *Pilot) isAlive() bool { return p.life != nil && p.life.Err() == nil }

// seatOf needs p.mu.
func (p *Pilot) seatOf(id string) *seat {
	if p.seats[id] == nil {
		p.seats[id] = &seat{id: id, held: make(chan struct{}, 1)}
	}
	return p.seats[id]
}

// note makes a step due if an agent has changed in a way that could alter it.
func (p *Pilot) note(a api.Agent) {
	if !a.Autopilot.On() {
		return
	}
	spent := a.TreeUsage()
	seen := fmt.Sprint(a.Autopilot.StartedAt.UnixNano(), a.Epoch, a.Moving != nil, a.Turns, a.Status, a.Pause != nil, a.Overseeing,
		a.Archived, a.Discarded != nil, a.Promotion != nil, spent.Dollars(), spent.InputTokens+spent.OutputTokens, int(spent.Seconds))
	for _, c := range a.Checkouts {
		seen += c.Changes.Head
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.seatOf(a.ID); s.seen != seen {
		s.seen = seen
		p.makeDue(s)
	}
}

func (p *Pilot) heardFromForge(id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.seats[id]; s != nil {
		s.heard = true
		p.makeDue(s)
	}
}

// makeDue needs p.mu.
func (p *Pilot) makeDue(s *seat) {
	if s.due = true; !s.running && p.isAlive() {
		s.running = true
		p.working.Go(func() { p.run(s) })
	}
}

// dueIn needs p.mu. A wait of 0 lasts until something changes.
func (p *Pilot) dueIn(s *seat, wait time.Duration) {
	if s.timer != nil {
		s.timer.Stop()
	}
	if wait > 0 {
		s.timer = time.AfterFunc(wait, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.makeDue(s)
		})
	}
}

func (p *Pilot) run(s *seat) {
	for {
		s.held <- struct{}{}
		p.mu.Lock()
		if s.running = s.due && p.isAlive(); !s.running {
			p.mu.Unlock()
			<-s.held
			return
		}
		ctx, cancel := context.WithCancel(p.life)
		heard := s.heard
		s.due, s.heard, s.cancel = false, false, cancel
		p.mu.Unlock()

		wait := p.step(ctx, s, heard)

		p.mu.Lock()
		s.cancel = nil
		p.dueIn(s, wait)
		p.mu.Unlock()
		cancel()
		<-s.held
	}
}

// hold cuts short the step that is under way for an agent, and keeps others off until release is called.
func (p *Pilot) hold(ctx context.Context, id string) (s *seat, release func(), err error) {
	p.mu.Lock()
	if s = p.seatOf(id); s.cancel != nil {
		s.cancel()
	}
	p.mu.Unlock()
	select {
	case s.held <- struct{}{}:
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	return s, func() {
		<-s.held
		p.mu.Lock()
		defer p.mu.Unlock()
		p.makeDue(s)
	}, nil
}

// bringToRest returns once nothing is being pushed or posted for an agent that is about to move. No later step acts until it has.
func (p *Pilot) bringToRest(ctx context.Context, a api.Agent) error {
	if !a.Autopilot.On() {
		return nil
	}
	_, release, err := p.hold(ctx, a.ID)
	if err == nil {
		release()
	}
	return err
}
