package daemon

import (
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/preview"
)

func (d *daemon) newRuns() *preview.Runs {
	return preview.New(preview.Options{
		Store: d.store, Terminals: d.terminals, WhileIn: d.agents.WhileIn, Patience: time.Minute,
		Changed: func(agentID string) { d.emit(api.Event{Kind: api.EventRunsUpdated, AgentID: agentID}) },
		DaemonPort: func() int {
			text, _ := os.ReadFile(d.path("port")) // written before any request is answered
			port, _ := strconv.Atoi(strings.TrimSpace(string(text)))
			return port
		},
	})
}
