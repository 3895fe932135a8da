package mirror

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
)

const (
	// The wait between two tries is a quarter of the time that they have been failing, within these bounds.
	shortestWait = 250 * time.Millisecond
	longestWait  = time.Minute
	// A link that keeps ending before steadyLink counts as failing.
	steadyLink    = 10 * time.Second
	maxBriefLinks = 5
	// idlePatience is how long an SSH host is tried when all of its agents were at rest. After that it takes a request.
	idlePatience = 10 * time.Minute
)

// follower keeps up with one site.
type follower struct {
	m    *Mirror
	site host.Site
	// Each of these has one goroutine that waits for it.
	news, retryNow, outboxDue, fetchDue, spendingDue signal
	// limited means that the site may have been told of a daily budget.
	limited atomic.Bool

	mu sync.Mutex
	// reading is the link that events come over, and position the cursor of the last that is stored.
	reading  *link.Link
	position int64
	// moved is closed and replaced when any of that, or the fault, changes.
	moved chan struct{}
	// undialled is why the last try at a link failed, and fault why one that is up cannot be followed. troubles are single agents'.
	undialled, fault *api.Error
	troubles         map[tenancy]*api.Error
	// locks has one for each agent's outbox, and a few more.
	locks     map[string]chan struct{}
	terminals []api.Terminal
}

// tenancy is one stay of an agent on a site.
type tenancy struct {
	id    string
	epoch int
}

func tenancyOf(a api.Agent) tenancy { return tenancy{a.ID, a.Epoch} }

func newFollower(m *Mirror, site host.Site) *follower {
	return &follower{
		m: m, site: site, news: newSignal(), retryNow: newSignal(), outboxDue: newSignal(), fetchDue: newSignal(), spendingDue: newSignal(),
		moved: make(chan struct{}), troubles: map[tenancy]*api.Error{}, locks: map[string]chan struct{}{},
	}
}

func (f *follower) stir() {
	f.news.raise()
	f.outboxDue.raise()
}

func (f *follower) owns(a api.Agent) bool { return agent.IsRemote(a) && host.SiteOf(a) == f.site }

func (f *follower) agents(ctx context.Context) ([]api.Agent, error) {
	return store.Get(ctx, f.m.opts.Store, func(tx *store.Tx) ([]api.Agent, error) { return tx.AgentsAt(f.site.Host, f.site.Pod) })
}

// update changes what others wait on.
func (f *follower) update(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
	close(f.moved)
	f.moved = make(chan struct{})
}

// note sets or clears one of the follower's errors, and has its agents show that.
func (f *follower) note(failure **api.Error, err error) {
	f.update(func() {
		if *failure = nil; err != nil {
			*failure = api.AsError(err)
		}
	})
	f.m.reshow(f.site)
}

func waitAfter(failing time.Time) time.Duration {
	return min(max(time.Since(failing)/4, shortestWait), longestWait)
}

// run follows the site whenever there is a link, and makes one whenever it is needed.
func (f *follower) run(ctx context.Context) {
	failing, next := time.Now(), time.Now()
	var failed *link.Link // it is up, but could not be followed
	seen, brief := map[string]bool{}, 0
	for ctx.Err() == nil {
		due := !time.Now().Before(next)
		if l := f.m.opts.Fleet.Current(f.site); l != nil && (due || l != failed) {
			began := time.Now()
			if err := f.serve(ctx, l); l.Err() == nil && ctx.Err() == nil && !link.Lost(err) {
				slog.Warn("cannot follow a host", "host", f.site.Host, "pod", f.site.Pod, "error", err)
				f.note(&f.fault, err)
			}
			if brief++; time.Since(began) > steadyLink {
				brief = 0
			}
			if brief <= maxBriefLinks {
				failing = time.Now()
			}
			failed, next = l, time.Now().Add(waitAfter(failing))
			continue
		}
		need, err := f.need(ctx, seen)
		if need.asked {
			failing, due = time.Now(), true
		}
		wanted := err != nil || need.work || (need.tenants && (f.site.Pod != "" || time.Since(failing) < idlePatience))
		if wanted && due {
			if err == nil {
				err = f.dial(ctx, need)
			}
			f.note(&f.undialled, err)
			next = time.Now().Add(waitAfter(failing))
			continue
		}
		var retry <-chan time.Time
		if !due {
			retry = time.After(time.Until(next))
		}
		select {
		case <-ctx.Done():
		case <-f.news:
		case <-retry:
		case <-f.retryNow:
			failing, next = time.Now(), time.Now()
		}
	}
}

// need is what calls for a link to a site.
type need struct {
	// asked means that a message has come since the last look.
	asked bool
	// urgent means that a message or a stop waits, work that that or anything else is unfinished, and tenants that it has agents.
	urgent, work, tenants bool
}

// need leaves out the agents that are moving, since their move makes its own connections.
func (f *follower) need(ctx context.Context, seen map[string]bool) (n need, err error) {
	var agents []api.Agent
	urgent := map[string]bool{}
	err = f.m.opts.Store.Read(ctx, func(tx *store.Tx) error {
		filled, err := tx.OutboxSummaries(ctx)
		for _, row := range filled {
			urgent[row.AgentID] = row.Urgent > 0
		}
		if err == nil {
			agents, err = tx.AgentsAt(f.site.Host, f.site.Pod)
		}
		return err
	})
	for _, a := range agents {
		if a.Moving != nil {
			continue
		}
		for _, message := range a.Queue {
			if message.Undelivered && !seen[message.ID] {
				seen[message.ID], n.asked = true, true
			}
		}
		present := a.Discarded == nil && !a.Archived
		n.urgent, n.work, n.tenants = n.urgent || urgent[a.ID], n.work || (present && (busy(a) || a.InTurn())), n.tenants || present
	}
	if !n.urgent && err == nil {
		clear(seen)
		if f.m.opts.Fleet.Status(f.site).Link == api.LinkAsleep {
			return need{}, nil
		}
	}
	n.work = n.work || n.urgent
	return n, err
}

// busy reports whether an agent will move on without the user.
func busy(a api.Agent) bool {
	pending := func(c api.Check) bool { return c.State.Pending() }
	return a.Status.Busy() || a.IsBound() || a.Autopilot.Working() || slices.ContainsFunc(a.Checks, pending) || (a.Landing != nil && a.Landing.State.Pending())
}

func (f *follower) dial(ctx context.Context, n need) (err error) {
	fleet := f.m.opts.Fleet
	if n.asked || (n.urgent && fleet.Status(f.site).Link == api.LinkAsleep) {
		_, err = fleet.Connect(ctx, f.site, nil)
	} else {
		_, err = fleet.Reconnect(ctx, f.site)
	}
	return err
}

// serve does all that is done over one link, until that is lost or its events cannot be stored.
func (f *follower) serve(ctx context.Context, l *link.Link) error {
	ctx, cancel := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer cancel()
	defer f.update(func() { f.reading = nil })
	position, err := f.attach(ctx, l)
	if err != nil {
		return err
	}
	f.update(func() { f.reading, f.position, f.undialled = l, position, nil })
	f.note(&f.fault, nil)
	helpers.Go(func() { f.deliverAsNeeded(ctx, l) })
	helpers.Go(func() {
		f.whenever(ctx, f.fetchDue, "cannot fetch from a host", func() error { return f.fetchAll(ctx, l) })
	})
	helpers.Go(func() { f.shareSpending(ctx, l) })
	return f.read(ctx, l, position)
}

// whenever does some work now and each time that it is due, and again after a pause if it fails.
func (f *follower) whenever(ctx context.Context, due signal, failure string, work func() error) {
	for {
		f.persist(ctx, failure, work)
		select {
		case <-ctx.Done():
			return
		case <-due:
		}
	}
}

// persist does some work until it succeeds, or ctx ends.
func (f *follower) persist(ctx context.Context, failure string, work func() error) {
	for failing, said := time.Now(), ""; ; {
		err := work()
		if err == nil || ctx.Err() != nil {
			return
		}
		if !link.Lost(err) && err.Error() != said {
			said = err.Error()
			slog.Warn(failure, "host", f.site.Host, "pod", f.site.Pod, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(waitAfter(failing)):
		}
	}
}
