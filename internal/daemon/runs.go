package daemon

import (
	"context"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/fleet"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/preview"
)

func (d *daemon) newRuns() *preview.Runs {
	d.fleet.OnChange(func(_ host.Site, status fleet.Status) {
		if status.Link != api.LinkConnecting { // what is known of the scripts there has changed
			d.emit(api.Event{Kind: api.EventRunsUpdated})
		}
	})
	return preview.New(preview.Options{
		Store: d.store, Terminals: d.terminals, WhileIn: d.agents.WhileIn, Display: d.agents.DisplayVariables, Patience: time.Minute, Sites: scriptSites{d},
		Changed: func(agentID string) { d.emit(api.Event{Kind: api.EventRunsUpdated, AgentID: agentID}) },
		DaemonPort: func() int {
			text, _ := os.ReadFile(d.path("port")) // written before any request is answered
			port, _ := strconv.Atoi(strings.TrimSpace(string(text)))
			return port
		},
	})
}

// scriptSites is a preview.Sites.
type scriptSites struct{ d *daemon }

// Reach does not wait on a host that is known to be out of reach: the mirror is already trying it.
func (s scriptSites) Reach(ctx context.Context, agent api.Agent) error {
	site := host.SiteOf(agent)
	if status := s.d.fleet.Status(site); status.Link == api.LinkUnreachable {
		return api.Errorf(api.CodeHostUnreachable, "%s", status.Error.Message)
	}
	_, err := s.d.fleet.Reconnect(ctx, site)
	return err
}

func (s scriptSites) Call(ctx context.Context, agent api.Agent, method, path string, body, answer any) error {
	return s.d.mirror.Call(ctx, agent, method, path, body, answer)
}

func (s scriptSites) DialPort(ctx context.Context, agent api.Agent, port int) (net.Conn, error) {
	connected, err := s.d.fleet.Reconnect(ctx, host.SiteOf(agent))
	if err != nil {
		return nil, err
	}
	return connected.DialPort(ctx, port)
}
