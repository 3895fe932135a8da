package server

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// A client that reads nothing for this long is cut off. It catches up from its cursor.
const slowClientPatience = 30 * time.Second

type eventQuery struct {
	After       int64  `query:"after" default:"-1" minimum:"-1" doc:"Send the events after this cursor. 0 is the start of the log; by default only new ones are sent."`
	Agent       string `query:"agent" doc:"Send only this agent's events."`
	Follow      bool   `query:"follow" default:"true" doc:"Wait for new events."`
	Viewer      string `query:"viewer" maxLength:"64" doc:"An ID of the client's choosing, under which it reports what it shows for as long as this stream is open."`
	LastEventID int64  `header:"Last-Event-ID" doc:"Takes the place of after."`
}

func (s *server) eventRoutes() {
	op := operation("GET /v1/events", "streamEvents", "Stream the event log")
	op.Description = "Server-sent events. Each has its cursor as id, and an Event as data. " +
		"A viewer also gets events named request, with no id and a ViewerRequest as data."
	op.Responses = success("text/event-stream", &huma.Schema{OneOf: []*huma.Schema{schemaOf[api.Event](s), schemaOf[api.ViewerRequest](s)}})
	stream(s, op, "text/event-stream", s.openEvents)
}

func (s *server) openEvents(ctx context.Context, in *eventQuery) (func(http.ResponseWriter) error, error) {
	err := s.Store.Read(ctx, func(tx *store.Tx) error {
		if in.Agent != "" {
			agent, err := tx.Agent(in.Agent)
			if err != nil {
				return err
			}
			in.Agent = agent.ID
		}
		if in.LastEventID > 0 {
			in.After = in.LastEventID
		}
		latest, err := tx.Cursor()
		if in.After < 0 {
			in.After = latest
		} else if err == nil && in.After > latest {
			return api.Errorf(api.CodeInvalid, "The cursor %d is past the end of this daemon's log (%d). Read the state again, and use its cursor.", in.After, latest)
		}
		return err
	})
	return func(w http.ResponseWriter) error { return s.sendEvents(ctx, w, *in) }, err
}

func (s *server) sendEvents(ctx context.Context, w http.ResponseWriter, query eventQuery) error {
	control := http.NewResponseController(w)
	var requests <-chan api.ViewerRequest
	if query.Viewer != "" {
		viewing := s.Notifier.Join(query.Viewer)
		defer viewing.Leave()
		requests = viewing.Requests()
	}
	// Some browsers hold the answer back until its body begins.
	if _, err := fmt.Fprint(w, ": open\n\n"); err != nil {
		return err
	}
	for {
		changed := s.Store.Changed()
		events, err := s.Store.Events(ctx, query.After, query.Agent)
		if err != nil {
			return err
		}
		for _, event := range events {
			_ = control.SetWriteDeadline(time.Now().Add(slowClientPatience))
			if _, err := fmt.Fprintf(w, "id: %d\ndata: %s\n\n", event.Cursor, event.Doc); err != nil {
				return err
			}
			query.After = event.Cursor
		}
		if len(events) > 0 {
			continue
		}
		if err := control.Flush(); err != nil {
			return err
		}
		if _ = control.SetWriteDeadline(time.Time{}); !query.Follow {
			return nil
		}
		select {
		case <-changed:
		case request := <-requests:
			data, _ := json.Marshal(request) // plain fields
			_ = control.SetWriteDeadline(time.Now().Add(slowClientPatience))
			if _, err := fmt.Fprintf(w, "event: request\ndata: %s\n\n", data); err != nil {
				return err
			}
		case <-s.Done:
			query.Follow = false
		case <-ctx.Done():
			return nil
		}
	}
}
