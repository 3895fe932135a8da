package cloud

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/store"
)

func (t *Tender) do(ctx context.Context, wanted chore, p pod, s situation) error {
	current, _ := t.opts.Settings()
	definition := current.Hosts[p.Site.Host]
	switch {
	case wanted == tellOfKill:
		return t.tellOfKill(ctx, p, s)
	case wanted == renewSecrets:
		return t.renewSecrets(ctx, p.Site)
	case wanted == putToSleep && len(s.tenants) > 0:
		return t.sleepIfIdle(ctx, p.Site, s.tenants)
	}
	// What is left cannot be taken back, so it goes by the store and not by the last event.
	if now, err := t.situationNow(ctx, p.Site); err != nil || now.moving || len(now.tenants) > 0 {
		return err
	}
	sleep, remove := t.opts.Fleet.Sleep, t.opts.Fleet.Remove
	if definition.Kubernetes == nil { // the host has left the settings, and the fleet no longer knows it
		sleep = func(ctx context.Context, site host.Site) error { return t.driver(site, definition).Sleep(ctx) }
		remove = func(ctx context.Context, site host.Site) error { return t.driver(site, definition).Remove(ctx) }
	}
	if wanted == putToSleep {
		return sleep(ctx, p.Site)
	}
	return remove(ctx, p.Site)
}

func (t *Tender) situationNow(ctx context.Context, site host.Site) (situation, error) {
	list, err := store.Get(ctx, t.opts.Store, allAgents)
	agents := map[string]api.Agent{}
	for _, a := range list {
		agents[a.ID] = a
	}
	return situationOf(site, agents), err
}

// tellOfKill says what the pod's own daemon cannot know, having no way to ask the cluster.
func (t *Tender) tellOfKill(ctx context.Context, p pod, s situation) error {
	top := s.tenants[max(0, slices.IndexFunc(s.tenants, func(a api.Agent) bool { return p.Site.IsFor(a.ID) }))]
	const briefing = "The machine that you run on was killed and restarted, most likely for lack of memory. Whatever was running was ended."
	if err := t.opts.Agents.Tell(ctx, top.ID, p.Notice, briefing); err != nil {
		return err
	}
	return t.ledger.change(p.Site.Pod, func(p *pod) { p.Notice = "" })
}

// sleepIfIdle gives up without fuss if the pod turns out to be in use. It is then left for another idle time.
func (t *Tender) sleepIfIdle(ctx context.Context, site host.Site, tenants []api.Agent) error {
	defer t.ledger.touch(site.Pod)
	l, err := t.opts.Fleet.Connect(ctx, site, nil)
	if err != nil {
		return err
	}
	for _, a := range tenants {
		if a.Discarded != nil {
			continue
		}
		if err := t.opts.Pull(ctx, a.ID); err != nil {
			return err
		}
	}
	rest, err := l.Stream(ctx, http.MethodPost, RestPath, nil)
	if err == nil {
		defer func() { _ = rest.Close() }()
		_, err = io.ReadFull(rest, make([]byte, 1))
	}
	if api.HasCode(err, api.CodeBusy) {
		slog.Debug("a pod stays awake", "pod", site.Pod, "reason", err)
		return nil
	} else if err != nil {
		return err
	}
	// Nothing there can change now. If something did after the pull, the copies lack it.
	if err := t.opts.Mirror.CatchUp(ctx, site); err != nil {
		return err
	}
	now, err := t.situationNow(ctx, site)
	unpulled := func(a api.Agent) bool {
		return !slices.ContainsFunc(tenants, func(was api.Agent) bool { return was.ID == a.ID && was.Turns == a.Turns && sameFiles(was, a) })
	}
	if err != nil || now.moving || slices.ContainsFunc(now.tenants, unpulled) {
		return err
	}
	_, err = t.opts.Mirror.Sleep(ctx, site)
	return err
}
