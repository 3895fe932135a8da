package equip

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/catalog"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

// Harnesses is a catalog that, in a pod, installs a preset when it is first wanted, as for a subagent. Nobody can press Install there.
type Harnesses struct {
	*catalog.Catalog
	Prepare func(ctx context.Context, name string) error
}

// wantsPreparing reports whether Prepare would bring a harness in a pod nearer to running.
func wantsPreparing(h api.Harness) bool {
	return h.State == api.HarnessNeedsInstall || h.State == api.HarnessInstalling || logsInByKey(h)
}

func (h Harnesses) unprepared(ctx context.Context, name string) bool {
	if !repoconfig.InPod() {
		return false
	}
	found, err := h.Describe(ctx, name)
	return err == nil && wantsPreparing(found)
}

func (h Harnesses) prepare(ctx context.Context, name string) error {
	if !h.unprepared(ctx, name) {
		return nil
	}
	return h.Prepare(ctx, name)
}

// Check leaves the install to the first turn, since it may take longer than a tool call can wait.
func (h Harnesses) Check(ctx context.Context, name string) error {
	if h.unprepared(ctx, name) {
		return nil
	}
	return h.Catalog.Check(ctx, name)
}

// CheckChoices leaves it to the first turn too.
func (h Harnesses) CheckChoices(ctx context.Context, name string, choices harness.Choices) error {
	if h.unprepared(ctx, name) {
		return nil
	}
	return h.Catalog.CheckChoices(ctx, name, choices)
}

// Start waits for the install.
func (h Harnesses) Start(ctx context.Context, name string, spec harness.Spec) (harness.Session, error) {
	if err := h.prepare(ctx, name); err != nil {
		return nil, err
	}
	return h.Catalog.Start(ctx, name, spec)
}

// Models waits for the install.
func (h Harnesses) Models(ctx context.Context, name string) (api.ModelList, error) {
	if err := h.prepare(ctx, name); err != nil {
		return api.ModelList{}, err
	}
	return h.Catalog.Models(ctx, name)
}
