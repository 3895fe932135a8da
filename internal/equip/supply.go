package equip

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

const (
	// approvalDelay gathers the writes that have no event of their own, among which approvals are.
	approvalDelay = 2 * time.Second
	kitPatience   = time.Minute
)

// supply keeps one link's daemon equipped.
type supply struct {
	site host.Site
	link *link.Link
	// queued is set while a refresh waits for the one before it.
	queued atomic.Bool

	mu   sync.Mutex
	sent [sha256.Size]byte
	// retired is set once the host has given everything back.
	retired bool
}

func (e *Equipper) connected(ctx context.Context, site host.Site, l *link.Link) error {
	s := &supply{site: site, link: l}
	e.mu.Lock()
	e.supplies[site] = s
	e.mu.Unlock()
	if site.Pod == "" { // a pod's were read as it was opened
		e.askKeyringAgain()
	}
	return e.send(ctx, s)
}

// live returns the supplies whose links are up, and forgets the rest.
func (e *Equipper) live() []*supply {
	e.mu.Lock()
	defer e.mu.Unlock()
	maps.DeleteFunc(e.supplies, func(_ host.Site, s *supply) bool {
		select {
		case <-s.link.Done():
			return true
		default:
			return false
		}
	})
	return slices.Collect(maps.Values(e.supplies))
}

func (e *Equipper) supplyOf(site host.Site) *supply {
	for _, s := range e.live() {
		if s.site == site {
			return s
		}
	}
	return nil
}

// send gives a site its kit, unless it has that already.
func (e *Equipper) send(ctx context.Context, s *supply) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queued.Store(false); s.retired {
		return nil
	}
	kit, err := e.kitFor(ctx, s.site)
	if err != nil {
		return err
	}
	return s.deliver(ctx, kit)
}

// deliver needs the supply's lock.
func (s *supply) deliver(ctx context.Context, kit Kit) error {
	text, err := json.Marshal(kit)
	sum := sha256.Sum256(text)
	if err != nil || sum == s.sent {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, kitPatience,
		api.Errorf(api.CodeHostUnreachable, "The daemon on %s did not take its settings within a minute. Try again.", s.site.Host))
	defer cancel()
	s.sent = [sha256.Size]byte{} // after a failure, it may have either
	if _, err := link.Call[struct{}](ctx, s.link, http.MethodPut, KitPath, json.RawMessage(text)); ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return err
	}
	s.sent = sum
	return nil
}

// Refresh returns once a site has the latest of everything. One with no link gets that with its next.
func (e *Equipper) Refresh(ctx context.Context, site host.Site) error {
	if s := e.supplyOf(site); s != nil {
		return e.send(ctx, s)
	}
	return nil
}

// Placed is a workspace's trust, with the site's folder for each of its roots.
type Placed struct {
	Workspace workspace.Entrusted `json:"workspace"`
	Roots     []string            `json:"roots"`
}

// Entrust gives a site a workspace under the same ID, with its trust, approvals, checks and rules, and returns the site's word for it.
// Roots are the site's folders, in the order of the workspace's own. Later changes follow for as long as it has an agent there.
func (e *Equipper) Entrust(ctx context.Context, l *link.Link, workspaceID string, roots []string) (api.Workspace, error) {
	given, err := workspace.Export(ctx, e.opts.Store, workspaceID)
	if err != nil {
		return api.Workspace{}, err
	}
	return link.Call[api.Workspace](ctx, l, http.MethodPut, WorkspacePath, Placed{Workspace: given, Roots: roots})
}

// Watch keeps every linked site equipped, until ctx ends.
func (e *Equipper) Watch(ctx context.Context) {
	var sending sync.WaitGroup
	defer sending.Wait()
	var due <-chan time.Time
	pressing, approved := false, e.clusterSecrets()
	follower := &store.Follower{
		Store: e.opts.Store, Kinds: []api.EventKind{api.EventSettingsUpdated, api.EventRulesUpdated, api.EventWorkspaceUpdated, api.EventForgesUpdated},
		Begin:  func(*store.Tx) error { return nil },
		Handle: func(api.Event) error { pressing = true; return nil },
	}
	for {
		next := e.opts.Store.Round(ctx, "cannot follow what hosts are to be given", follower.CatchUp)
		if pressing {
			pressing = false
			e.sendAll(ctx, &sending)
			approved = e.followSecrets(ctx, approved, &sending)
		}
		select {
		case <-ctx.Done():
			return
		case <-due:
			due = nil
			e.sendAll(ctx, &sending)
		case <-next:
			if due == nil && len(e.live()) > 0 {
				due = time.After(approvalDelay)
			}
		}
	}
}

func (e *Equipper) sendAll(ctx context.Context, sending *sync.WaitGroup) {
	for _, s := range e.live() {
		if s.queued.Swap(true) {
			continue
		}
		sending.Go(func() {
			if err := e.send(ctx, s); err != nil && ctx.Err() == nil && !link.Lost(err) {
				slog.Warn("cannot bring a host's settings up to date", "host", s.site.Host, "pod", s.site.Pod, "error", err)
			}
		})
	}
}

// clusterSecrets returns the names that are approved for each cluster. A forge's has its token's hint, so that a new token is a change.
func (e *Equipper) clusterSecrets() map[string][]string {
	approved := map[string][]string{}
	current := e.current()
	for name, h := range current.Hosts {
		if h.Kubernetes == nil {
			continue
		}
		approved[name] = slices.Clone(h.Secrets)
		for i, variable := range h.Secrets {
			if settings.IsForgeSecret(variable) {
				approved[name][i] += " " + e.sourceOf(name, variable, current).Hint
			}
		}
	}
	return approved
}

// followSecrets takes a secret out of a cluster when its name, or the cluster's, is taken out of the settings.
func (e *Equipper) followSecrets(ctx context.Context, before map[string][]string, sending *sync.WaitGroup) map[string][]string {
	now := e.clusterSecrets()
	for name, earlier := range before {
		if !slices.Equal(earlier, now[name]) {
			sending.Go(func() {
				if err := e.tellCluster(ctx, name); err != nil && ctx.Err() == nil {
					slog.Warn("cannot bring a cluster's Secrets up to date", "host", name, "error", err)
				}
			})
		}
	}
	return now
}
