package acp

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

type capabilities sdk.AgentCapabilities

func (c capabilities) openingMethod(spec harness.Spec) string {
	switch {
	case spec.Resume == "" || (spec.Fork && c.SessionCapabilities.Fork == nil):
		return sdk.AgentMethodSessionNew
	case spec.Fork:
		return sdk.AgentMethodSessionFork
	case c.SessionCapabilities.Resume != nil:
		return sdk.AgentMethodSessionResume
	case c.LoadSession:
		return sdk.AgentMethodSessionLoad
	default:
		return sdk.AgentMethodSessionNew
	}
}

type opened struct {
	SessionID string
	offer
}

func (s *session) openSession(ctx context.Context, method string, spec harness.Spec, can capabilities) error {
	params := s.openingParams(spec, can)
	if s.resumed = method != sdk.AgentMethodSessionNew; s.resumed {
		params["sessionId"] = spec.Resume
	}
	var answer opened
	if err := s.call(ctx, s.limits.answer, method, params, &answer); err != nil {
		return err
	}
	if s.id = answer.SessionID; s.resumed && !spec.Fork {
		s.id = spec.Resume
	}
	if s.id == "" || (spec.Fork && s.id == spec.Resume) {
		return api.Errorf(api.CodeHarnessFailed, "%s opened a session with no ID of its own. Check that its command starts an ACP agent.", s.Label)
	}
	s.throwaway, s.deletes = spec.Fork, can.SessionCapabilities.Delete != nil
	costDir, resumedCost := s.CostDir, s.traits.ResumedCost
	if spec.Fork {
		costDir = ""
	}
	if method == sdk.AgentMethodSessionFork && answer.isEmpty() && s.can.Resume { // the copy was made, and not opened
		params = maps.Clone(params)
		params["sessionId"] = s.id
		if err := s.call(ctx, s.limits.answer, can.openingMethod(harness.Spec{Resume: s.id}), params, &answer); err != nil {
			s.Close() // which deletes the copy
			return err
		}
	}
	s.choices.take(answer.offer)
	s.modes = s.findModes()
	// A copy counts from zero, unless its cost is summed from its messages.
	inherits := s.resumed && (!spec.Fork || resumedCost != nil || s.traits.CountsLastRequest)
	s.usage.cost.open(costDir, s.id, inherits, resumedCost)
	return nil
}

func (s *session) openingParams(spec harness.Spec, can capabilities) object {
	params := object{"cwd": spec.Dirs[0], "mcpServers": s.mcpServers(spec.Config.MCP, can.McpCapabilities)}
	if s.traits.Meta != nil {
		params["_meta"] = s.traits.Meta
	}
	others := slices.DeleteFunc(slices.Clone(spec.Dirs[1:]), s.missing)
	s.briefing = spec.Briefing
	if len(others) > 0 && can.SessionCapabilities.AdditionalDirectories != nil {
		params["additionalDirectories"] = others
	} else if len(others) > 0 {
		s.briefing = describeFolders(spec.Dirs[0], others) + s.briefing
	}
	if len(others) > 0 && !s.can.Roots {
		s.feed.notice(api.LevelInfo, s.Label+" takes only one folder, so it is told where this workspace's other roots are. Its own rules may keep it out of them.")
	}
	return params
}

// missing warns of a folder that is gone, which would keep some programs from opening a session.
func (s *session) missing(dir string) bool {
	_, err := os.Stat(dir)
	if err != nil {
		s.feed.notice(api.LevelWarning, fmt.Sprintf("The folder %s is missing, so %s works without it.", dir, s.Label))
	}
	return err != nil
}

func describeFolders(cwd string, others []string) string {
	text := fmt.Sprintf("This workspace has several folders. Besides your working folder, %q, you may read and edit:\n", cwd)
	for _, dir := range others {
		text += fmt.Sprintf("- %q\n", dir)
	}
	return text
}
