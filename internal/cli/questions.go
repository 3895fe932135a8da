package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

func (inv *invocation) btwCommand() *cobra.Command {
	return inv.command("btw ID QUESTION", "Ask a side question, which the agent never learns of", cobra.ExactArgs(2),
		func(ctx context.Context, c *client.Client, args []string) error {
			question, err := inv.readText(args[1])
			if err != nil {
				return err
			}
			answer, err := c.AskAside(ctx, args[0], question)
			if err != nil {
				return err
			}
			return inv.result(answer, func() { inv.printf("%s\n", answer.Answer) })
		})
}

func (inv *invocation) replyCommand() *cobra.Command {
	var skip bool
	cmd := inv.command("answer ID [ANSWER...]", "Show or answer an agent's oldest open question or plan", cobra.MinimumNArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			open, err := c.Questions(ctx, args[0])
			if err != nil {
				return err
			}
			if len(open.Items) == 0 {
				return api.Errorf(api.CodeRefused, "The agent is not waiting for an answer.")
			}
			item, answer := open.Items[0], api.AnswerQuestion{State: api.QuestionSkipped}
			if !skip && len(args) == 1 {
				return inv.result(item, func() { inv.printf("%s\n", item.Question.Text()) })
			}
			if !skip {
				if answer, err = parseAnswer(*item.Question, args[1:]); err != nil {
					return err
				}
			}
			state, err := c.AnswerQuestion(ctx, args[0], item.Number, answer)
			if err != nil {
				return err
			}
			return inv.printAgent(state.Agent)
		})
	cmd.Long = "Give one ANSWER for each part of the question: an option's number or label, several numbers with commas, or your own words.\n" +
		"For a plan, give accept, or reject and then the reason. With no ANSWER, print the question."
	cmd.Flags().BoolVar(&skip, "skip", false, "let the agent go on without an answer")
	return cmd
}

func parseAnswer(question api.Question, words []string) (api.AnswerQuestion, error) {
	switch {
	case question.Plan != "" && words[0] == "accept" && len(words) == 1:
		return api.AnswerQuestion{State: api.QuestionAccepted}, nil
	case question.Plan != "" && words[0] == "reject":
		return api.AnswerQuestion{State: api.QuestionRejected, Feedback: strings.Join(words[1:], " ")}, nil
	case question.Plan != "":
		return api.AnswerQuestion{}, api.Errorf(api.CodeInvalid, "This is a plan. Answer with accept, or with reject and then the reason.")
	case len(words) != len(question.Asks):
		return api.AnswerQuestion{}, api.Errorf(api.CodeInvalid, "The question has %s. Give one answer for each, in quotes if it has spaces.", lexical.Count(len(question.Asks), "part"))
	}
	answer := api.AnswerQuestion{State: api.QuestionAnswered}
	for i, ask := range question.Asks {
		answer.Answers = append(answer.Answers, parsePart(ask, words[i]))
	}
	return answer, nil
}

// parsePart takes a label before a number, since labels may be numbers too.
func parsePart(ask api.Ask, text string) api.Answer {
	if i := slices.IndexFunc(ask.Options, func(o api.Option) bool { return strings.EqualFold(o.Label, text) }); i >= 0 {
		return api.Answer{Ask: ask.ID, Options: []string{ask.Options[i].ID}}
	}
	answer := api.Answer{Ask: ask.ID}
	for word := range strings.SplitSeq(text, ",") {
		number, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || number < 1 || number > len(ask.Options) {
			return api.Answer{Ask: ask.ID, Text: text}
		}
		answer.Options = append(answer.Options, ask.Options[number-1].ID)
	}
	return answer
}

// adviseOnRequest names the command that answers what a turn waits for.
func adviseOnRequest(agent api.Agent) string {
	if agent.Asking {
		return fmt.Sprintf("`spinney answer %s` shows it, and takes your answer.", agent.ID)
	}
	return fmt.Sprintf("Answer with `spinney approve %s` or `spinney deny %[1]s`.", agent.ID)
}

// settleQuestion takes the answers on a terminal. It reports whether the question was answered, here or meanwhile elsewhere.
func (inv *invocation) settleQuestion(ctx context.Context, c *client.Client, id string) bool {
	open, err := c.Questions(ctx, id)
	if err != nil || len(open.Items) == 0 {
		return err == nil
	}
	item := open.Items[0]
	asking, done := until(ctx, c, id, open.Cursor, func(event api.Event) bool { return event.Item != nil && event.Item.Number == item.Number })
	defer done()
	for {
		answer, typed := inv.typeAnswer(asking, *item.Question)
		if !typed {
			inv.note("")
			return asking.Err() != nil && ctx.Err() == nil
		}
		_, err := c.AnswerQuestion(ctx, id, item.Number, answer)
		if err != nil {
			inv.note("%v", err)
		}
		if !api.HasCode(err, api.CodeInvalid) {
			return true
		}
	}
}

func (inv *invocation) typeAnswer(ctx context.Context, question api.Question) (answer api.AnswerQuestion, typed bool) {
	if question.Plan != "" {
		yes, answered := inv.ask(ctx, "Accept the plan?")
		if answer.State = api.QuestionAccepted; answered && !yes {
			answer.State = api.QuestionRejected
			answer.Feedback, answered = inv.readLine(ctx, "What should change? ")
		}
		return answer, answered
	}
	answer.State = api.QuestionSkipped
	for _, ask := range question.Asks {
		line, typed := inv.readLine(ctx, oneLine(ask.Text)+" (Enter skips) ")
		if !typed {
			return answer, false
		}
		if line != "" {
			answer.State, answer.Answers = api.QuestionAnswered, append(answer.Answers, parsePart(ask, line))
		}
	}
	return answer, true
}
