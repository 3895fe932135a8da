package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

// addOwnServer gives a harness Spinney's MCP server, in place of any other of its name, and returns that name.
func (d *drive) addOwnServer(ctx context.Context, config *repoconfig.AgentConfig) (name string, err error) {
	if d.r.m.opts.OwnServer == nil {
		return "", nil
	}
	own, err := d.r.m.opts.OwnServer(ctx, d.agent)
	if own == nil || err != nil {
		return "", err
	}
	others := slices.DeleteFunc(slices.Clone(config.MCP), func(other repoconfig.MCPServer) bool { return strings.EqualFold(other.Name, own.Name) })
	if len(others) < len(config.MCP) && d.session == nil {
		d.r.post(func() {
			d.r.transcript.warn(fmt.Sprintf("The MCP server named %q was left out, because that is the name of Spinney's own. Rename it to use it.", own.Name))
		})
	}
	config.MCP = slices.Concat([]repoconfig.MCPServer{*own}, others) // first, since a harness with too many tools leaves out the last
	return own.Name, nil
}

// isOwnTool reports a call to Spinney's own server, which gives an agent nothing that its permissions do not.
func (r *runner) isOwnTool(call harness.ToolCall) bool {
	return r.ownServer != "" && harness.IsOwnTool(call.MCP) && call.Command == "" && call.Kind != api.ToolExecute
}
