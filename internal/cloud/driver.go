package cloud

import (
	"context"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/kube"
	"github.com/spinney-app/spinney/internal/settings"
)

// driver is a cluster's, and keeps the ledger true.
type driver struct {
	t      *Tender
	site   host.Site
	spec   api.KubernetesSpec
	opened atomic.Pointer[kube.Driver]
	// clustered is set if the settings still have the host as a cluster.
	clustered bool
}

// Driver returns the way to a pod of a host.
func (t *Tender) Driver(site host.Site, definition settings.Host) (host.Driver, error) {
	return t.driver(site, definition), nil
}

func (t *Tender) driver(site host.Site, definition settings.Host) *driver {
	d := &driver{t: t, site: site, clustered: definition.Kubernetes != nil}
	if d.clustered {
		d.spec = *definition.Kubernetes
	}
	return d
}

// options reports whether the pod is in the ledger. If not, they place it only as far as the settings do.
func (d *driver) options() (opts kube.Options, known bool) {
	opts = kube.Options{Name: d.site.Pod, Spec: d.spec, Place: kube.Place{Context: d.spec.Context, Namespace: d.spec.Namespace}}
	p, known := d.t.ledger.get(d.site.Pod)
	if known {
		opts.Place = p.Place
	}
	return opts, known
}

func (d *driver) cluster() *kube.Driver {
	if opened := d.opened.Load(); opened != nil {
		return opened
	}
	opts, _ := d.options()
	return kube.New(opts)
}

func (d *driver) Open(ctx context.Context, progress func(string)) (err error) {
	ledger, name := d.t.ledger, d.site.Pod
	opts, known := d.options()
	if !known {
		if opts.Place, err = kube.Locate(ctx, d.spec); err != nil {
			return err
		}
	}
	opts.Secrets = d.secrets
	s, err := d.t.situationNow(ctx, d.site)
	if err != nil {
		return err
	}
	counted, secretChanges := false, d.t.secretChanges.Load()
	opts.Occupied, opts.BeforeMaking = len(s.tenants) > 0, func() error {
		err := ledger.opening(d.site, opts.Place)
		if counted = err == nil; counted && d.t.secretChanges.Load() != secretChanges {
			return ledger.change(name, func(p *pod) { p.StaleSecrets = true })
		}
		return err
	}
	defer func() {
		if counted {
			_ = ledger.change(name, func(p *pod) { p.busy, p.activeAt, p.notBefore = max(p.busy-1, 0), time.Now(), time.Time{} }) // none of this is stored
		}
	}()
	opened := kube.New(opts)
	if err := opened.Open(ctx, progress); err != nil {
		return err
	}
	d.opened.Store(opened)
	if why, at := opened.RanOutOfMemory(); why != nil {
		return ledger.change(name, func(p *pod) {
			if !p.KilledAt.Equal(at) {
				p.KilledAt, p.Notice = at, why.Message
			}
		})
	}
	return nil
}

func (d *driver) Command(ctx context.Context, script string) *exec.Cmd {
	return d.cluster().Command(ctx, script)
}

func (d *driver) Home() string     { return d.cluster().Home() }
func (d *driver) Supervised() bool { return true }
func (d *driver) Close()           {}

func (d *driver) Explain(ctx context.Context, failure error, stderr string) *api.Error {
	return d.cluster().Explain(ctx, failure, stderr)
}

// made reports whether there can be anything in the cluster for this site.
func (d *driver) made() bool {
	_, known := d.t.ledger.get(d.site.Pod)
	return known
}

func (d *driver) secrets() (map[string]string, error) { return d.t.opts.Secrets(d.site.Host) }

func (d *driver) putSecrets(ctx context.Context) error {
	opts, _ := d.options()
	if d.clustered { // a host that is gone, or is now an SSH machine, has none
		opts.Secrets = d.secrets
	}
	return kube.New(opts).PutSecrets(ctx)
}

func (d *driver) Sleep(ctx context.Context) error {
	if !d.made() {
		return nil
	}
	if err := d.cluster().Sleep(ctx); err != nil {
		return err
	}
	return d.t.ledger.change(d.site.Pod, func(p *pod) { p.Asleep, p.StaleSecrets = true, false })
}

func (d *driver) Remove(ctx context.Context) error {
	if !d.made() {
		return nil
	}
	if err := d.cluster().Remove(ctx); err != nil {
		return err
	}
	return d.t.ledger.forget(d.site.Pod)
}
