package cloud

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
)

const (
	// secretPatience bounds the wait for pods that are starting or going to sleep.
	secretPatience = time.Minute
	secretsAtOnce  = 8
)

// SecretsChanged returns once the Secrets of a host's pods have been written again. A sleeping pod has none.
// One that cannot be written now is left as a chore.
func (t *Tender) SecretsChanged(ctx context.Context, hostName string) error {
	t.secretChanges.Add(1)
	var sites []host.Site
	for _, p := range t.ledger.all() {
		if p.Site.Host != hostName || p.Asleep {
			continue
		}
		if err := t.ledger.change(p.Site.Pod, func(p *pod) { p.StaleSecrets = !p.Asleep }); err != nil {
			return err
		}
		sites = append(sites, p.Site)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, secretPatience,
		api.Errorf(api.CodeHostUnreachable, "The Secrets in %s could not all be written within a minute.", hostName))
	defer cancel()
	var all errgroup.Group
	all.SetLimit(secretsAtOnce)
	for _, site := range sites {
		all.Go(func() error { return t.renewOnceFree(ctx, site) })
	}
	err := all.Wait()
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// renewOnceFree waits for whatever else is being done to a pod, which may write its Secret or remove it.
func (t *Tender) renewOnceFree(ctx context.Context, site host.Site) error {
	for {
		edited := t.ledger.nextEdit()
		if p, known := t.ledger.get(site.Pod); !known || p.busy == 0 && !p.StaleSecrets {
			return nil
		}
		if t.ledger.claim(site.Pod) {
			break
		}
		select {
		case <-edited:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	err := t.renewSecrets(ctx, site)
	t.finish(ctx, site, err)
	return err
}

// renewSecrets needs the pod to have been claimed.
func (t *Tender) renewSecrets(ctx context.Context, site host.Site) error {
	mark := func(stale bool) error { return t.ledger.change(site.Pod, func(p *pod) { p.StaleSecrets = stale }) }
	if p, _ := t.ledger.get(site.Pod); !p.StaleSecrets {
		return nil
	}
	if err := mark(false); err != nil { // first, so that a change meanwhile is not lost
		return err
	}
	current, _ := t.opts.Settings()
	err := t.driver(site, current.Hosts[site.Host]).putSecrets(ctx)
	if err != nil {
		_ = mark(true) // the next link writes them too
	}
	return err
}
