package agent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// maxNotesBytes keeps the results of a large plan from filling the harness's context. Past it, older notes are cut to their start.
const maxNotesBytes = 128 << 10

// Tell shows a notice in an agent's conversation and briefs its harness before the next prompt. It starts no turn.
// Either text may be empty. Any writes are stored with them.
func (m *Manager) Tell(ctx context.Context, id, notice, briefing string, writes ...func(*store.Tx) error) error {
	_, err := m.call(ctx, id, func(r *runner) error {
		if hasLeft(r.agent) {
			return errElsewhere(r.agent)
		}
		return r.request(func() error {
			note := Note{Notice: api.Clip(notice, api.MaxInlineBytes), Briefing: api.Clip(briefing, api.MaxInlineBytes)}
			if r.defers() {
				r.queueDelivery(Delivery{Note: &note})
			} else {
				r.takeNote(ctx, note)
			}
			r.writes = append(r.writes, writes...)
			return nil
		})
	})
	return err
}

// Report is Amend for a local agent, with a notice that is stored with the change.
func (m *Manager) Report(ctx context.Context, id string, level api.Level, notice string, change func(*api.Agent)) error {
	_, err := m.call(ctx, id, func(r *runner) error {
		if !isLocal(r.agent) {
			return errElsewhere(r.agent)
		}
		return r.request(func() error {
			if change(&r.agent); notice != "" {
				r.transcript.notice(level, api.Clip(notice, api.MaxInlineBytes))
			}
			return nil
		})
	})
	return err
}

func (r *runner) takeNote(ctx context.Context, note Note) {
	if note.Notice != "" {
		r.transcript.notice(api.LevelInfo, note.Notice)
	}
	if note.Briefing != "" {
		r.write(func(tx *store.Tx) error { return tx.AddNote(ctx, db.AddNoteParams{AgentID: r.id, Text: note.Briefing}) })
	}
}

// notes is what one prompt tells a harness beside the user's words.
type notes struct {
	text string
	last int64
}

func (d *drive) readNotes(ctx context.Context) (notes, error) {
	stored, err := store.Get(ctx, d.r.m.opts.Store, func(tx *store.Tx) ([]db.AgentNote, error) { return tx.NotesOf(ctx, d.agent.ID) })
	return joinNotes(stored, !d.session.prompted && !d.session.Resumed()), err
}

func joinNotes(stored []db.AgentNote, fresh bool) (joined notes) {
	var texts []string
	size := 0
	for _, note := range slices.Backward(stored) {
		if note.Told && !fresh {
			continue
		}
		text := strings.TrimRight(note.Text, "\n")
		if size += len(text); size > maxNotesBytes && !note.Standing {
			text = api.OneLine(text, maxPreviewRunes)
		}
		texts, joined.last = append(texts, text+"\n"), max(joined.last, note.ID)
	}
	slices.Reverse(texts)
	joined.text = strings.Join(texts, "\n")
	return joined
}

// markTold keeps the notes that came during the prompt for the next.
func (n notes) markTold(tx *store.Tx, agentID string) error {
	ctx := context.Background()
	return errors.Join(tx.MarkNotesTold(ctx, db.MarkNotesToldParams{AgentID: agentID, ID: n.last}), tx.DeleteToldNotes(ctx, agentID))
}
