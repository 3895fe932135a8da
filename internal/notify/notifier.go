// Package notify tells the user of agents that finish, fail or need them.
//
// It follows the event log from the daemon's start, so nothing is replayed. Each piece of news is shown
// once, in one place, and not at all if a focused viewer shows its agent. It is withdrawn when it stops being news.
package notify

import (
	"context"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

const (
	// settleTime lets a burst gather.
	settleTime = time.Second
	// leastWait passes over what a rule or a script answers at once, also when it comes at the end of a burst.
	leastWait = settleTime / 2
	maxTold   = 64
)

// Options is what a Notifier works with.
type Options struct {
	Store    *store.Store
	Settings func() api.NotificationSettings
	System   System
	// Open starts a window on an agent, or on none.
	Open func(agentID string)
}

// Notifier follows the event log.
type Notifier struct {
	opts    Options
	viewers viewers
	told    chan news

	// Only Watch touches the rest.
	startedAt time.Time
	known     map[string]situation
	pending   []news
	cards     []*card
}

// New returns a notifier that does nothing until Watch runs.
func New(opts Options) *Notifier {
	return &Notifier{opts: opts, viewers: viewers{changed: make(chan struct{}, 1)}, told: make(chan news, maxTold), known: map[string]situation{}}
}

// Tell adds news that the agent's own state does not show. It takes the place of any other about that agent.
func (n *Notifier) Tell(agent api.Agent, kind api.NotificationKind, headline, detail string) {
	if agent.Archived || agent.SnoozedUntil != nil {
		return
	}
	select {
	case n.told <- news{kind: kind, agent: agent, since: time.Now(), headline: headline, detail: detail}:
	default: // so much at once is told as a summary anyway
	}
}

// Watch runs until ctx ends. It then withdraws what is on screen, since nothing would answer a click.
func (n *Notifier) Watch(ctx context.Context) {
	defer n.opts.System.Close()
	defer func() { n.withdraw(context.WithoutCancel(ctx), func(news) bool { return true }) }()
	log := store.Follower{
		Store: n.opts.Store, Kinds: []api.EventKind{api.EventAgentUpdated}, Begin: n.begin,
		Handle: func(event api.Event) error { n.follow(ctx, *event.Agent); return nil },
	}
	var due <-chan time.Time
	for ctx.Err() == nil {
		next := n.opts.Store.Round(ctx, "cannot read the event log for notifications", log.CatchUp)
		n.withdraw(ctx, func(about news) bool { return n.viewers.shows(about.agent.ID, true) })
		if len(n.pending) == 0 {
			due = nil
		} else if due == nil {
			due = time.After(settleTime)
		}
		select {
		case <-ctx.Done():
		case <-next:
		case <-n.viewers.changed:
		case fresh := <-n.told:
			n.withdraw(ctx, func(about news) bool { return about.agent.ID == fresh.agent.ID })
			n.pending = append(n.pending, fresh)
		case id := <-n.opts.System.Clicks():
			n.clicked(id)
		case <-due:
			due = nil
			n.announce(ctx)
		}
	}
}

// begin notes the agents that may move on without being prompted.
func (n *Notifier) begin(tx *store.Tx) error {
	n.startedAt = time.Now()
	unfinished, err := tx.UnfinishedAgents()
	if err != nil {
		return err
	}
	overseeing, err := tx.OverseeingAgents()
	if err != nil {
		return err
	}
	remote, err := tx.RemoteAgents()
	if err != nil {
		return err
	}
	piloted, err := tx.AgentsWithCheckouts()
	if err != nil {
		return err
	}
	piloted = slices.DeleteFunc(piloted, func(agent api.Agent) bool { return !agent.Autopilot.On() })
	for _, agent := range slices.Concat(unfinished, overseeing, remote, piloted) {
		n.known[agent.ID] = situationOf(agent)
	}
	return nil
}

func (n *Notifier) follow(ctx context.Context, agent api.Agent) {
	before, known := n.known[agent.ID]
	now := situationOf(agent)
	n.known[agent.ID] = now
	isNew := now.cause != before.cause && (known || !agent.CreatedAt.Before(n.startedAt))
	// A page marks what it shows as read even while it lies behind other windows.
	wasRead := before.unread && !now.unread && !n.viewers.shows(agent.ID, false)
	if isNew || wasRead || now.quiet {
		n.withdraw(ctx, func(about news) bool { // a merge settles its agent and marks it as read, and is still news
			outlasts := about.headline != "" && !isNew && !agent.Archived && (!wasRead || about.kind == api.NotifyDone)
			return about.agent.ID == agent.ID && !about.ofAutopilot && !outlasts
		})
	}
	if isNew && !now.quiet {
		n.pending = append(n.pending, news{kind: now.kind, agent: agent, since: time.Now()})
	}
	n.followAutopilot(ctx, agent, now, now.outcome != before.outcome && known, wasRead)
}

// Test shows a notification where the next real one would go if no viewer were focused.
func (n *Notifier) Test(ctx context.Context) (api.NotificationTest, error) {
	shownBy, err := n.showOutside(ctx, api.Notification{
		ID: "test", Kind: api.NotifyDone, Title: "Spinney", Body: "This is how you will hear of an agent that finishes, fails or needs you.",
	})
	if shownBy != nil {
		return api.NotificationTest{ShownBy: "browser"}, err
	}
	return api.NotificationTest{ShownBy: "system"}, err
}

// Diagnose says whether the system can show notifications.
func (n *Notifier) Diagnose(ctx context.Context) api.Finding {
	finding := api.Finding{Name: "Notifications", Level: api.LevelInfo}
	name, err := n.opts.System.Name(ctx)
	switch wanted := n.opts.Settings(); {
	case !wanted.Done && !wanted.Failed && !wanted.NeedsYou:
		finding.Detail = "Turned off in the settings"
	case err == nil:
		finding.Detail = "Shown by " + name
	case n.viewers.latest(canNotify) != nil:
		finding.Detail = "Shown by a browser, while its tab is open"
	default:
		finding.Level, finding.Detail = api.LevelWarning, api.AsError(err).Message
	}
	return finding
}
