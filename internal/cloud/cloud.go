// Package cloud looks after agents' pods. At home, a Tender puts idle ones to sleep and removes those that no
// agent needs. In a pod, a Resident carries on the turns that a kill cut short, and starts the project's environment.
//
// A pod is written down before it is made, so none is forgotten. It sleeps only once its history and files are at
// home, and its volume is removed only when no agent is on it.
package cloud

import (
	"context"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/fleet"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
)

// A chore that fails is tried again after a pause, which doubles.
const firstPause, longestPause = 15 * time.Second, 6 * time.Hour

// Mirror is what a Tender needs of the mirror.
type Mirror interface {
	CatchUp(context.Context, host.Site) error
	Sleep(context.Context, host.Site) (slept bool, err error)
}

// Options is what a Tender works with.
type Options struct {
	// Dir holds a file for each pod.
	Dir      string
	Store    *store.Store
	Agents   *agent.Manager
	Fleet    *fleet.Fleet
	Mirror   Mirror
	Settings func() (settings.Settings, error)
	// Secrets returns the variables that a host's pods get.
	Secrets func(hostName string) (map[string]string, error)
	// Pull brings an agent's copy up to date.
	Pull func(ctx context.Context, agentID string) error
}

// Tender is safe for concurrent use.
type Tender struct {
	opts   Options
	ledger *ledger
	// agents is the event log's latest word on each agent. Only Watch touches it.
	agents map[string]api.Agent
	// secretChanges lets a pod that is being opened tell that what it has read is out of date.
	secretChanges atomic.Int64
}

// NewTender reads what the last daemon wrote down.
func NewTender(opts Options) *Tender { return &Tender{opts: opts, ledger: openLedger(opts.Dir)} }

// Watch does each pod's chores as they fall due, until ctx ends. Without a pod it does nothing at all.
func (t *Tender) Watch(ctx context.Context) {
	var chores sync.WaitGroup
	defer chores.Wait()
	follower := &store.Follower{Store: t.opts.Store, Kinds: []api.EventKind{api.EventAgentUpdated}, Begin: t.begin, Handle: t.heard}
	for ctx.Err() == nil {
		var written <-chan struct{}
		var due <-chan time.Time
		if len(t.ledger.all()) == 0 {
			follower.Reset()
			t.agents = nil
		} else {
			written = t.opts.Store.Round(ctx, "cannot look after the pods", func(ctx context.Context) error {
				pods := t.ledger.all() // before the agents, so that none of these is for an agent that has yet to be read
				if err := follower.CatchUp(ctx); err != nil {
					return err
				}
				next, err := t.tend(ctx, pods, &chores)
				if !next.IsZero() {
					due = time.After(time.Until(next))
				}
				return err
			})
		}
		select {
		case <-written:
		case <-due:
		case <-t.ledger.changed:
		case <-ctx.Done():
		}
	}
}

func allAgents(tx *store.Tx) ([]api.Agent, error) {
	list, err := tx.Agents(nil, "", math.MaxInt32-1)
	return list.Agents, err
}

func (t *Tender) begin(tx *store.Tx) error {
	agents, err := allAgents(tx)
	t.agents = map[string]api.Agent{}
	for _, a := range agents {
		t.agents[a.ID] = a
	}
	return err
}

// heard counts what an agent does as use of its pod, and not what the user does to its row in the inbox.
func (t *Tender) heard(event api.Event) error {
	was, now := t.agents[event.Agent.ID], *event.Agent
	t.agents[now.ID] = now
	if !pending(was) && !pending(now) && was.Turns == now.Turns && sameFiles(was, now) {
		return nil
	}
	t.ledger.touch(podOf(was))
	t.ledger.touch(podOf(now))
	if was.Moving != nil {
		t.ledger.touch(host.PodName(was.Moving.To, was.ID))
	}
	if podOf(now) == "" {
		return nil
	}
	return t.ledger.change(podOf(now), func(p *pod) { p.Used = true }) // even if it has left again by the next round
}

// tend starts the chores that are due, and returns when the next is, if any.
func (t *Tender) tend(ctx context.Context, pods []pod, chores *sync.WaitGroup) (next time.Time, err error) {
	current, _ := t.opts.Settings() // the last that were good
	for _, p := range pods {
		s := situationOf(p.Site, t.agents)
		s.linked, s.idle, s.retention = t.opts.Fleet.Current(p.Site) != nil, idleTime(current.Hosts[p.Site.Host].Kubernetes), current.TrashRetention()
		if err := t.ledger.change(p.Site.Pod, func(latest *pod) { latest.note(s); p = *latest }); err != nil {
			return next, err
		}
		switch wanted, at := p.nextChore(s); {
		case wanted == noChore:
		case at.After(time.Now()):
			if next.IsZero() || at.Before(next) {
				next = at
			}
		case t.ledger.claim(p.Site.Pod):
			chores.Go(func() { t.finish(ctx, p.Site, t.do(ctx, wanted, p, s)) })
		}
	}
	return next, nil
}

func (t *Tender) finish(ctx context.Context, site host.Site, failure error) {
	if failure != nil && ctx.Err() == nil {
		slog.Warn("cannot look after a pod", "host", site.Host, "pod", site.Pod, "error", failure)
	}
	_ = t.ledger.change(site.Pod, func(p *pod) { // none of this is stored
		p.busy--
		if failure == nil {
			p.pause = 0
			return
		}
		p.pause = min(max(2*p.pause, firstPause), longestPause)
		p.notBefore = time.Now().Add(p.pause)
	})
}
