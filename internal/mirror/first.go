package mirror

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/store"
)

// firstWordPatience is how long after the daemon's start a read may be held up by a host that is slow to answer.
const firstWordPatience = 4 * time.Second

// AwaitFirstWord keeps the command that starts the daemon from showing an agent as it was when the last daemon stopped.
// It waits for the sites of the agents that were at work then, and whose IDs start with prefix. Once the daemon has run for a few seconds, it does nothing.
func (m *Mirror) AwaitFirstWord(ctx context.Context, prefix string) {
	ctx, cancel := context.WithDeadline(ctx, m.startedAt.Add(firstWordPatience))
	defer cancel()
	if ctx.Err() != nil {
		return
	}
	agents, _ := store.Get(ctx, m.opts.Store, (*store.Tx).RemoteAgents) // the read that follows finds the error again
	var all sync.WaitGroup
	defer all.Wait()
	asked := map[host.Site]bool{}
	for _, a := range agents {
		site := host.SiteOf(a)
		if !strings.HasPrefix(a.ID, prefix) || !busy(a) || a.Moving != nil || asked[site] || m.opts.Fleet.Status(site).Link == api.LinkUnreachable {
			continue
		}
		asked[site] = true
		all.Go(func() {
			if l, err := m.opts.Fleet.Reconnect(ctx, site); err == nil {
				_ = m.follower(site).await(ctx, l) // the agent shows its link
			}
		})
	}
}
