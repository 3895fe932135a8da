package subagent

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

const (
	// patience is how long one wait may last. Harnesses give up on a tool call after as little as a minute.
	patience = 45 * time.Second
	// lookPause keeps a wait from reading the family after each write of a streaming reply.
	lookPause = 50 * time.Millisecond
)

type waitInput struct {
	Subagents []string `json:"subagents,omitempty" doc:"IDs or titles. By default, all. One that is named repeats its last report."`
	Any       bool     `json:"any,omitempty" doc:"Return at the first result."`
}

// wait gives up the caller's slot until its subagents have results, and hands those over.
func (s *Service) wait(ctx context.Context, parent api.Agent, in waitInput) (string, error) {
	var chosen []string
	for _, name := range in.Subagents {
		child, err := s.findLoose(ctx, parent, name)
		if err != nil {
			return "", err
		}
		chosen = append(chosen, child.ID)
	}
	look := func() ([]member, error) {
		members, err := s.members(ctx, parent.ID)
		return slices.DeleteFunc(members, func(m member) bool { return len(chosen) > 0 && !slices.Contains(chosen, m.ID) }), err
	}
	items, err := store.Get(ctx, s.opts.Store, func(tx *store.Tx) (int, error) { return tx.ItemCount(parent.ID) })
	if err != nil {
		return "", err
	}
	members, err := look()
	began := time.Now()
	if err == nil && !waitIsOver(members, in.Any) {
		err = s.opts.Agents.Yield(ctx, parent.ID, func() error { return s.waitUntil(ctx, wantedElsewhere(parent.ID, items), look, in.Any) })
	}
	if err != nil {
		return "", err
	}

	s.telling.Lock()
	defer s.telling.Unlock()
	if members, err = look(); err != nil {
		return "", err
	}
	// Reports are not spent on a call that nobody is listening to any more.
	if _, err := s.caller(ctx, parent.ID); err != nil || ctx.Err() != nil {
		return "", api.Errorf(api.CodeRefused, "The wait was cancelled.")
	}
	ready := batch(members, func(m member) bool { return m.row.Untold || len(chosen) > 0 && m.reported() })
	answer := describeWait(parent, members, ready, time.Since(began))
	return answer, s.opts.Store.Write(ctx, func(tx *store.Tx) error { return markTold(ctx, tx, ready) })
}

// waitIsOver does not wait for a subagent that is paused or was interrupted, which may stay so for days.
func waitIsOver(members []member, first bool) bool {
	coming := func(m member) bool { return !m.reported() && (m.goesOn() || m.InTurn()) }
	return !slices.ContainsFunc(members, coming) || first && slices.ContainsFunc(members, func(m member) bool { return m.row.Untold })
}

func (s *Service) waitUntil(ctx context.Context, wanted func(*store.Tx) (bool, error), look func() ([]member, error), first bool) error {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for limited.Err() == nil {
		changed := s.opts.Store.Changed()
		if elsewhere, err := store.Get(ctx, s.opts.Store, wanted); elsewhere || err != nil {
			return err
		}
		if members, err := look(); err != nil || waitIsOver(members, first) {
			return err
		}
		select {
		case <-changed:
			time.Sleep(lookPause)
		case <-limited.Done():
		}
	}
	return ctx.Err()
}

// wantedElsewhere returns a test for whether an agent's turn has ended, it is to move, or it has been steered since it had so many items.
// Its model sees that message only once the wait has returned.
func wantedElsewhere(id string, items int) func(*store.Tx) (bool, error) {
	return func(tx *store.Tx) (bool, error) {
		now, err := tx.Agent(id)
		if err != nil {
			return false, err
		}
		newer, err := tx.Items(id, items+1, math.MaxInt32)
		return !now.InTurn() || now.Moving != nil || slices.ContainsFunc(now.Queue, func(m api.Message) bool { return m.Steering }) ||
			slices.ContainsFunc(newer, func(item api.Item) bool { return item.Steered }), err
	}
}

func describeWait(parent api.Agent, members, ready []member, waited time.Duration) string {
	var parts, left []string
	if len(ready) > 0 {
		parts = append(parts, joinReports(ready))
	}
	for _, m := range members {
		given := slices.ContainsFunc(ready, func(r member) bool { return r.ID == m.ID })
		if !m.reported() || m.row.Untold && !given {
			left = append(left, describeMember(m))
		}
	}
	switch {
	case len(left) > 0:
		// The time also keeps a harness from taking one wait after another for a loop.
		parts = append(parts, fmt.Sprintf("Still to come at %s, after %s:\n%s\nWait again, or end your turn: each result starts a new one.",
			time.Now().Format(time.TimeOnly), waited.Round(time.Second), strings.Join(left, "\n")))
	case parent.Plan != nil && parent.Plan.State == api.PlanRunning:
		parts = append(parts, "Spinney runs your plan, and merges its steps only between your turns. End your turn, and you will be told of the results.")
	case len(ready) == 0:
		parts = append(parts, "No subagent is at work, and you have had every result.")
	}
	return strings.Join(parts, "\n\n")
}
