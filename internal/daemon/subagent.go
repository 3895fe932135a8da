package daemon

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/subagent"
)

func (d *daemon) newSubagents() *subagent.Service { return &subagent.Service{} }

func (d *daemon) ownServer(context.Context, api.Agent) (*repoconfig.MCPServer, error) {
	return nil, nil
}
