package acp

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// update has the fields of every session update that Spinney uses. Unlike the SDK's union, it
// is read in one pass, and a field of an unexpected type costs only that field.
type update struct {
	SessionUpdate string
	toolUpdate
	MessageID, CompactionID string
	Entries                 []todo
	Used, Size              int
	ConfigOptions           []configOption
	AvailableCommands       []availableCommand
	Severity, Description   string
	Cost                    *struct {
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
		s.said(u)
	case "tool_call", "tool_call_update":
		s.toolUpdated(u.toolUpdate, u.SessionUpdate == "tool_call")
	case "plan":
		s.feed.send(planOf(u.Entries))
	case "notice":
		s.feed.notice(levelOf(u.Severity), strings.TrimSpace(u.Title+"\n"+u.Description))
	case "config_option_update":
		s.choices.take(offer{ConfigOptions: u.ConfigOptions})
	case "available_commands_update":
		s.feed.commands(commandsOf(u.AvailableCommands))
	case "session_info_update":
		s.codexReported(u.Meta.Codex)
	case "usage_update":
		s.usageUpdated(u)
	case "compaction_update":
		s.usage.compacting()
		s.feed.compaction(u.CompactionID, u.Status)
	case "compaction_summary_chunk":
		s.feed.send(harness.Alive{Activity: compactingActivity})
	}
}

// modeEcho is how Gemini CLI confirms a change of mode, as if the model had said it.
var modeEcho = regexp.MustCompile(`^\[MODE_UPDATE] \w+$`)

func (s *session) said(u update) {
	var content block
	decode(u.Content, &content)
	t, text := s.currentTurn(), content.String()
	if t != nil && u.Meta.Usage != nil {
		s.feed.send(s.usage.counted(*u.Meta.Usage)...)
	}
	if text == "" || modeEcho.MatchString(text) {
		return
	}
	if t != nil {
		s.steerAfterText(t)
	}
	s.feed.text(text, u.SessionUpdate == "agent_thought_chunk", u.MessageID)
}

func (s *session) usageUpdated(u update) {
	t, total := s.currentTurn(), 0.0
	if u.Cost != nil && u.Cost.Currency == "USD" {
		total = u.Cost.Amount
	}
	if limit := u.Meta.RateLimit; t != nil && limit.Status == "rejected" && limit.ResetsAt > 0 {
		t.limitLifts.Store(new(time.Unix(limit.ResetsAt, 0)))
	}
	s.feed.send(s.usage.reported(u.Used, u.Size, total, t != nil)...)
}

func planOf(todos []todo) harness.Plan {
	plan := harness.Plan{Entries: []api.PlanEntry{}}
	for _, entry := range todos {
		if entry.Status == "cancelled" {
			continue
		}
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
	t := s.currentTurn()
	if t == nil || call.Status == "" {
		return
	}
	if call.ended && call.running == 0 && !call.denied && t.ctx.Err() == nil {
		s.feed.send(s.usage.calledTools()...)
	}
	if next := t.followUp.Load(); next != nil && next.leavesPlan && call.Kind == api.ToolEdit {
		t.followUp.Store(nil)
	}
	if s.traits.TodosInInput && call.Kind == api.ToolOther && call.MCP == "" {
		var args struct{ Todos []todo }
		if decode(u.RawInput, &args); args.Todos != nil {
			s.feed.send(planOf(args.Todos))
		}
	}
	s.steerAround(t, call)
	if call.unasked && t.breaks(call.Kind) && !t.warned.Swap(true) {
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
