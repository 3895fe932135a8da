package acp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// codexOther is the option that Codex wants chosen when an answer is in the user's own words.
const codexOther = "None of the above"

// field is one property of an elicitation's form.
type field struct {
	Type, Title, Description string
	enumeration
	Items enumeration
	Meta  struct {
		Codex struct {
			QuestionID string
			IsSecret   bool
		}
	} `json:"_meta"`

	name string
	// note names the field for the user's own words, which some programs put beside a choice.
	note string
}

type enumeration struct {
	Enum         []string
	OneOf, AnyOf []struct{ Const, Title, Description string }
}

func (e enumeration) options() (options []api.Option) {
	for _, value := range e.Enum {
		options = append(options, api.Option{ID: value, Label: value})
	}
	for _, value := range slices.Concat(e.OneOf, e.AnyOf) {
		options = append(options, api.Option{ID: value.Const, Label: cmp.Or(value.Title, value.Const), Description: value.Description})
	}
	return options
}

// elicit puts a form to the user. Claude Code's and Codex's questions come this way, and those of MCP servers.
func (s *session) elicit(ctx context.Context, params json.RawMessage) object {
	var request struct {
		Mode, Message   string
		RequestedSchema struct{ Properties json.RawMessage }
	}
	decode(params, &request)
	fields := readFields(request.RequestedSchema.Properties)
	if cmp.Or(request.Mode, "form") != "form" || slices.ContainsFunc(fields, func(f field) bool { return f.Meta.Codex.IsSecret }) {
		s.feed.notice(api.LevelWarning, fmt.Sprintf("%s asked for a secret or a visit to a web page, which Spinney declined: %s", s.Label, request.Message))
		return object{"action": "decline"}
	}
	question := formQuestion(request.Message, fields)
	for {
		answered := s.ask(ctx, question)
		if answered.State == api.QuestionCancelled {
			return object{"action": "cancel"}
		}
		if answered.State != api.QuestionAnswered {
			return object{"action": "decline"}
		}
		content, err := fillIn(fields, answered)
		if err == nil {
			return object{"action": "accept", "content": content}
		}
		question.Title = err.Error()
	}
}

// readFields keeps the form's order, and joins each note to its choice.
func readFields(properties json.RawMessage) (fields []field) {
	decoder := json.NewDecoder(bytes.NewReader(properties))
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		var key json.Token
		var raw json.RawMessage
		if key, err = decoder.Token(); err != nil || decoder.Decode(&raw) != nil {
			break
		}
		f := field{name: fmt.Sprint(key)}
		decode(raw, &f)
		owner := cmp.Or(f.Meta.Codex.QuestionID, strings.TrimSuffix(f.name, "_custom"))
		if at := slices.IndexFunc(fields, func(earlier field) bool { return earlier.name == owner }); at >= 0 && f.Type == "string" {
			fields[at].note = f.name
		} else {
			fields = append(fields, f)
		}
	}
	return fields
}

func formQuestion(message string, fields []field) api.Question {
	question := api.Question{Title: message}
	for _, f := range fields {
		ask := api.Ask{ID: f.name, Text: cmp.Or(f.Title, f.name), Options: append(f.options(), f.Items.options()...), Multiple: f.Type == "array"}
		if f.Description != "" { // one of the two is a heading, and programs differ on which
			parts := slices.DeleteFunc([]string{f.Title, f.Description}, func(part string) bool { return part == "" })
			slices.SortStableFunc(parts, func(a, b string) int { return len(a) - len(b) })
			ask.Text = strings.Join(parts, ": ")
		} else if len(fields) == 1 && message != "" && f.Title != message && (f.note != "" || f.Title == "") {
			ask.Text, question.Title = message, f.Title
		}
		if f.Type == "boolean" {
			ask.Options = []api.Option{{ID: "true", Label: "Yes"}, {ID: "false", Label: "No"}}
		}
		ask.Options = slices.DeleteFunc(ask.Options, func(o api.Option) bool { return o.ID == codexOther && f.note != "" })
		ask.FreeText = f.note != "" || len(ask.Options) == 0
		question.Asks = append(question.Asks, ask)
	}
	if len(fields) == 0 { // it only wants consent, and skipping refuses that
		return api.Question{Asks: []api.Ask{{ID: "consent", Text: message, Options: []api.Option{{ID: "accept", Label: "Accept"}}}}}
	}
	return question
}

func fillIn(fields []field, answered api.Question) (object, error) {
	content := object{}
	for _, f := range fields {
		answer := answerTo(answered, f.name)
		value := answer.Text
		if f.note != "" && value != "" {
			content[f.note], value = value, ""
			if slices.ContainsFunc(f.options(), func(o api.Option) bool { return o.ID == codexOther }) {
				value = codexOther
			}
		}
		if len(answer.Options) > 0 {
			value = answer.Options[0]
		}
		var err error
		switch {
		case value == "":
		case f.Type == "array" && len(answer.Options) > 0:
			content[f.name] = answer.Options
		case f.Type == "array":
			content[f.name] = []string{value}
		case f.Type == "boolean":
			content[f.name] = value == "true"
		case f.Type == "integer":
			content[f.name], err = strconv.Atoi(strings.TrimSpace(value))
		case f.Type == "number":
			var parsed float64
			err = json.Unmarshal([]byte(value), &parsed)
			content[f.name] = parsed
		default:
			content[f.name] = value
		}
		if err != nil {
			return nil, api.Errorf(api.CodeInvalid, "%s must be a number of the kind asked for, which %q is not. Answer again.", cmp.Or(f.Title, f.name), value)
		}
	}
	return content, nil
}
