package catalog

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// Builtin is Spinney's own harness, which runs inside the daemon.
type Builtin interface {
	Describe(ctx context.Context) api.Harness
	Models(ctx context.Context) (api.ModelList, error)
	Start(ctx context.Context, spec harness.Spec) (harness.Session, error)
}

func (c *Catalog) isBuiltin(name string) bool {
	return name == api.HarnessBuiltin && c.opts.Builtin != nil
}
