package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

const reconnectDelay = 200 * time.Millisecond

// EventQuery chooses events.
type EventQuery struct {
	After int64
	// Agent, if set, leaves out all other events.
	Agent string
	// Follow waits for new events, and reconnects when the daemon restarts.
	Follow bool
}

// Events yields each event once and in order. An error is the last thing yielded.
func (c *Client) Events(ctx context.Context, query EventQuery) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		for {
			err := c.readEvents(ctx, &query, yield)
			switch {
			case errors.Is(err, errEnough), err == nil && !query.Follow:
				return
			case ctx.Err() != nil:
				err = ctx.Err()
			case c.carried:
				if err == nil {
					err = api.Errorf(api.CodeHostUnreachable, "The host's daemon has stopped.")
				}
			case query.Follow && (err == nil || api.HasCode(err, api.CodeUnavailable)):
				err = c.reconnect(ctx)
			}
			if err != nil {
				yield(api.Event{}, err)
				return
			}
		}
	}
}

var errEnough = errors.New("the caller wants no more events")

func (c *Client) reconnect(ctx context.Context) error {
	select {
	case <-time.After(reconnectDelay):
		return c.ensureDaemon(ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *Client) readEvents(ctx context.Context, query *EventQuery, yield func(api.Event, error) bool) error {
	params := url.Values{"after": {strconv.FormatInt(query.After, 10)}, "agent": {query.Agent}, "follow": {strconv.FormatBool(query.Follow)}}
	stream, err := c.open(ctx, http.MethodGet, "/v1/events?"+params.Encode(), nil)
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	for lines := bufio.NewReader(stream); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if known, ok := errors.AsType[*api.Error](err); ok {
			return known
		} else if err != nil {
			return api.Errorf(api.CodeUnavailable, "The daemon's event stream broke off: %v.", err)
		}
		data, isData := bytes.CutPrefix(line, []byte("data: "))
		if !isData {
			continue
		}
		var event api.Event
		if err := json.Unmarshal(data, &event); err != nil {
			return err
		}
		if query.After = event.Cursor; !yield(event, nil) {
			return errEnough
		}
	}
}

// Wait follows an agent from state until it is not busy, and returns it as last seen, also with
// an error. each, if set, sees every event of the agent on the way.
func (c *Client) Wait(ctx context.Context, state api.AgentState, each func(api.Event)) (api.AgentState, error) {
	if !state.Agent.Status.Busy() {
		return state, nil
	}
	for event, err := range c.Events(ctx, EventQuery{After: state.Cursor, Agent: state.Agent.ID, Follow: true}) {
		if err != nil {
			return state, err
		}
		if state.Cursor = event.Cursor; each != nil {
			each(event)
		}
		if event.Agent != nil {
			if state.Agent = *event.Agent; !state.Agent.Status.Busy() {
				break
			}
		}
	}
	return state, nil
}
