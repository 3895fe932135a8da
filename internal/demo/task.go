package demo

import (
	"context"
	"os"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
)

// Task is a prompt that the agent has a script for.
type Task struct {
	Title, Prompt string
	Permissions   api.Permissions
	// Model is set where each of the agent's models has its own script for the prompt.
	Model string

	steps []step
}

// Tasks are the demo's agents, starting with the one to show first.
// Their changes merge with one another and with the sample's uncommitted edit.
var Tasks = []Task{rateLimit, cacheSearch, renameUtil, removeExport, signTokens}

var everyTask = slices.Concat(Tasks, planTasks, Contest, Clashing)

const disclosure = "*This is a scripted demo: no model is called, but the edits are real.*\n\n"

// progress counts the task's changes that the files already hold.
func (task *Task) progress(root *os.Root) (made, all int) {
	for _, s := range task.steps {
		if c, ok := s.(change); ok {
			all++
			if c.made(root) {
				made++
			}
		}
	}
	return made, all
}

// remaining returns the steps after the run of changes that an earlier turn made.
func (task *Task) remaining(root *os.Root) []step {
	start := 0
	for i, s := range task.steps {
		if c, ok := s.(change); ok {
			if !c.made(root) {
				break
			}
			start = i + 1
		}
	}
	return task.steps[start:]
}

func (task *Task) play(ctx context.Context, t *turn) error {
	if made, all := task.progress(t.root); made == all {
		return say(disclosure+"These files already hold all of that task's changes, so there is nothing left to do.").play(ctx, t)
	}
	for _, s := range append([]step{say(disclosure)}, task.remaining(t.root)...) {
		if err := s.play(ctx, t); err != nil {
			return err
		}
	}
	return nil
}
