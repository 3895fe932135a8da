package equip

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// farewellPatience bounds the wait for a host that was given no secret, and so need not be reached to be removed.
const farewellPatience = 15 * time.Second

// List contacts no host. It is for showing to the user, since a prompt in it then waits for their answer.
func (e *Equipper) List(ctx context.Context) (api.HostList, error) {
	list, err := e.hosts(ctx)
	list.Prompts = e.opts.Fleet.Prompts()
	return list, err
}

func (e *Equipper) hosts(ctx context.Context) (api.HostList, error) {
	list := api.HostList{Hosts: []api.Host{}}
	var residents []db.HostResidentsRow
	err := e.opts.Store.Read(ctx, func(tx *store.Tx) (err error) {
		if list.Cursor, err = tx.Cursor(); err == nil {
			residents, err = tx.HostResidents(ctx)
		}
		return err
	})
	current := e.current()
	for _, name := range slices.Sorted(maps.Keys(current.Hosts)) {
		h, status := current.Hosts[name], e.opts.Fleet.HostStatus(name)
		e.mu.Lock()
		activity := cmp.Or(e.activities[name], status.Activity)
		e.mu.Unlock()
		described := api.Host{
			Name: name, Kind: h.Kind(), Spec: h.HostSpec, DefaultCloud: name == current.Cloud(),
			MCPServers: append([]string{}, slices.Sorted(maps.Keys(h.MCPServers))...),
			Link:       status.Link, Activity: activity, Error: status.Error, Platform: status.Platform, Version: status.Version,
		}
		for _, row := range residents {
			if row.OwnerHost == name {
				described.Agents += int(row.Agents)
			}
		}
		list.Hosts = append(list.Hosts, described)
	}
	return list, err
}

func (e *Equipper) describe(ctx context.Context, name string) (api.Host, error) {
	list, err := e.hosts(ctx)
	if at := slices.IndexFunc(list.Hosts, func(h api.Host) bool { return h.Name == name }); at >= 0 {
		return list.Hosts[at], err
	}
	return api.Host{}, cmp.Or[error](err, api.Errorf(api.CodeNotFound, "The host %s has just been removed.", name))
}

// Add writes a host into the settings. Adding a name again corrects it, unless that would give its agents or its secrets to another machine.
func (e *Equipper) Add(ctx context.Context, added api.AddHost) (api.Host, error) {
	e.changing.Lock()
	defer e.changing.Unlock()
	old, err := e.describe(ctx, added.Name)
	if err == nil && placeOf(old.Spec) != placeOf(added.Spec) {
		if use, err := e.useOf(ctx, old); err != nil {
			return old, err
		} else if use != "" || len(old.Spec.Secrets) > 0 {
			return old, api.Errorf(api.CodeRefused, "There is a host named %s already, and it has %s. Choose another name, or remove it first.",
				old.Name, cmp.Or(use, lexical.Count(len(old.Spec.Secrets), "secret")))
		}
	}
	for _, variable := range added.Spec.Secrets {
		if slices.Contains(old.Spec.Secrets, variable) {
			continue
		}
		// It would have been pasted for an earlier host of this name, which was taken out of the settings by hand.
		if err := e.forgetPasted(added.Name, variable); err != nil {
			return api.Host{}, err
		}
	}
	if err := e.opts.Settings.SetHost(added.Name, added.Spec, added.DefaultCloud); err != nil {
		return api.Host{}, err
	}
	return e.describe(ctx, added.Name)
}

// placeOf is the part of a spec that says where a host's agents and secrets are.
func placeOf(spec api.HostSpec) string {
	if k := spec.Kubernetes; k != nil {
		return fmt.Sprintf("%q", []string{k.Context, k.Namespace})
	}
	return fmt.Sprintf("%q %q %q", spec.SSH, spec.SSHArgs, spec.Home)
}

// useOf says what lives on a host, if anything does.
func (e *Equipper) useOf(ctx context.Context, h api.Host) (string, error) {
	if h.Agents > 0 {
		return lexical.Count(h.Agents, "agent"), nil
	}
	agents, err := store.Get(ctx, e.opts.Store, func(tx *store.Tx) (api.AgentList, error) { return tx.Agents(new(false), "", math.MaxInt32) })
	if err != nil || slices.ContainsFunc(agents.Agents, func(a api.Agent) bool { return a.Moving != nil && a.Moving.To == h.Name }) {
		return "an agent on its way to it", err
	}
	workspaces, err := store.Get(ctx, e.opts.Store, (*store.Tx).Workspaces)
	if at := slices.IndexFunc(workspaces, func(w api.Workspace) bool { return w.Host == h.Name }); at >= 0 {
		return "the workspace " + workspaces[at].Name, err
	}
	return "", err
}

// Update lets a machine that has agents have a new address, but not become a cluster, nor have another home.
func (e *Equipper) Update(ctx context.Context, name string, change api.UpdateHost) (api.Host, error) {
	return e.change(ctx, name, func(name string) error {
		if change.Spec == nil && change.DefaultCloud {
			return e.opts.Settings.SetDefaultCloud(name)
		} else if change.Spec == nil {
			return nil
		}
		spec := *change.Spec
		old, err := e.describe(ctx, name)
		if err != nil {
			return err
		}
		was, now := *cmp.Or(old.Spec.Kubernetes, &api.KubernetesSpec{}), *cmp.Or(spec.Kubernetes, &api.KubernetesSpec{})
		strands := (old.Spec.Kubernetes == nil) != (spec.Kubernetes == nil) || old.Spec.Home != spec.Home || was.Namespace != now.Namespace
		if use, err := e.useOf(ctx, old); err != nil {
			return err
		} else if use != "" && strands {
			return api.Errorf(api.CodeRefused, "%s has %s, which would not be found with another kind, folder or namespace. Add a second host instead.", name, use)
		} else if strands && old.Kind == api.HostSSH && old.Platform != "" && len(old.Spec.Secrets) > 0 {
			return api.Errorf(api.CodeRefused, "%s has been sent %s, which would be left in its old folder. Withdraw them first.", name, strings.Join(old.Spec.Secrets, ", "))
		}
		spec.Secrets = nil
		return e.opts.Settings.SetHost(name, spec, change.DefaultCloud)
	})
}

// SaveServer sets an MCP server for a host's agents, from their next turn.
func (e *Equipper) SaveServer(ctx context.Context, name string, server api.SaveHostServer) (api.Host, error) {
	return e.change(ctx, name, func(name string) error { return e.opts.Settings.SetHostServer(name, server) })
}

// RemoveServer takes an MCP server from a host's agents, from their next turn.
func (e *Equipper) RemoveServer(ctx context.Context, name, server string) (api.Host, error) {
	return e.change(ctx, name, func(name string) error { return e.opts.Settings.RemoveHostServer(name, server) })
}

// change edits a host's settings, and passes them on over the links that are up.
func (e *Equipper) change(ctx context.Context, name string, edit func(name string) error) (api.Host, error) {
	e.changing.Lock()
	name, _, err := e.find(name)
	if err == nil {
		err = edit(name)
	}
	e.changing.Unlock()
	if err != nil {
		return api.Host{}, err
	}
	for _, s := range e.live() {
		if s.site.Host == name {
			_ = e.send(ctx, s) // Watch tries too, and reports it
		}
	}
	return e.describe(ctx, name)
}

// Remove takes back what a host was given, stops its daemon or deletes its pods, and removes it from the settings.
// With force it goes on whatever stands in the way, and leaves agents running where they are.
func (e *Equipper) Remove(ctx context.Context, name string, force bool) error {
	e.changing.Lock()
	defer e.changing.Unlock()
	name, target, err := e.find(name)
	if err != nil {
		return err
	}
	described, err := e.describe(ctx, name)
	if err != nil {
		return err
	}
	use, err := e.useOf(ctx, described)
	if err != nil {
		return err
	} else if use != "" && !force {
		return api.Errorf(api.CodeRefused, "%s still has %s. Move its agents here or discard them, and remove its workspaces. Or force it, and they stay there, out of reach.", name, use)
	}
	if target.Kubernetes != nil {
		err = e.emptyCluster(ctx, name)
	} else {
		err = e.emptyMachine(ctx, described, target, use == "")
	}
	if err != nil && !force {
		cause := api.AsError(err)
		return &api.Error{Code: api.CodeRefused, Output: cause.Output, Message: fmt.Sprintf(
			"%s was not removed, since what it was given could not be taken back. Try again, or force it, and revoke the keys that it was sent.\n%s", name, cause.Message)}
	}
	if err := e.opts.Settings.RemoveHost(name); err != nil {
		return err
	}
	for _, variable := range target.Secrets {
		if err := e.forgetPasted(name, variable); err != nil {
			slog.Warn("a removed host's secret is still stored here", "error", err)
		}
	}
	return e.opts.Fleet.Forget(ctx, name)
}

// emptyCluster deletes the pods and volumes that were kept for agents which have left. One that still has an agent loses its secrets.
func (e *Equipper) emptyCluster(ctx context.Context, name string) error {
	residents, err := store.Get(ctx, e.opts.Store, func(tx *store.Tx) ([]db.HostResidentsRow, error) { return tx.HostResidents(ctx) })
	if err != nil {
		return err
	}
	for _, site := range e.opts.Fleet.Sites() {
		switch inhabited := slices.ContainsFunc(residents, func(row db.HostResidentsRow) bool { return row.OwnerHost == name && row.Pod == site.Pod }); {
		case site.Host != name:
		case !inhabited && err == nil:
			err = e.opts.Fleet.Remove(ctx, site)
		case inhabited && e.opts.Fleet.Current(site) != nil:
			err = cmp.Or(err, e.takeBack(ctx, site, false))
		}
	}
	return err
}

// emptyMachine fails only if secrets may be left there.
func (e *Equipper) emptyMachine(ctx context.Context, described api.Host, target settings.Host, stop bool) error {
	if described.Platform == "" { // it was never reached
		return nil
	}
	if len(target.Secrets) > 0 {
		return e.takeBack(ctx, host.Site{Host: described.Name}, stop)
	}
	ctx, cancel := context.WithTimeout(ctx, farewellPatience)
	defer cancel()
	if err := e.takeBack(ctx, host.Site{Host: described.Name}, stop); err != nil {
		slog.Info("a host was removed without being reached", "host", described.Name, "error", err)
	}
	return nil
}

func (e *Equipper) takeBack(ctx context.Context, site host.Site, stop bool) error {
	if _, err := e.opts.Fleet.Connect(ctx, site, nil); err != nil {
		return err
	}
	s := e.supplyOf(site)
	if s == nil {
		return api.Errorf(api.CodeHostUnreachable, "The link to %s was lost.", site.Host)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var last Kit
	if !stop { // agents that stay go on under the same rules and limits, without the secrets
		var err error
		if last, err = e.kitFor(ctx, site); err != nil {
			return err
		}
		last.Secrets, last.Private = nil, nil
	}
	if err := s.deliver(ctx, last); err != nil {
		return err
	}
	s.retired = true
	// Someone may use that daemon on the machine itself, so a turn is never cut short.
	if daemon, err := s.link.Client().Daemon(ctx); stop && err == nil && daemon.Working == 0 {
		_, _ = link.Call[api.Daemon](ctx, s.link, http.MethodPost, "/v1/daemon/stop", nil) // its answer may be lost as it goes
	}
	return nil
}
