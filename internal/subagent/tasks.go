package subagent

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/plan"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

const maxTasks, maxTaskRunes = 200, 1000

// CheckTasks refuses a list that this package would not have written.
func CheckTasks(tasks []api.Task) error {
	if len(tasks) > maxTasks {
		return api.Errorf(api.CodeTooLarge, "The list is longer than the limit of %d tasks.", maxTasks)
	}
	for _, task := range tasks {
		if task.ID < 1 || task.Status == "" || len(task.Owner) > maxTaskRunes {
			return api.Errorf(api.CodeInvalid, "A task has no ID or no status, or an owner that is no agent.")
		}
		if err := checkChange(api.TaskChange{ID: task.ID, Text: task.Text, Status: task.Status, Note: &task.Note}); err != nil {
			return err
		}
	}
	return nil
}

// taskList is a shared list as it is stored.
type taskList struct {
	api.TaskList
	lastID int
	top    api.Agent
}

// readTasks finds the list of the top agent above id.
func readTasks(ctx context.Context, tx *store.Tx, id string) (list taskList, err error) {
	top, err := tx.Agent(id)
	for err == nil && top.Parent != nil {
		top, err = tx.Agent(*top.Parent)
	}
	if err != nil {
		return list, err
	}
	list.top, list.Agent, list.Tasks = top, top.ID, []api.Task{}
	row, err := tx.TaskListRow(ctx, top.ID)
	if errors.Is(err, sql.ErrNoRows) {
		return list, nil
	} else if err != nil {
		return list, err
	}
	list.lastID = int(row.LastID)
	return list, json.Unmarshal([]byte(row.Doc), &list.Tasks)
}

// Tasks returns the list that an agent shares with its whole family.
func (s *Service) Tasks(ctx context.Context, id string) (api.TaskList, error) {
	list, err := store.Get(ctx, s.opts.Store, func(tx *store.Tx) (taskList, error) { return readTasks(ctx, tx, id) })
	if err == nil && list.top.Remote != nil {
		return s.opts.Hosts.Tasks(ctx, list.top, list.TaskList)
	}
	return list.TaskList, err
}

// UpdateTasks changes an agent's shared list for the user, who may change any task.
func (s *Service) UpdateTasks(ctx context.Context, id string, update api.UpdateTasks) (api.TaskList, error) {
	return s.UpdateTasksFor(ctx, id, "", update)
}

// UpdateTasksFor makes the changes for an agent, or with no one named for the user. The daemon that runs the top agent keeps the list.
func (s *Service) UpdateTasksFor(ctx context.Context, id, by string, update api.UpdateTasks) (api.TaskList, error) {
	if len(update.Changes) == 0 {
		return api.TaskList{}, api.Errorf(api.CodeInvalid, "There are no changes. Give at least one.")
	}
	var list taskList
	err := s.opts.Store.Write(ctx, func(tx *store.Tx) (err error) {
		if list, err = readTasks(ctx, tx, id); err != nil || list.top.Remote != nil && list.top.Moving == nil {
			return err
		}
		if err := plan.RequireHere(list.top); err != nil {
			return err
		}
		for _, change := range update.Changes {
			if err := list.apply(change, by, tx.Agent); err != nil {
				return err
			}
		}
		if err := PutTasks(ctx, tx, list.TaskList, list.lastID); err != nil {
			return err
		}
		return tx.Emit(api.Event{Kind: api.EventTasksUpdated, AgentID: list.Agent})
	})
	if err == nil && list.top.Remote != nil {
		return s.opts.Hosts.UpdateTasks(ctx, list.top, by, update)
	}
	return list.TaskList, err
}

// PutTasks stores a list, with the highest ID that it has ever given.
func PutTasks(ctx context.Context, tx *store.Tx, list api.TaskList, lastID int) error {
	doc, _ := json.Marshal(list.Tasks) // plain fields
	return tx.UpsertTaskList(ctx, db.UpsertTaskListParams{AgentID: list.Agent, LastID: int64(lastID), Doc: string(doc)})
}

// useTasks reads the list for an agent, after any changes.
func (s *Service) useTasks(ctx context.Context, caller api.Agent, update *api.UpdateTasks) (string, error) {
	kept, err := store.Get(ctx, s.opts.Store, func(tx *store.Tx) (taskList, error) { return readTasks(ctx, tx, caller.ID) })
	var list api.TaskList
	switch {
	case err != nil:
	case isApart(kept.top):
		return s.opts.Hosts.Ask(ctx, Errand{From: caller.ID, Kind: ErrandTasks, Tasks: update})
	case update == nil:
		list, err = s.Tasks(ctx, caller.ID)
	default:
		list, err = s.UpdateTasksFor(ctx, caller.ID, caller.ID, *update)
	}
	return describeTasks(list, caller.ID), err
}

func (l *taskList) apply(change api.TaskChange, by string, find func(id string) (api.Agent, error)) error {
	if err := checkChange(change); err != nil {
		return err
	}
	if change.ID == 0 {
		if len(l.Tasks) >= maxTasks {
			return api.Errorf(api.CodeRefused, "The list is at its limit of %d tasks. Remove some that are completed.", maxTasks)
		}
		l.lastID++
		change.ID, l.Tasks = l.lastID, append(l.Tasks, api.Task{ID: l.lastID, Status: api.TaskPending})
	}
	at := slices.IndexFunc(l.Tasks, func(task api.Task) bool { return task.ID == change.ID })
	if at < 0 {
		return api.Errorf(api.CodeNotFound, "The list has no task %d, so nothing was changed. Read it again.", change.ID)
	}
	task := &l.Tasks[at]
	if by != "" && task.Owner != "" && task.Owner != by && (change.Status != "" || change.Remove) {
		owner, err := find(task.Owner)
		if api.HasCode(err, api.CodeNotFound) { // it was started on another host, and may be at work there
			owner = api.Agent{ID: task.Owner, Title: "a subagent on another host", Status: api.StatusWorking}
		} else if err != nil {
			return err
		}
		// Two that read the list at the same moment must not both take one task up.
		taken := task.Status == api.TaskInProgress && !(member{Agent: owner}).ended() || task.Status == api.TaskCompleted && change.Status == api.TaskInProgress
		if taken && (owner.Parent == nil || *owner.Parent != by) {
			return api.Errorf(api.CodeRefused, "Task %d was taken up by %s, so nothing was changed. Choose another.", task.ID, named(owner))
		}
	}
	if change.Remove {
		l.Tasks = slices.Delete(l.Tasks, at, at+1)
		return nil
	}
	if text := api.OneLine(change.Text, maxTaskRunes); text != "" {
		task.Text = text
	}
	if change.Note != nil {
		task.Note = api.OneLine(*change.Note, maxTaskRunes)
	}
	if change.Status == api.TaskPending {
		task.Status, task.Owner = change.Status, ""
	} else if change.Status != "" {
		if task.Status = change.Status; by != "" && (task.Owner == "" || change.Status == api.TaskInProgress) {
			task.Owner = by
		}
	}
	return nil
}

func checkChange(change api.TaskChange) error {
	switch {
	case !slices.Contains([]api.TaskStatus{"", api.TaskPending, api.TaskInProgress, api.TaskCompleted}, change.Status):
		return api.Errorf(api.CodeInvalid, "%q is not a status. Use pending, in_progress or completed.", change.Status)
	case change.ID == 0 && (change.Remove || api.OneLine(change.Text, maxTaskRunes) == ""):
		return api.Errorf(api.CodeInvalid, "Give a new task its text, or the ID of the task to change.")
	case utf8.RuneCountInString(change.Text) > maxTaskRunes, change.Note != nil && utf8.RuneCountInString(*change.Note) > maxTaskRunes:
		return api.Errorf(api.CodeTooLarge, "A task's text and its note each have a limit of %d characters. Shorten it.", maxTaskRunes)
	}
	return nil
}

func describeTasks(list api.TaskList, reader string) string {
	if len(list.Tasks) == 0 {
		return "The list is empty."
	}
	var lines []string
	for _, task := range list.Tasks {
		line := fmt.Sprintf("%d. [%s] %q", task.ID, task.Status, task.Text)
		if task.Owner == reader {
			line += " (yours)"
		} else if task.Owner != "" {
			line += " (" + task.Owner + ")"
		}
		if task.Note != "" {
			line += fmt.Sprintf(" note: %q", task.Note)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
