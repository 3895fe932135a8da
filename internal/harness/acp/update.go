package acp

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// update has the fields of every session update that Spinney uses. Unlike the SDK's union, it
// is read in one pass, and a field of an unexpected type costs only that field.
type update struct {
	SessionUpdate string
	toolUpdate
	MessageID             string
	Entries               []struct{ Content, Status string }
	ConfigOptions         []configOption
	Severity, Description string
	Cost                  *struct {
		Amount   float64
		Currency string
	}
}

// block is a piece of content.
type block struct{ Type, Text, URI string }

func (b block) String() string {
	switch b.Type {
	case "text", "":
		return b.Text
	case "resource_link":
		return b.URI
	default:
		return "[" + b.Type + " not shown]"
	}
}

// decode reads what it can of valid JSON, and reports whether it was valid.
func decode(data []byte, into any) bool {
	err := json.Unmarshal(data, into)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mistyped
}

func (s *session) updated(params json.RawMessage) {
	var notification struct{ Update update }
	if !decode(params, &notification) {
		return
	}
	switch u := notification.Update; u.SessionUpdate {
	case "agent_message_chunk", "agent_thought_chunk":
		var content block
		decode(u.Content, &content)
		s.feed.text(content.String(), u.SessionUpdate == "agent_thought_chunk", u.MessageID)
	case "tool_call", "tool_call_update":
		s.toolUpdated(u.toolUpdate, u.SessionUpdate == "tool_call")
	case "plan":
		s.feed.plan(u.plan())
	case "notice":
		s.feed.notice(levelOf(u.Severity), strings.TrimSpace(u.Title+"\n"+u.Description))
	case "config_option_update":
		s.choices.take(offer{ConfigOptions: u.ConfigOptions})
	case "session_info_update":
		s.codexReported(u.Meta.Codex)
	case "usage_update":
		if u.Cost != nil && u.Cost.Currency == "USD" {
			s.cost.report(u.Cost.Amount)
		}
	}
}

func (u update) plan() harness.Plan {
	plan := harness.Plan{Entries: []api.PlanEntry{}}
	for _, entry := range u.Entries {
		if entry.Status != "in_progress" && entry.Status != "completed" {
			entry.Status = "pending"
		}
		plan.Entries = append(plan.Entries, api.PlanEntry{Text: shorten(entry.Content, maxMessageBytes), Status: entry.Status})
	}
	return plan
}

func levelOf(severity string) api.Level {
	if level := api.Level(severity); level == api.LevelWarning || level == api.LevelError {
		return level
	}
	return api.LevelInfo
}

func (s *session) toolUpdated(u toolUpdate, announced bool) {
	call := s.feed.tool(u, announced)
	if t := s.currentTurn(); t != nil && call.unasked && t.breaks(call.Kind) && !t.warned.Swap(true) {
		s.feed.notice(api.LevelWarning, fmt.Sprintf(
			"%s did this without asking: %s. Spinney can only judge what a harness asks about, so set the harness itself to ask.", s.Label, call.Title))
	}
}

func (s *session) printed(noise []byte) { s.feed.printed(noise) }

func (s *session) overflowed(dropped bool) {
	outcome := fmt.Sprintf("Each text in it was cut to %d MiB.", s.limits.line/4>>20)
	if dropped {
		outcome = "It was left out."
	}
	s.feed.notice(api.LevelWarning, fmt.Sprintf("%s sent a message of more than %d MiB. %s", s.Label, s.limits.line>>20, outcome))
}
