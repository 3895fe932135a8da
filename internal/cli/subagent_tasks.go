package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) taskCommand() *cobra.Command {
	list := inv.command("list ID", "List the tasks", cobra.ExactArgs(1), func(ctx context.Context, c *client.Client, args []string) error {
		return inv.printTasks(c.Tasks(ctx, args[0]))
	})
	add := inv.command("add ID TEXT...", "Add a task for each TEXT", cobra.MinimumNArgs(2), func(ctx context.Context, c *client.Client, args []string) error {
		var changes []api.TaskChange
		for _, text := range args[1:] {
			changes = append(changes, api.TaskChange{Text: text})
		}
		return inv.printTasks(c.UpdateTasks(ctx, args[0], changes...))
	})
	return parent("task", "Work with the task list that an agent shares with its subagents", list, add,
		inv.changeTasksCommand("done", "Mark tasks as completed", api.TaskChange{Status: api.TaskCompleted}),
		inv.changeTasksCommand("reopen", "Mark tasks as pending, for any agent to take up", api.TaskChange{Status: api.TaskPending}),
		inv.changeTasksCommand("remove", "Remove tasks", api.TaskChange{Remove: true}))
}

func (inv *invocation) changeTasksCommand(name, short string, change api.TaskChange) *cobra.Command {
	return inv.command(name+" ID NUMBER...", short, cobra.MinimumNArgs(2), func(ctx context.Context, c *client.Client, args []string) (err error) {
		var changes []api.TaskChange
		for _, number := range args[1:] {
			if change.ID, err = strconv.Atoi(number); err != nil || change.ID < 1 {
				return api.Errorf(api.CodeInvalid, "%q is not a task's number. `spinney task list %s` shows them.", number, args[0])
			}
			changes = append(changes, change)
		}
		return inv.printTasks(c.UpdateTasks(ctx, args[0], changes...))
	})
}

func (inv *invocation) printTasks(list api.TaskList, err error) error {
	if err != nil {
		return err
	}
	return inv.result(list.Tasks, func() {
		if len(list.Tasks) == 0 {
			inv.note("No tasks.")
			return
		}
		rows := [][]string{{"NUMBER", "STATUS", "AGENT", "TASK", "NOTE"}}
		for _, task := range list.Tasks {
			rows = append(rows, []string{strconv.Itoa(task.ID), string(task.Status), task.Owner, task.Text, task.Note})
		}
		inv.table(rows)
	})
}
