package acp

import (
	"cmp"
	"context"
	"maps"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/backend/api"
)

// askNote stands in for an ask mode in a program that has none. Spinney denies its changes either way.
const askNote = "For this message only, you are in ask mode. Read what you need and answer. Change nothing: edits will be denied."

// A program's other modes are not offered, since most of them skip asking.
var commonModes = []api.Mode{
	{ID: api.ModeAgent, Name: "Agent", Description: "Edits files and runs commands."},
	{ID: api.ModePlan, Name: "Plan", Description: "Writes a plan first, and changes nothing."},
	{ID: api.ModeAsk, Name: "Ask", Description: "Answers questions, and changes nothing."},
}

// findModes maps Spinney's modes to those that the program has just offered.
func (s *session) findModes() map[string]Mode {
	_, offered := s.choices.now()
	if s.traits.Modes != nil {
		modes := maps.Clone(s.traits.Modes)
		maps.DeleteFunc(modes, func(name string, mode Mode) bool { return name != api.ModeAgent && !offered.has(mode.ID) })
		return modes
	}
	modes := map[string]Mode{}
	for _, name := range []string{api.ModePlan, api.ModeAsk} {
		if offered.has(name) {
			modes[name] = Mode{ID: name}
		}
	}
	if offered.has("default") {
		modes[api.ModeAgent] = Mode{ID: "default"}
	} else if len(modes) > 0 { // the way back from those
		names := []string{api.ModeAgent, offered.current}
		for _, value := range offered.values {
			names = append(names, value.ID)
		}
		if at := slices.IndexFunc(names, func(id string) bool { return offered.has(id) && id != api.ModePlan && id != api.ModeAsk }); at >= 0 {
			modes[api.ModeAgent] = Mode{ID: names[at]}
		}
	}
	return modes
}

func (s *session) listModes() []api.Mode {
	listed := slices.DeleteFunc(slices.Clone(commonModes), func(mode api.Mode) bool {
		_, own := s.modes[mode.ID]
		return !own && (mode.ID != api.ModeAsk || !s.traits.Asks)
	})
	if len(listed) < 2 {
		return nil
	}
	return listed
}

// setMode always sets it, as the agent can switch by itself.
func (s *session) setMode(ctx context.Context, name string) error {
	name = cmp.Or(name, api.ModeAgent)
	mode, own := s.modes[name]
	switch {
	case own:
	case name == api.ModeAgent || name == api.ModeAsk:
		mode = s.modes[api.ModeAgent]
	default:
		return api.Errorf(api.CodeInvalid, "%s has no mode %q that Spinney can use. Leave the mode empty.", s.Label, name)
	}
	s.mode = name
	if _, offered := s.choices.now(); mode.ID != "" {
		if err := s.set(ctx, offered, mode.ID, sdk.AgentMethodSessionSetMode, "modeId"); err != nil {
			return err
		}
	}
	for option, value := range mode.Options {
		if s.choices.differs(option, value) {
			if err := s.set(ctx, choice{option: option}, value, "", ""); err != nil {
				return err
			}
		}
	}
	return nil
}

// modeNote is what the model must be told of a mode that its program does not know.
func (s *session) modeNote() string {
	if _, own := s.modes[api.ModeAsk]; s.mode == api.ModeAsk && !own {
		return askNote
	}
	return ""
}
