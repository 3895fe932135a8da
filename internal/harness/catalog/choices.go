package catalog

import (
	"context"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

const trialTime = 15 * time.Second

// CheckChoices is Check, and also fails if the harness is sure to refuse a model or a mode. In any doubt, the first turn finds out.
func (c *Catalog) CheckChoices(ctx context.Context, name string, choices harness.Choices) error {
	e, err := c.startable(ctx, name)
	switch {
	case err != nil:
		return err
	case e.Terminal && choices.Model+choices.Mode != "":
		return api.Errorf(api.CodeInvalid, "%s is a command in a terminal, which has no models or modes. Leave them out.", e.Label)
	case !c.doubts(e, choices):
		return nil
	}
	// Only the harness knows its aliases, so a name that it does not list is tried on it.
	trial, cancel := context.WithTimeout(ctx, trialTime)
	defer cancel()
	var refusal error
	_ = c.inEmptyFolder(func(dir string) error { // one that cannot start says why in its turn
		session, err := c.Start(trial, name, harness.Spec{Dirs: []string{dir}})
		if err == nil {
			refusal = session.Configure(trial, choices)
			session.Close()
		}
		return err
	})
	if api.HasCode(refusal, api.CodeInvalid) {
		return refusal
	}
	return ctx.Err()
}

func (c *Catalog) doubts(e entry, choices harness.Choices) bool {
	if e.preset != nil && slices.Contains([]string{"opencode", "qwen"}, e.preset.name) {
		return false // a repository's own configuration can give these more models
	}
	c.mu.Lock()
	known := c.models[e.Name]
	c.mu.Unlock()
	if known.setup != e.setup() {
		known = cachedModels{}
	}
	hasModel := slices.ContainsFunc(known.list.Models, func(model api.Model) bool { return model.ID == choices.Model })
	canPlan := e.Builtin || e.preset != nil || slices.ContainsFunc(known.list.Modes, func(mode api.Mode) bool { return mode.ID == api.ModePlan })
	return choices.Model != "" && !hasModel || choices.Mode == api.ModePlan && !canPlan
}
