package builtin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/builtin/history"
	"github.com/spinney-app/spinney/internal/hook"
)

var todoTool = define("todo", "Replace your to-do list, which the user sees. Keep one item in progress.", []param{
	{name: "items", kind: "array", required: true, more: `"items":{"type":"object","properties":{"text":{"type":"string"},` +
		`"status":{"type":"string","enum":["pending","in_progress","completed"]}},"required":["text","status"]}`},
}, tool{kind: api.ToolThink, run: runTodo, describe: func(c *call) {
	c.hook.Tool, c.view.Title = hook.Todo, "Update the to-do list"
}})

var askTool = define("ask_user", "Ask the user questions and wait for the answers. They can always answer in their own words.", []param{
	{name: "questions", kind: "array", required: true, more: `"items":{"type":"object","properties":{"text":{"type":"string"},` +
		`"options":{"type":"array","items":{"type":"string"}},"multiple":{"type":"boolean"}},"required":["text"]}`},
}, tool{kind: api.ToolThink, run: runAsk, describe: func(c *call) {
	c.hook.Tool, c.view.Title = hook.Ask, "Ask a question"
}})

var planTool = define("propose_plan", "In plan mode only: show the user your plan, and wait for them to accept or reject it.", []param{
	{name: "plan", kind: "string", required: true, doc: "Markdown: the approach, the files to change, and how you will check the result"},
}, tool{kind: api.ToolThink, run: runPlan, describe: func(c *call) {
	c.hook.Tool, c.view.Title = "ExitPlanMode", "Propose a plan" // as hooks in Claude Code's format know it
}})

var skillTool = define("skill", "Load one of the listed skills or rules.", []param{
	{name: "name", kind: "string", required: true},
}, tool{kind: api.ToolThink, run: runSkill, describe: func(c *call) {
	c.hook.Tool, c.view.Title = hook.Skill, "Load "+c.args.text("name")
}})

func runTodo(_ context.Context, c *call) (string, error) {
	items := []api.PlanEntry{}
	if err := json.Unmarshal(c.args["items"], &items); err != nil {
		return "", errors.New("each item must be an object with text and status")
	}
	done := 0
	for i := range items {
		item := &items[i]
		item.Text, item.Status = c.t.keys.From(strings.TrimSpace(item.Text)), cmp.Or(item.Status, "pending")
		if item.Text == "" || !slices.Contains([]string{"pending", "in_progress", "completed"}, item.Status) {
			return "", fmt.Errorf("item %d needs text, and a status of pending, in_progress or completed", i+1)
		}
		if item.Status == "completed" {
			done++
		}
	}
	if err := c.t.record(history.Record{Todos: &items}); err != nil {
		return "", err
	}
	c.t.s.update(harness.Plan{Entries: items})
	return fmt.Sprintf("%d of %d are done.", done, len(items)), nil
}

func describeTodos(items []api.PlanEntry) string {
	var lines []string
	for _, item := range items {
		lines = append(lines, fmt.Sprintf("- [%s] %s", item.Status, item.Text))
	}
	return strings.Join(lines, "\n")
}

func runAsk(ctx context.Context, c *call) (string, error) {
	var asked []struct {
		Text     string
		Options  []string
		Multiple bool
	}
	if err := json.Unmarshal(c.args["questions"], &asked); err != nil || len(asked) == 0 {
		return "", errors.New("questions must hold at least one object with text, whose options are strings")
	}
	question := api.Question{State: api.QuestionOpen}
	for i, one := range asked {
		if strings.TrimSpace(one.Text) == "" {
			return "", fmt.Errorf("question %d has no text", i+1)
		}
		ask := api.Ask{ID: strconv.Itoa(i + 1), Text: c.t.keys.From(one.Text), Multiple: one.Multiple, FreeText: true}
		for j, label := range one.Options {
			ask.Options = append(ask.Options, api.Option{ID: strconv.Itoa(j + 1), Label: c.t.keys.From(label)})
		}
		question.Asks = append(question.Asks, ask)
	}
	switch answered := c.t.sink.Ask(ctx, question); answered.State {
	case api.QuestionAnswered:
		return describeAnswers(question.Asks, answered.Answers), nil
	case api.QuestionCancelled:
		return "", errors.New("the turn was stopped before the user answered")
	default:
		return "The user gave no answer. Use your own judgement, and say what you assumed.", nil
	}
}

func describeAnswers(asks []api.Ask, answers []api.Answer) string {
	var lines []string
	for _, ask := range asks {
		var said []string
		if i := slices.IndexFunc(answers, func(a api.Answer) bool { return a.Ask == ask.ID }); i >= 0 {
			for _, option := range ask.Options {
				if slices.Contains(answers[i].Options, option.ID) {
					said = append(said, option.Label)
				}
			}
			if answers[i].Text != "" {
				said = append(said, answers[i].Text)
			}
		}
		lines = append(lines, ask.Text+"\nThe user's answer: "+cmp.Or(strings.Join(said, "; "), "(none)"))
	}
	return strings.Join(lines, "\n\n")
}

func runPlan(ctx context.Context, c *call) (string, error) {
	plan := c.t.keys.From(strings.TrimSpace(c.args.text("plan")))
	switch {
	case c.t.mode != api.ModePlan:
		return "", errors.New("you are not in plan mode, so there is no plan to accept")
	case plan == "":
		return "", errors.New("the plan is empty")
	}
	switch answered := c.t.sink.Ask(ctx, api.Question{State: api.QuestionOpen, Plan: plan}); {
	case answered.State == api.QuestionAccepted:
		c.t.mode = api.ModeAgent
		c.t.s.leavePlanMode()
		return strings.TrimSpace("The user accepted the plan. Carry it out now. " + answered.Feedback), nil
	case answered.State == api.QuestionCancelled:
		return "", errors.New("the turn was stopped before the user answered")
	case answered.Feedback != "":
		return "The user rejected the plan. Revise it, and propose it again. They said: " + answered.Feedback, nil
	default:
		return "The user did not accept the plan, and gave no reason. End your turn, and wait for them.", nil
	}
}

func runSkill(_ context.Context, c *call) (string, error) {
	text, ok := c.t.s.spec.Config.Skill(c.args.text("name"))
	if !ok {
		return "", fmt.Errorf("there is no skill or rule named %q. Use a name from the list", c.args.text("name"))
	}
	return text, nil
}
