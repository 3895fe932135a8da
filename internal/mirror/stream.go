package mirror

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Events that have come together are stored together, up to these bounds.
const (
	maxBatchEvents = 256
	maxBatchBytes  = 4 << 20
)

// attach returns the cursor to read a site's log from, and notes the agents that the site no longer has.
func (f *follower) attach(ctx context.Context, l *link.Link) (position int64, err error) {
	agents, err := f.agents(ctx)
	if err != nil {
		return 0, err
	}
	var query LogQuery
	for _, a := range agents {
		if a.Moving == nil && a.Discarded == nil {
			query.Agents = append(query.Agents, a.ID)
		}
	}
	end, err := link.Call[LogEnd](ctx, l, http.MethodPost, logPath, query)
	if err != nil {
		return 0, err
	}
	for _, a := range agents {
		if slices.Contains(end.Missing, a.ID) {
			f.setTrouble(a, f.errGone())
		}
	}
	position, err = store.Get(ctx, f.m.opts.Store, func(tx *store.Tx) (int64, error) {
		return tx.SiteCursor(ctx, db.SiteCursorParams{Host: f.site.Host, Pod: f.site.Pod, LogID: l.About().ID})
	})
	return min(position, max(end.Cursor, 0)), err // its database may have been put back from a backup
}

func (f *follower) errGone() *api.Error {
	return api.Errorf(api.CodeHostFailed,
		"The daemon on %s no longer has this agent: its folder there was deleted or replaced. Take the agent over to carry on from what is here.", f.site.Host)
}

// setTrouble shows why one agent's record cannot be relied on, or with nil that it can again.
func (f *follower) setTrouble(a api.Agent, trouble *api.Error) {
	f.mu.Lock()
	was := f.troubles[tenancyOf(a)]
	if f.troubles[tenancyOf(a)] = trouble; trouble == nil {
		delete(f.troubles, tenancyOf(a))
	}
	f.mu.Unlock()
	if was != nil || trouble != nil {
		f.m.reshow(f.site)
	}
}

// envelope is the part of an event that every version of Spinney agrees on.
type envelope struct {
	Cursor  int64         `json:"cursor"`
	Kind    api.EventKind `json:"kind"`
	AgentID string        `json:"agentId"`
	Seq     int64         `json:"seq"`
	doc     []byte
}

func (f *follower) read(ctx context.Context, l *link.Link, position int64) error {
	stream, err := l.Stream(ctx, http.MethodGet, "/v1/events?after="+strconv.FormatInt(position, 10), nil)
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	lines := bufio.NewReaderSize(stream, 256<<10)
	for {
		events, err := readBatch(lines, position)
		if errors.Is(err, io.EOF) {
			return api.Errorf(api.CodeHostUnreachable, "The daemon on %s is stopping.", f.site.Host)
		} else if err != nil {
			return err
		}
		if err := f.store(ctx, l.About().ID, events); err != nil {
			return err
		}
		position = events[len(events)-1].Cursor
		f.update(func() { f.position = position })
	}
}

// readBatch waits for one event, and takes those that have come with it. The link bounds the length of a line.
func readBatch(lines *bufio.Reader, after int64) (events []envelope, err error) {
	for size := 0; ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return nil, err
		}
		if doc, isData := bytes.CutPrefix(line, []byte("data: ")); isData {
			event := envelope{doc: doc}
			if json.Unmarshal(doc, &event) != nil || event.Cursor <= after {
				return nil, api.Errorf(api.CodeHostFailed, "The host's event log is damaged after its entry %d, so its agents cannot be followed. Take them over to carry on from what is here.", after)
			}
			events, after, size = append(events, event), event.Cursor, size+len(doc)
		}
		whole := len(line) == 1 && lines.Buffered() == 0
		if len(events) > 0 && (whole || len(events) == maxBatchEvents || size >= maxBatchBytes) {
			return events, nil
		}
	}
}

// await returns once all that a site had logged when it was called is stored here.
func (f *follower) await(ctx context.Context, l *link.Link) error {
	f.news.raise()
	end, err := link.Call[LogEnd](ctx, l, http.MethodPost, logPath, LogQuery{})
	if err != nil {
		return err
	}
	f.mu.Lock()
	earlier := f.fault
	f.mu.Unlock()
	for {
		f.mu.Lock()
		reached, fault, moved := f.reading == l && f.position >= end.Cursor, f.fault, f.moved
		f.mu.Unlock()
		if reached {
			return nil
		}
		if fault != nil && fault != earlier {
			return fault
		}
		select {
		case <-moved:
		case <-l.Done():
			return l.Err()
		case <-f.m.life.Done():
			return api.Errorf(api.CodeUnavailable, "The daemon is stopping. Try again.")
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// CatchUp returns once all that a site has logged is stored here. It connects if it must, which wakes a pod.
func (m *Mirror) CatchUp(ctx context.Context, site host.Site) error {
	l, err := m.opts.Fleet.Connect(ctx, site, nil)
	if err != nil {
		return err
	}
	return m.follower(site).await(ctx, l)
}

// Sleep scales a site's pod to zero once all of its history is here, unless it is not connected or has something to do.
func (m *Mirror) Sleep(ctx context.Context, site host.Site) (slept bool, err error) {
	f, l := m.follower(site), m.opts.Fleet.Current(site)
	if l == nil {
		return false, nil
	}
	if err := f.await(ctx, l); err != nil {
		return false, err
	}
	if err := f.fetchAll(ctx, l); err != nil {
		return false, err
	}
	agents, err := f.agents(ctx)
	if err != nil || slices.ContainsFunc(agents, func(a api.Agent) bool { return a.Moving != nil }) {
		return false, err
	}
	if need, err := f.need(ctx, map[string]bool{}); err != nil || need.work {
		return false, err
	}
	err = m.opts.Fleet.Sleep(ctx, site) // a message that comes now wakes it again
	return err == nil, err
}
