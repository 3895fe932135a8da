package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store/db"
)

const eventPage = 256

// Emit adds an event to the log, giving it its cursor, time and sequence number.
func (tx *Tx) Emit(event api.Event) error { return tx.EmitWith(event, nil) }

// EmitWith is Emit for an event that has more fields than this build knows.
func (tx *Tx) EmitWith(event api.Event, unknown map[string]json.RawMessage) error {
	cursor, err := tx.Cursor()
	if err != nil {
		return err
	}
	event.Cursor, event.Time, event.Seq = cursor+1, time.Now().UTC(), 0
	if from := tx.origin; from != nil && from.agentID == event.AgentID {
		event.Seq, event.Time = from.seq, from.at
	} else if event.AgentID != "" {
		if event.Seq, err = tx.nextSeq(event); err != nil {
			return err
		}
	}
	row := db.InsertEventParams{Cursor: event.Cursor, AgentID: nullable(event.AgentID), Seq: sql.NullInt64{Int64: event.Seq, Valid: event.Seq > 0}}
	if row.Doc, err = encode(event); err != nil {
		return err
	}
	if len(unknown) > 0 {
		more, err := encode(unknown)
		if err != nil {
			return err
		}
		row.Doc = strings.TrimSuffix(row.Doc, "}") + "," + strings.TrimPrefix(more, "{")
	}
	return tx.InsertEvent(tx.ctx, row)
}

// Cursor returns the cursor of the latest event that this transaction sees.
func (tx *Tx) Cursor() (int64, error) { return tx.LastCursor(tx.ctx) }

// Emit records an event about state that lives outside the database.
func (s *Store) Emit(ctx context.Context, event api.Event) error {
	return s.Write(ctx, func(tx *Tx) error { return tx.Emit(event) })
}

// Events returns the next page of events after a cursor: all of them, or those of one agent.
// Readers pull from the log at their own pace, so none can miss an event or hold up a writer.
func (s *Store) Events(ctx context.Context, after int64, agentID string) ([]db.Event, error) {
	return Get(ctx, s, func(tx *Tx) ([]db.Event, error) {
		if agentID == "" {
			return tx.EventRows(ctx, db.EventRowsParams{Cursor: after, Limit: eventPage})
		}
		return tx.AgentEventRows(ctx, db.AgentEventRowsParams{AgentID: nullable(agentID), Cursor: after, Limit: eventPage})
	})
}

// Changed returns a channel that is closed after the next write. Take it before reading.
func (s *Store) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

func (s *Store) announce() {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.changed)
	s.changed = make(chan struct{})
}

func nullable(text string) sql.NullString {
	return sql.NullString{String: text, Valid: text != ""}
}
