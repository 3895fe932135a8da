package scriptedagent

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/coder/acp-go-sdk"
)

// question asks in the form that Claude Code's adapter uses: a choice, and a box for other words beside it.
func (t *turn) question(list string, multiple bool) error {
	parts := strings.Split(list, "|")
	var options []object
	for _, label := range parts[1:] {
		options = append(options, object{"const": strings.TrimSpace(label), "title": strings.TrimSpace(label)})
	}
	fields := object{"question_0": object{"type": "string", "oneOf": options}, "question_0_custom": object{"type": "string", "title": "Other"}}
	if multiple {
		fields["question_0"] = object{"type": "array", "items": object{"anyOf": options}}
	}
	answer, err := acp.SendRequest[struct {
		Action  string
		Content object
	}](t.conn, context.Background(), "elicitation/create", object{
		"sessionId": t.id, "mode": "form", "message": strings.TrimSpace(parts[0]), "requestedSchema": object{"type": "object", "properties": fields},
	})
	switch {
	case err != nil:
		return err
	case answer.Action == "decline":
		return t.say("Skipped.")
	case answer.Action != "accept":
		return stopReason("cancelled")
	}
	var words []string
	for _, field := range []string{"question_0", "question_0_custom"} {
		values, isList := answer.Content[field].([]any)
		if !isList && answer.Content[field] != nil {
			values = []any{answer.Content[field]}
		}
		for _, value := range values {
			words = append(words, fmt.Sprint(value))
		}
	}
	return t.say("You answered: " + strings.Join(words, ", "))
}

func (t *turn) propose(plan string) error {
	accepted, err := t.ask(object{"toolCallId": rand.Text(), "kind": "switch_mode", "title": "Ready to start?", "rawInput": object{"plan": plan}})
	if err != nil {
		return err
	}
	if !accepted {
		return t.say("Plan rejected.")
	}
	t.mu.Lock()
	t.mode = "default"
	t.mu.Unlock()
	return t.say("Plan accepted.")
}
