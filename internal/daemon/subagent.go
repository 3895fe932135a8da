package daemon

import (
	"context"
	"os"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/owntool"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/subagent"
)

func (d *daemon) newSubagents() *subagent.Service {
	subagents := subagent.New(subagent.Options{
		Store: d.store, Agents: d.agents, Harnesses: d.startable(), Checks: d.checks, Gatherer: d.gatherer, Plans: d.plans, Copies: d.copies,
		Settings: d.settings.Current, Hosts: d.spreader, Home: d.Home,
		MoreTools: []owntool.Source{d.pulls.Tools, d.artifacts.Tools, d.desktops.Tools},
	})
	d.agents.OnContinue(subagents.Resume)
	d.agents.OnFreeze(subagents.Freeze)
	return subagents
}

// ownServer names the loopback port, since a sandbox hides the socket. A harness that takes no URL gets a command that relays to it.
func (d *daemon) ownServer(ctx context.Context, agent api.Agent) (*repoconfig.MCPServer, error) {
	select {
	case <-d.subagents.Watching(): // a turn that resumes at start-up can come sooner
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	port, err := os.ReadFile(d.path("port"))
	if err != nil {
		return nil, err
	}
	url, token := "http://127.0.0.1:"+strings.TrimSpace(string(port))+"/v1/mcp", d.subagents.Token(agent.ID)
	server := &repoconfig.MCPServer{Name: "spinney", Source: "Spinney", URL: url, Headers: map[string]string{"Authorization": "Bearer " + token}}
	if policy := agent.PullRequestPolicy; policy != nil && policy.Tool {
		server.Headers["Spinney-Granted"] = "open_pull_request" // a change here starts the harness again, which then lists the tools anew
	}
	if self, err := os.Executable(); err == nil {
		server.Command, server.Env = []string{self, "subagent", "relay", url}, map[string]string{client.AgentTokenVariable: token}
	}
	return server, nil
}
