package rewind

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
)

const operationsPage = 500

// details is what a rewind remembers of itself.
type details struct {
	Turn         int   `json:"turn"`
	RewoundTurns []int `json:"rewoundTurns"` // those out of the conversation afterwards
}

// event is an operation on the agent that is still in force.
type event struct {
	id    string
	kind  api.OperationKind
	after int // the latest turn at the time
	details
}

// history is all that shaped an agent's files. Rewinds make it a tree: each starts a branch from an earlier turn.
type history struct {
	turns  []api.Turn
	events []event // newest first
	// promotes holds every operation that promoted the agent, undone or not, newest first.
	promotes []event
}

// step is a turn, or the time between it and the next.
type step struct {
	turn    int
	between bool
}

func loadHistory(ctx context.Context, records Records, a api.Agent) (h history, err error) {
	if h.turns, err = records.Turns(ctx, a.ID); err != nil {
		return h, err
	}
	for before := ""; ; {
		page, err := records.Log.List(ctx, before, operationsPage)
		if err != nil {
			return h, err
		}
		for _, op := range page.Operations {
			if op.CreatedAt.Before(a.CreatedAt) {
				return h, nil
			}
			if op.Agent == a.ID && (op.State == api.OperationDone || op.State == api.OperationUndone) {
				if err := h.add(ctx, records.Log, op); err != nil {
					return h, err
				}
			}
		}
		if before = page.Next; before == "" {
			return h, nil
		}
	}
}

func (h *history) add(ctx context.Context, log *oplog.Log, op api.Operation) error {
	e := event{id: op.ID, kind: op.Kind}
	for _, turn := range h.turns {
		if !turn.StartedAt.After(op.CreatedAt) {
			e.after = turn.Number
		}
	}
	switch effect, err := log.Effect(ctx, op.ID); {
	case err != nil:
		return err
	case effect == api.OperationPromote:
		h.promotes = append(h.promotes, e)
		return nil
	case op.State != api.OperationDone:
		return nil
	case op.Kind == api.OperationRewind:
		if err := log.Details(ctx, op.ID, &e.details); err != nil {
			return err
		}
		e.after = max(e.after, e.Turn) // whatever the clock said
	}
	h.events = append(h.events, e)
	return nil
}

// between returns the turn whose files the time after a turn began from, which the last rewind in it decides, and the events since.
func (h history) between(turn int) (start int, since []event) {
	for _, e := range h.events {
		if e.after == turn && e.kind == api.OperationRewind {
			return e.Turn, since
		} else if e.after == turn {
			since = append(since, e)
		}
	}
	return turn, since
}

// stepsTo lists, newest first, the steps that made the files as they were at the end of one.
func (h history) stepsTo(last step) (steps []step) {
	for s := last; s.turn > 0; s.between = !s.between {
		steps = append(steps, s)
		if s.between {
			s.turn, _ = h.between(s.turn)
		} else {
			s.turn--
		}
	}
	return steps
}

// droppedBy lists, newest first, the steps whose changes are in the files now, and were not after a turn.
func (h history) droppedBy(turn int) []step {
	kept := h.stepsTo(step{turn: turn})
	return slices.DeleteFunc(h.stepsTo(step{turn: len(h.turns), between: true}), func(s step) bool { return slices.Contains(kept, s) })
}

// resolvesIn lists, newest first, the operations that handed conflicts to the agent in these steps.
func (h history) resolvesIn(steps []step) (ids []string) {
	for _, s := range steps {
		_, since := h.between(s.turn)
		for _, e := range since {
			if s.between && e.kind == api.OperationResolve {
				ids = append(ids, e.id)
			}
		}
	}
	return ids
}

// appliedAny reports whether the latest apply took the work of a turn among these steps.
func (h history) appliedAny(steps []step) bool {
	i := slices.IndexFunc(h.events, func(e event) bool { return e.kind == api.OperationApply })
	if i < 0 {
		return false
	}
	start, _ := history{events: h.events[i:]}.between(h.events[i].after)
	return slices.ContainsFunc(h.stepsTo(step{turn: start}), func(s step) bool { return !s.between && slices.Contains(steps, s) })
}

// rewoundAt returns the turns that were out of the conversation when a turn ran.
func (h history) rewoundAt(turn int) []int {
	for _, e := range h.events {
		if e.kind == api.OperationRewind && e.after < turn {
			return e.RewoundTurns
		}
	}
	return nil
}
