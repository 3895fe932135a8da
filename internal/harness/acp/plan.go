package acp

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	// geminiPlanTitle is followed by the path of the plan, which Gemini CLI does not send.
	geminiPlanTitle = "Requesting plan approval for: "
	maxPlanBytes    = 1 << 20
)

// planIn finds the plan in a request to leave plan mode.
func (s *session) planIn(u toolUpdate) (string, bool) {
	if path, ok := strings.CutPrefix(u.Title, geminiPlanTitle); ok && (u.Kind == "other" || u.Kind == "think") && s.isPlanFile(path) {
		text, err := os.ReadFile(path)
		return shorten(string(text), maxPlanBytes), err == nil && len(text) > 0
	}
	var args struct{ Plan *string }
	decode(u.RawInput, &args)
	if u.Kind != "switch_mode" || (args.Plan == nil && cmp.Or(u.Name, u.Meta.ClaudeCode.ToolName) != "ExitPlanMode") {
		return "", false
	}
	text, _ := readContent(u.Content, s.feed.dir, false)
	return shorten(cmp.Or(*cmp.Or(args.Plan, new("")), text, "No plan was written down."), maxPlanBytes), true
}

func (s *session) decidePlan(ctx context.Context, plan string) api.Decision {
	question := s.ask(ctx, api.Question{Plan: plan})
	var next *followUp
	decision := api.DecisionDenied
	switch {
	case question.State == api.QuestionCancelled:
		return api.DecisionCancelled
	case question.State == api.QuestionAccepted:
		decision = api.DecisionApproved
	case question.Feedback != "":
		next = &followUp{text: "I rejected the plan. Revise it by this feedback:\n\n" + question.Feedback}
	}
	if t := s.currentTurn(); t != nil {
		t.planRejected.Store(decision == api.DecisionDenied)
		t.followUp.Store(next)
	}
	return decision
}

// writesPlan reports whether a call only writes the program's own plan.
func (s *session) writesPlan(call api.Tool) bool {
	return call.Kind == api.ToolEdit && len(call.Paths) > 0 && !slices.ContainsFunc(call.Paths, func(path string) bool { return !s.isPlanFile(path) })
}

// isPlanFile lets no link lead out of the folder of plans.
func (s *session) isPlanFile(path string) bool {
	inside, err := filepath.Rel(s.traits.PlanDir, path)
	if s.traits.PlanDir == "" || err != nil || !filepath.IsLocal(inside) || filepath.Ext(path) != ".md" || path != filepath.Clean(path) {
		return false
	}
	for ; len(path) >= len(filepath.Clean(s.traits.PlanDir)); path = filepath.Dir(path) {
		if stat, err := os.Lstat(path); err == nil && !stat.IsDir() && !stat.Mode().IsRegular() {
			return false
		}
	}
	return true
}
