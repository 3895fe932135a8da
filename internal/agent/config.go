package agent

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// equip gives a turn's spec the repository's configuration and hooks, and holds the agent until what is new in them is approved or skipped.
// The harness is started again whenever the version differs from the one it was started with.
func (d *drive) equip(context.Context, *harness.Spec) (version string, err error) { return "", nil }

// equipAside gives a side question's spec what it needs of the configuration. It runs nothing, and asks nothing.
func (m *Manager) equipAside(context.Context, api.Agent, *harness.Spec) error { return nil }
