package subagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

const (
	source = "subagents"
	// maxTellingBytes keeps a batch of reports within what harnesses take from one tool call. The rest come with the next.
	maxTellingBytes = 40 << 10
)

var errPutAway error = api.Errorf(api.CodeRefused, "The agent was stopped, paused or archived just before it was to be told.")

func outstandingOf(a api.Agent) api.Outstanding {
	if at := slices.IndexFunc(a.Outstanding, func(o api.Outstanding) bool { return o.Source == source }); at >= 0 {
		return a.Outstanding[at]
	}
	return api.Outstanding{Source: source}
}

// settleNow is for a request that has given a subagent work: the parent must not pass for done before the watcher has seen that.
func (s *Service) settleNow(ctx context.Context, parentID string) {
	if _, err := s.settle(context.WithoutCancel(ctx), parentID); err != nil {
		slog.Warn("cannot mark a parent as waiting", "agent", parentID, "error", err)
	}
}

// Resume continues the subagents that were stopped with a parent, which then waits for them again.
func (s *Service) Resume(ctx context.Context, parent api.Agent) (resumed bool, err error) {
	if !agent.RunsHere(parent) {
		return false, nil
	}
	members, err := s.members(ctx, parent.ID)
	for _, m := range members {
		if m.Subagent.StoppedWithParent && !agent.IsAway(m.Agent) && !m.Archived && m.Discarded == nil {
			_, refusal := s.opts.Agents.Continue(ctx, m.ID) // one that cannot go on shows why
			resumed = resumed || refusal == nil
		}
	}
	if resumed {
		s.settleNow(ctx, parent.ID)
	}
	return resumed, err
}

// settle tells a parent what it can be told now, and then shows what it still waits for. In that order, it is never done too early.
func (s *Service) settle(ctx context.Context, parentID string) ([]member, error) {
	s.telling.Lock()
	defer s.telling.Unlock()
	for {
		parent, err := s.agent(ctx, parentID)
		if err != nil || !agent.RunsHere(parent) { // its reports are for the daemon that runs it
			return nil, err
		}
		members, err := s.members(ctx, parentID)
		if err != nil {
			return nil, err
		}
		if told, err := s.tellNext(ctx, parent, members); err != nil {
			return nil, err
		} else if told {
			continue
		}
		if work := outstanding(members); work != outstandingOf(parent) {
			_, err = s.opts.Agents.Amend(ctx, parentID, func(a *api.Agent) error { agent.SetOutstanding(a, work); return nil })
		}
		return members, err
	}
}

// tellNext passes on one report, or one batch that starts a turn. A parent in a turn is left to ask for what it awaits, or to finish.
func (s *Service) tellNext(ctx context.Context, parent api.Agent, members []member) (told bool, err error) {
	untold := slices.DeleteFunc(slices.Clone(members), func(m member) bool {
		return !m.row.Untold || m.row.Wakes && (parent.InTurn() || parent.Pause != nil)
	})
	if len(untold) == 0 {
		return false, nil
	}
	ctx = context.WithoutCancel(ctx)
	last, err := store.Get(ctx, s.opts.Store, func(tx *store.Tx) (*api.Turn, error) { return tx.LastTurn(parent.ID) })
	if err != nil {
		return false, err
	}
	// Nothing that the user has stopped or put away is started again.
	idle := last != nil && last.Status == api.StatusDone && parent.Status != api.StatusStopped && !parent.Archived && parent.Discarded == nil
	if waking := batch(untold, func(m member) bool { return m.row.Wakes && m.Status != api.StatusStopped }); idle && len(waking) > 0 {
		text := joinReports(waking) + "\n\n" + whatNext(members)
		_, err := s.opts.Agents.Send(ctx, parent.ID, api.SendMessage{Text: text}, func(tx *store.Tx, _ string) error {
			if saved, err := tx.Agent(parent.ID); err != nil || saved.Status == api.StatusStopped || saved.Archived {
				return cmp.Or(err, errPutAway)
			}
			return markTold(ctx, tx, waking)
		})
		if err == nil || errors.Is(err, errPutAway) {
			return true, nil
		} else if api.HasCode(err, api.CodeUnavailable) {
			return false, err
		}
	}
	first := untold[0]
	notice := fmt.Sprintf("The subagent “%s” %s.", first.Title, howItEnded(first.Agent))
	if !parent.Terminal {
		notice += " This agent is given its report with the next message."
	}
	return true, s.opts.Agents.Tell(ctx, parent.ID, notice, first.row.Report+"\n\n", func(tx *store.Tx) error { return markTold(ctx, tx, untold[:1]) })
}

// batch takes the first wanted report, and as many more as fit.
func batch(members []member, wanted func(member) bool) (taken []member) {
	size := 0
	for _, m := range members {
		if wanted(m) && (size == 0 || size+len(m.row.Report) <= maxTellingBytes) {
			taken, size = append(taken, m), size+len(m.row.Report)
		}
	}
	return taken
}

func joinReports(members []member) string {
	var reports []string
	for _, m := range members {
		reports = append(reports, m.row.Report)
	}
	return strings.Join(reports, "\n\n")
}

func markTold(ctx context.Context, tx *store.Tx, members []member) error {
	for _, m := range members {
		if err := changeRow(ctx, tx, m.ID, func(row *db.SubagentReport) { row.Untold = false }); err != nil {
			return err
		}
	}
	return nil
}

func whatNext(members []member) string {
	if left := len(slices.DeleteFunc(slices.Clone(members), member.reported)); left > 0 {
		return fmt.Sprintf("You will hear from %s more. Deal with what you have, and end your turn.", lexical.Count(left, "subagent"))
	}
	return "No subagent is at work now. Carry on with your task."
}

// outstanding is what a parent still waits for.
func outstanding(members []member) api.Outstanding {
	var working, needy, held, untold int
	for _, m := range members {
		switch {
		case m.reported():
			if m.row.Untold {
				untold++
			}
		case m.goesOn():
			working++
		case m.Pause != nil && m.Pause.Reason == api.PauseUser:
			held++
		default:
			needy++
		}
	}
	work := api.Outstanding{Source: source, NeedsYou: needy > 0 || held > 0 && working == 0}
	switch {
	case needy == 1:
		work.Summary = "A subagent needs you"
	case needy > 1:
		work.Summary = fmt.Sprintf("%d subagents need you", needy)
	case working > 0:
		work.Summary = "Waiting for " + lexical.Count(working, "subagent")
	case held > 0:
		work.Summary = lexical.Count(held, "subagent") + " paused"
	case untold > 0:
		work.Summary = "Has " + lexical.Count(untold, "result") + " to read"
	}
	return work
}
