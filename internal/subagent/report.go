package subagent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/evidence"
	"github.com/spinney-app/spinney/internal/hook"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

const itemPage = 200

// writeUp turns a subagent's latest turn into a report for its parent, unless a hook sends it back to work.
func (s *Service) writeUp(ctx context.Context, m member) error {
	if sentBack, err := s.runStopHooks(ctx, m); sentBack || err != nil {
		return err
	}
	if current, _ := s.opts.Settings(); current.CheckAfterTurn && m.Status == api.StatusDone && hasOwnChanges(m.Agent) {
		_, _ = s.opts.Checks.Ensure(ctx, m.ID) // the report says what became of them
	}
	latest, err := s.agent(ctx, m.ID)
	if err != nil {
		return err
	}
	// The report is of its copy. Any other fault of that is told to the parent.
	if pulled, err := s.opts.Copies.Whole(ctx, latest); api.HasCode(err, api.CodeHostUnreachable) {
		return err
	} else if err == nil {
		latest = pulled
	}
	report := s.describeResult(ctx, latest)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s.telling.Lock()
	defer s.telling.Unlock()
	return s.opts.Store.Write(ctx, func(tx *store.Tx) error {
		now, err := tx.Agent(m.ID)
		if err != nil || now.Turns != m.Turns || !(member{Agent: now}).ended() { // it has gone on, and the next report covers this turn too
			return err
		}
		if parent, err := tx.Agent(*m.Parent); err != nil || !agent.RunsHere(parent) { // it is written where the parent arrives
			return err
		}
		return changeRow(ctx, tx, m.ID, func(row *db.SubagentReport) {
			if row.Untold && len(row.Report) < maxTellingBytes {
				report = row.Report + "\n\n" + report
			}
			row.Wakes = row.Awaited || row.Untold && row.Wakes
			row.Awaited = row.Awaited && now.Status != api.StatusDone // unfinished work may yet be continued
			row.Turn, row.Report, row.Untold, row.Loops = int64(m.Turns), report, true, 0
		})
	})
}

func hasOwnChanges(a api.Agent) bool {
	return !a.Subagent.Shared && a.Discarded == nil && !a.Archived && slices.ContainsFunc(a.Checkouts, func(c api.Checkout) bool { return c.Changes.Files > 0 })
}

func howItEnded(a api.Agent) string {
	switch a.Status {
	case api.StatusDone:
		return "has finished"
	case api.StatusFailed:
		return "has failed"
	case api.StatusStopped:
		return "was stopped"
	default:
		return "was set aside unfinished"
	}
}

func (s *Service) describeResult(ctx context.Context, child api.Agent) string {
	lines := []string{fmt.Sprintf("Your subagent %s %s.", named(child), howItEnded(child))}
	if child.Error != nil {
		lines = append(lines, "The error:\n"+lexical.Fenced("", api.Clip(child.Error.Message, 2000)))
	}
	if found, err := evidence.Of(ctx, s.opts.Store, child.ID); err != nil {
		lines = append(lines, "Spinney cannot read its record: "+explain(err))
	} else {
		if child.Subagent.Shared && child.Permissions == api.PermissionsReadOnly { // what has changed in that checkout is not its doing
			found.FilesChanged, found.Checks = nil, nil
		}
		lines = append(lines, strings.TrimSpace(evidence.Text(found)))
	}
	switch {
	case child.Discarded != nil:
		lines = append(lines, "Its worktree was discarded.")
	case child.Subagent.Shared && child.Permissions != api.PermissionsReadOnly:
		lines = append(lines, "It worked in your checkout, so there is nothing to merge.")
	case hasOwnChanges(child):
		lines = append(lines, "Its changes are in its own worktree until you call merge_subagent.")
	}
	return strings.Join(lines, "\n")
}

// runStopHooks runs the parent's hooks for the end of a subagent's turn.
func (s *Service) runStopHooks(ctx context.Context, m member) (sentBack bool, err error) {
	var followup string
	// A parent that was discarded or is no longer trusted runs no hooks, and is still owed the report.
	_ = s.opts.Agents.WithHooks(ctx, *m.Parent, func(hooks *hook.Runner) {
		if !hooks.Has("subagentStop", "SubagentStop") {
			return
		}
		about := hook.Subagent{ID: m.ID, Definition: m.Subagent.Definition, Title: m.Title, Model: m.Model}
		end := hook.SubagentEnd{Status: m.Status, Loops: int(m.row.Loops)}
		found, _ := evidence.Of(ctx, s.opts.Store, m.ID) // the hook is run all the same
		for _, file := range found.FilesChanged {
			end.Files = append(end.Files, file.Path)
		}
		err = s.opts.Store.Read(ctx, func(tx *store.Tx) (err error) {
			if about.Task, err = firstPrompt(tx, m.ID); err != nil {
				return err
			}
			return readEnd(tx, m.Agent, &end)
		})
		if err == nil {
			followup = hooks.AfterSubagent(ctx, about, end)
		}
	})
	if followup == "" || m.Archived || m.Discarded != nil {
		return false, err
	}
	_, refusal := s.opts.Agents.Send(ctx, m.ID, api.SendMessage{Text: followup}, func(tx *store.Tx, _ string) error {
		return changeRow(ctx, tx, m.ID, func(row *db.SubagentReport) { row.Loops++ })
	})
	return refusal == nil, ctx.Err()
}

// readEnd fills in what the items of an agent's latest turn say.
func readEnd(tx *store.Tx, a api.Agent, end *hook.SubagentEnd) error {
	last, err := tx.ItemCount(a.ID)
	for ; err == nil && last > 0; last -= itemPage {
		var items []api.Item
		items, err = tx.Items(a.ID, max(1, last-itemPage+1), last)
		for _, item := range slices.Backward(items) {
			switch {
			case item.Turn < a.Turns:
				return nil
			case item.Kind == api.ItemMessage:
				end.Messages, end.Summary = end.Messages+1, cmp.Or(end.Summary, item.Text)
			case item.Kind == api.ItemTool:
				end.ToolCalls++
			case item.Kind == api.ItemResult:
				end.Took = time.Duration(item.Result.DurationMS) * time.Millisecond
			}
		}
	}
	return err
}

func firstPrompt(tx *store.Tx, id string) (string, error) {
	items, err := tx.Items(id, 1, 10)
	if at := slices.IndexFunc(items, func(item api.Item) bool { return item.Kind == api.ItemPrompt }); at >= 0 {
		return items[at].Text, nil
	}
	return "", err
}
