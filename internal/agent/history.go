package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/store"
)

const (
	continueText = "Continue."
	// A retelling should leave most of a small context window for the work.
	maxRetoldBytes       = 96 << 10
	maxRetoldItemBytes   = 16 << 10
	maxRetoldOutputBytes = 1 << 10
	historyPage          = 200
)

// walkBack visits items from last down to the first, until visit returns false. It leaves out rewound turns.
func walkBack(tx *store.Tx, agent api.Agent, last int, visit func(api.Item) bool) error {
	for ; last > 0; last -= historyPage {
		items, err := tx.Items(agent.ID, last-historyPage+1, last)
		if err != nil {
			return err
		}
		for _, item := range slices.Backward(items) {
			if !slices.Contains(agent.RewoundTurns, item.Turn) && !visit(item) {
				return nil
			}
		}
	}
	return nil
}

// continuation is the prompt that carries on an unfinished request. It repeats the request,
// because a harness that was killed may not have kept it. One that got no answer is just sent again.
func continuation(tx *store.Tx, agent api.Agent, last int) (prompt, error) {
	request, steered, answered := api.Item{Text: continueText}, "", false
	err := walkBack(tx, agent, last, func(item api.Item) bool {
		if answered = answered || isAnswer(item); item.Steered {
			steered = "\nThe user then added:\n\n" + lexical.Quoted(item.Text) + steered
		} else if item.Kind == api.ItemPrompt {
			request = item
			return request.Text == continueText
		}
		return true
	})
	switch {
	case err != nil:
		return prompt{}, err
	case agent.Terminal:
		return vouchedFor(tx, agent, request.Number, repeatInTerminal(request.Text))
	case !answered:
		return vouchedFor(tx, agent, request.Number, prompt{shown: continueText, sent: request.Text, typed: request.Text, attachments: request.Attachments, isNew: true})
	}
	return prompt{shown: continueText, sent: "Your last turn ended before you had finished. Check what is already done, " +
		"then carry on from there. The request was:\n\n" + lexical.Quoted(request.Text) + steered}, nil
}

// retell writes out the conversation up to item last for a harness that does not remember
// it: the first prompt, and as much of the end as fits. It is empty if next says it all.
func retell(tx *store.Tx, agent api.Agent, last int, next string) (string, error) {
	told, err := recount(tx, agent, last, next)
	if err != nil || told == "" {
		return "", err
	}
	return "You are carrying on a conversation that you no longer remember. Its record follows, and the files " +
		"are as it left them.\n\n" + told + "\nThat is the end of the record. The user now says:\n\n", nil
}

// Record writes out an agent's conversation for one of its subagents' briefings. It is empty if nothing has been said.
func (m *Manager) Record(ctx context.Context, id string) (string, error) {
	told, err := store.Get(ctx, m.opts.Store, func(tx *store.Tx) (string, error) {
		agent, err := tx.Agent(id)
		if err != nil {
			return "", err
		}
		last, err := tx.ItemCount(agent.ID)
		if err != nil {
			return "", err
		}
		return recount(tx, agent, last, "")
	})
	if err != nil || told == "" {
		return "", err
	}
	return "For background only, here is the conversation of the agent that you work for. In it, \"you\" is that agent.\n\n" + told + "\nThat is the end of the record.\n", nil
}

func recount(tx *store.Tx, agent api.Agent, last int, next string) (string, error) {
	var parts []string
	size, oldest, news := 0, last+1, false
	blocked := 0 // a prompt that a hook stopped may hold the very secret that it was stopped for
	err := walkBack(tx, agent, last, func(item api.Item) bool {
		if wasBlocked(item) {
			blocked = item.Turn
		}
		if part := retellItem(item); part != "" && (blocked == 0 || item.Turn != blocked) {
			parts, size = append(parts, part), size+len(part)
			news = news || item.Kind != api.ItemPrompt || (item.Text != next && item.Text != continueText)
		}
		oldest = item.Number
		return size < maxRetoldBytes
	})
	if err != nil || !news {
		return "", err
	}
	if size >= maxRetoldBytes && oldest > 1 {
		parts = append(parts, "(Part of the conversation is left out here.)\n")
		first, err := tx.Items(agent.ID, 1, historyPage)
		if err != nil {
			return "", err
		}
		if !slices.Contains(agent.RewoundTurns, first[0].Turn) && !slices.ContainsFunc(first, func(i api.Item) bool { return i.Turn == first[0].Turn && wasBlocked(i) }) {
			parts = append(parts, retellItem(first[0]))
		}
	}
	slices.Reverse(parts)
	return strings.Join(parts, "\n"), nil
}

func wasBlocked(item api.Item) bool {
	return item.Result != nil && item.Result.Error != nil && item.Result.Error.Code == api.CodeBlockedByHook
}

func retellItem(item api.Item) string {
	switch item.Kind {
	case api.ItemPrompt:
		return "The user said:\n" + lexical.Quoted(api.Clip(item.Text, maxRetoldItemBytes))
	case api.ItemMessage:
		return "You said:\n" + lexical.Quoted(api.Clip(item.Text, maxRetoldItemBytes))
	case api.ItemTool:
		what := cmp.Or(item.Tool.Command, strings.Join(item.Tool.Paths, ", "), item.Tool.Title)
		told := fmt.Sprintf("You used a tool (%s, %s):\n%s", item.Tool.Kind, item.Tool.Status, lexical.Quoted(api.OneLine(what, maxPreviewRunes)))
		if output := strings.TrimSpace(item.Tool.Output); output != "" && item.Tool.Kind != api.ToolRead { // a file can be read again
			told += "Its output began:\n" + lexical.Quoted(api.Clip(output, maxRetoldOutputBytes))
		}
		return told
	case api.ItemQuestion:
		return "You put this to the user:\n" + lexical.Quoted(api.Clip(item.Question.Text(), maxRetoldItemBytes))
	case api.ItemApproval:
		if item.Approval.Decision == api.DecisionDenied {
			return "You were denied this:\n" + lexical.Quoted(describeWanted(*item.Tool))
		}
	}
	return ""
}
