package acp

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// offer is the models and modes in an answer, as config options or in the older fields.
type offer struct {
	ConfigOptions []configOption
	Modes         *struct {
		CurrentModeID  string
		AvailableModes []struct{ ID string }
	}
	Models *struct {
		CurrentModelID  string
		AvailableModels []struct{ ModelID, Name, Description string }
	}
}

func (o offer) isEmpty() bool { return o.ConfigOptions == nil && o.Modes == nil && o.Models == nil }

type configOption struct {
	ID, Category string
	CurrentValue any
	Options      []configValue
}

// configValue is a value, or a group of them.
type configValue struct {
	Value, Name, Description string
	Options                  []configValue
}

// choice is the models or the modes. option is the config option that sets it, if one does.
type choice struct {
	option, current string
	values          []api.Model
}

func (c choice) has(id string) bool {
	return slices.ContainsFunc(c.values, func(value api.Model) bool { return value.ID == id })
}

// choices is what the program offers now.
type choices struct {
	mu          sync.Mutex
	model, mode choice
	options     []configOption
	granted     api.Permissions
}

func (c *choices) take(o offer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if o.Models != nil && c.model.option == "" {
		c.model = choice{current: o.Models.CurrentModelID}
		for _, model := range o.Models.AvailableModels {
			c.model.values = append(c.model.values, api.Model{ID: model.ModelID, Name: cmp.Or(model.Name, model.ModelID), Description: model.Description})
		}
	}
	if o.Modes != nil && c.mode.option == "" {
		c.mode = choice{current: o.Modes.CurrentModeID}
		for _, mode := range o.Modes.AvailableModes {
			c.mode.values = append(c.mode.values, api.Model{ID: mode.ID})
		}
	}
	if o.ConfigOptions != nil {
		c.options = o.ConfigOptions
	}
	for _, option := range slices.Backward(o.ConfigOptions) { // the first of a category wins
		current, _ := option.CurrentValue.(string)
		found := choice{option: option.ID, current: current, values: flatten(option.Options)}
		switch cmp.Or(option.Category, option.ID) {
		case "model":
			c.model = found
		case "mode":
			c.mode = found
		}
	}
}

func flatten(values []configValue) []api.Model {
	var flat []api.Model
	for _, value := range values {
		if value.Value != "" {
			flat = append(flat, api.Model{ID: value.Value, Name: cmp.Or(value.Name, value.Value), Description: value.Description})
		}
		flat = append(flat, flatten(value.Options)...)
	}
	return flat
}

func (c *choices) now() (model, mode choice) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.model, c.mode
}

// differs reports whether the program has this option, with another value.
func (c *choices) differs(id, value string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.options, func(option configOption) bool { return option.ID == id && option.CurrentValue != value })
}

func (c *choices) permissions() api.Permissions {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.granted
}

func (c *choices) change(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (s *session) Models() api.ModelList {
	model, _ := s.choices.now()
	return api.ModelList{Models: append([]api.Model{}, model.values...), Default: model.current, Modes: s.listModes()}
}

// Configure keeps the program asking under every permission mode, so that Spinney judges each
// request by the mode of that moment.
func (s *session) Configure(ctx context.Context, want harness.Choices) error {
	s.choices.change(func() { s.choices.granted = want.Permissions })
	if err := s.setModel(ctx, want.Model); err != nil {
		return err
	}
	return s.setMode(ctx, want.Mode)
}

func (s *session) setModel(ctx context.Context, model string) error {
	models, _ := s.choices.now()
	if model == "" || model == models.current {
		return nil
	}
	if len(models.values) == 0 {
		return api.Errorf(api.CodeInvalid, "%s offers no choice of model, so it cannot use %q. Leave the model empty.", s.Label, model)
	}
	// One that is not listed may still be an alias that the program knows.
	s.choices.change(func() { s.choices.model.current = model })
	err := s.set(ctx, models, model, "session/set_model", "modelId")
	if err == nil {
		return nil
	}
	s.choices.change(func() { s.choices.model.current = models.current })
	if models.has(model) || !api.HasCode(err, api.CodeHarnessFailed) || s.gone() {
		return err
	}
	var ids []string
	for _, value := range models.values {
		ids = append(ids, value.ID)
	}
	return api.Errorf(api.CodeInvalid, "%s has no model %q. Choose one of: %s.", s.Label, model, strings.Join(ids, ", "))
}

func (s *session) set(ctx context.Context, c choice, value, olderMethod, olderField string) error {
	method, params := olderMethod, map[string]string{"sessionId": s.id, olderField: value}
	if c.option != "" {
		method, params = sdk.AgentMethodSessionSetConfigOption, map[string]string{"sessionId": s.id, "configId": c.option, "value": value}
	}
	var answer offer
	if err := s.call(ctx, s.limits.answer, method, params, &answer); err != nil {
		return err
	}
	s.choices.take(answer)
	return nil
}

func (s *session) gone() bool {
	select {
	case <-s.process.Exited():
		return true
	default:
		return false
	}
}
