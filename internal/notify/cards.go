package notify

import (
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

const (
	// More than maxApart pieces of news within burstTime become one summary, which grows until there is a gap that long.
	maxApart  = 3
	burstTime = 15 * time.Second
	// replyReach is how many items from a turn's end its last message is looked for.
	replyReach = 5
)

// card is a notification that was shown and is still news. An agent is in one card at most.
type card struct {
	id string
	// about is in order of urgency, and loses what stops being news.
	about     []news
	isSummary bool
	shownAt   time.Time
	// shownBy is nil for the system.
	shownBy *Viewing
}

// announce shows the pending news that has waited long enough.
func (n *Notifier) announce(ctx context.Context) {
	ripe := slices.IndexFunc(n.pending, func(about news) bool { return time.Since(about.since) < leastWait })
	if ripe < 0 {
		ripe = len(n.pending)
	}
	settings, fresh := n.opts.Settings(), slices.Clone(n.pending[:ripe])
	n.pending = slices.Delete(n.pending, 0, ripe)
	if i := slices.IndexFunc(fresh, func(about news) bool { return about.kind == api.NotifyDone && about.headline == "" }); i >= 0 && settings.RaiseWhenDone {
		// A window that is in use is left on what it shows.
		if window := n.viewers.latest(isDesktop); window != nil && n.viewers.latest(isFocused) == nil {
			window.ask(api.ViewerRaise, describe(fresh[i], ""))
		}
	}
	if fresh = slices.DeleteFunc(fresh, func(about news) bool { return !about.isWanted(settings) }); len(fresh) == 0 {
		return
	}

	burst, summed := slices.Clone(fresh), false
	isRecent := func(c *card) bool { return time.Since(c.shownAt) < burstTime }
	for _, c := range n.cards {
		if isRecent(c) {
			burst, summed = append(burst, c.about...), summed || c.isSummary
		}
	}
	if len(burst) > maxApart || summed {
		n.sumUp(ctx, burst, isRecent)
		return
	}
	for _, about := range fresh {
		n.show(ctx, &card{id: rand.Text(), about: []news{about}}, describe(about, n.lastReply(ctx, about)))
	}
}

// sumUp puts one summary in the place of the cards that it covers. An earlier summary is updated where it stands.
func (n *Notifier) sumUp(ctx context.Context, burst []news, covers func(*card) bool) {
	sortByUrgency(burst)
	summary := &card{id: rand.Text(), about: burst, isSummary: true}
	var earlier *card
	n.cards = slices.DeleteFunc(n.cards, func(c *card) bool {
		covered := covers(c)
		if covered && c.isSummary {
			earlier, summary.id = c, c.id
		} else if covered {
			n.takeDown(ctx, c)
		}
		return covered
	})
	n.show(ctx, summary, summarise(burst))
	if earlier != nil && !earlier.shownBy.isSameAs(summary.shownBy) {
		n.takeDown(ctx, earlier)
	}
}

func (n *Notifier) show(ctx context.Context, c *card, note api.Notification) {
	note.ID, c.shownAt = c.id, time.Now()
	var err error
	if c.shownBy = n.viewers.latest(showsInside); c.shownBy != nil {
		c.shownBy.ask(api.ViewerToast, note)
	} else if c.shownBy, err = n.showOutside(ctx, note); err != nil {
		slog.Debug("cannot show a notification", "error", err) // as on every server; the doctor says why
		return
	}
	n.cards = append(n.cards, c)
}

// showOutside uses the browser if that is where the user last was, or if the system fails. It returns nil for the system.
func (n *Notifier) showOutside(ctx context.Context, note api.Notification) (*Viewing, error) {
	browser := n.viewers.latest(canNotify)
	if browser == nil || browser != n.viewers.latest(func(v api.Viewer) bool { return v.Desktop || v.Notifies }) {
		if err := n.opts.System.Show(ctx, note); err == nil || browser == nil {
			return nil, err
		}
	}
	browser.ask(api.ViewerNotify, note)
	return browser, nil
}

// withdraw drops news, shown or not. A summary stays while any of it is news: rewording it would alert the user again.
func (n *Notifier) withdraw(ctx context.Context, isOver func(news) bool) {
	n.pending = slices.DeleteFunc(n.pending, isOver)
	n.cards = slices.DeleteFunc(n.cards, func(c *card) bool {
		if c.about = slices.DeleteFunc(c.about, isOver); len(c.about) == 0 {
			n.takeDown(ctx, c)
		}
		return len(c.about) == 0
	})
}

func (n *Notifier) takeDown(ctx context.Context, c *card) {
	if c.shownBy == nil {
		n.opts.System.Withdraw(ctx, c.id)
	} else if viewer := n.viewers.rejoined(c.shownBy); viewer != nil {
		viewer.ask(api.ViewerWithdraw, api.Notification{ID: c.id, Kind: api.NotifyDone})
	}
}

// clicked opens what a card of the system's is about.
func (n *Notifier) clicked(id string) {
	note := api.Notification{ID: id, Kind: api.NotifyDone}
	if i := slices.IndexFunc(n.cards, func(c *card) bool { return c.id == id }); i >= 0 {
		note.AgentID = n.cards[i].about[0].agent.ID
	}
	if window := n.viewers.latest(isDesktop); window != nil {
		window.ask(api.ViewerOpen, note)
	} else {
		n.opts.Open(note.AgentID)
	}
}

// lastReply is empty where it cannot be read: the news is worth telling without it.
func (n *Notifier) lastReply(ctx context.Context, about news) string {
	if about.kind != api.NotifyDone {
		return ""
	}
	items, _ := store.Get(ctx, n.opts.Store, func(tx *store.Tx) ([]api.Item, error) {
		last, err := tx.ItemCount(about.agent.ID)
		if err != nil {
			return nil, err
		}
		return tx.Items(about.agent.ID, last-replyReach, last)
	})
	for _, item := range slices.Backward(items) {
		if item.Kind == api.ItemMessage && item.Turn == about.agent.Turns {
			return item.Text
		}
	}
	return ""
}
