//go:build unix

package e2e

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/fleet"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/host/ssh"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/testkit/sshd"
)

// ownFleet is a fleet in the test's own process, with the settings of a world.
type ownFleet struct {
	*fleet.Fleet
	changes chan fleet.Status
	stop    func()
}

func (w *world) ownFleet(st *store.Store, prepare func(*fleet.Fleet)) *ownFleet {
	f := &ownFleet{changes: make(chan fleet.Status, 1000), Fleet: fleet.New(fleet.Options{
		Store: st, Programs: w.programs(), Home: w.t.TempDir(),
		Settings: func() (settings.Settings, error) { return settings.Load(filepath.Join(w.Dir, "settings.json")) },
	})}
	f.OnChange(func(_ host.Site, status fleet.Status) { f.changes <- status })
	prepare(f.Fleet)
	ctx, cancel := context.WithCancel(w.Ctx)
	var watching sync.WaitGroup
	watching.Go(func() { f.Watch(ctx) })
	f.stop = func() {
		cancel()
		watching.Wait()
	}
	w.t.Cleanup(f.stop)
	return f
}

func (f *ownFleet) until(w *world, state api.LinkState) fleet.Status {
	w.t.Helper()
	for {
		select {
		case status := <-f.changes:
			if status.Link == state {
				return status
			}
		case <-w.Ctx.Done():
			require.FailNow(w.t, "the site never became "+string(state))
		}
	}
}

func (w *world) ownStore() *store.Store {
	st := must(store.Open(w.Ctx, filepath.Join(w.t.TempDir(), "fleet.db")))(w.t)
	w.t.Cleanup(func() { assert.NoError(w.t, st.Close()) })
	return st
}

func TestAFleetSharesALinkAndDoesNotKeepKnocking(t *testing.T) {
	w := newWorld(t)
	h, site := w.addSSHHost("box"), host.Site{Host: "box"}
	var unequipped atomic.Bool
	f := w.ownFleet(w.ownStore(), func(f *fleet.Fleet) {
		f.OnConnect(func(context.Context, host.Site, *link.Link) error {
			if unequipped.Swap(false) {
				return errors.New("not equipped")
			}
			return nil
		})
	})
	var links [8]*link.Link
	var callers sync.WaitGroup
	for i := range links {
		callers.Go(func() { links[i], _ = f.Connect(w.Ctx, site, nil) })
	}
	callers.Wait()
	require.NotNil(t, f.Current(site))
	for _, each := range links {
		assert.Same(t, f.Current(site), each)
	}
	assert.Equal(t, 1, h.Accepted())
	assert.Equal(t, host.Platform, f.until(w, api.LinkConnected).Platform)

	h.Drop()
	assert.NotNil(t, f.until(w, api.LinkUnreachable).LostAt)
	unequipped.Store(true)
	_, err := f.Reconnect(w.Ctx, site)
	assert.ErrorContains(t, err, "not equipped")
	assert.Nil(t, f.Current(site))

	key := h.NewKey(sshd.ClientKey, "")
	for range 3 {
		_, err = f.Reconnect(w.Ctx, site)
		requireCode(t, api.CodeHostRefused, err)
	}
	assert.Equal(t, 3, h.Accepted(), "a host that refused the key is left alone until the user asks")
	h.Write(sshd.AuthorizedKeys, key)
	last := must(f.Connect(w.Ctx, site, nil))(t)
	assert.Nil(t, f.until(w, api.LinkConnected).Error)

	h.Spec.SSHArgs = append(h.Spec.SSHArgs, "-4")
	h.save()
	f.SettingsChanged()
	<-last.Done()
	f.until(w, api.LinkIdle)
}

// countedPod is an SSH host in the part of a pod. The real cluster's tests cover the driver itself.
type countedPod struct {
	ssh.Driver
	opened *atomic.Int32
}

func (p countedPod) Open(context.Context, func(string)) error {
	p.opened.Add(1)
	return nil
}
func (countedPod) Sleep(context.Context) error  { return nil }
func (countedPod) Remove(context.Context) error { return nil }

func TestOnlyTheUserWakesOrMakesAPod(t *testing.T) {
	w := newWorld(t)
	h, st := w.addSSHHost("far"), w.ownStore()
	pod := countedPod{ssh.Driver{Name: h.Name, Spec: h.Spec}, new(atomic.Int32)}
	h.Spec = api.HostSpec{Kubernetes: &api.KubernetesSpec{Context: "made-up"}}
	h.save()
	drive := func(f *fleet.Fleet) {
		f.Drive(api.HostKubernetes, func(host.Site, settings.Host) (host.Driver, error) { return pod, nil })
	}
	f := w.ownFleet(st, drive)
	site := must(f.SiteFor(api.HostCloud, "a1"))(t)
	assert.Equal(t, host.Site{Host: "far", Pod: host.PodName("far", "a1")}, site)
	staysAway := func(opened int) {
		t.Helper()
		_, err := f.Reconnect(w.Ctx, site)
		requireCode(t, api.CodeHostUnreachable, err)
		assert.EqualValues(t, opened, pod.opened.Load())
	}
	staysAway(0)
	first := must(f.Connect(w.Ctx, site, nil))(t)
	require.NoError(t, f.Sleep(w.Ctx, site))
	<-first.Done()
	staysAway(1)

	f.stop()
	f = w.ownFleet(st, drive)
	assert.Equal(t, fleet.Status{Link: api.LinkAsleep, Platform: host.Platform, Version: api.Version}, f.HostStatus("far"))
	staysAway(1)
	must(f.Connect(w.Ctx, site, nil))(t)
	require.NoError(t, f.Remove(w.Ctx, site))
	assert.Empty(t, f.Sites())
	staysAway(2)
}
