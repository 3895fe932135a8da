// Package provider finds the built-in harness's models, and manages their providers and keys.
// It contacts a provider only once that is ready and a model or a list is asked for.
package provider

import (
	"cmp"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/model/wire"
	"github.com/spinney-app/spinney/internal/secret"
	"github.com/spinney-app/spinney/internal/settings"
)

// Options is what a Registry works with.
type Options struct {
	Settings *settings.File
	Keys     *secret.Store
	// APIs holds a client for each format. They are handed in because the vendors' SDKs are slow to link.
	APIs map[api.ProviderAPI]func(wire.Endpoint) wire.API
	// KeyChanged is called after a key is stored or forgotten.
	KeyChanged func()
}

// Registry is the model.Source of a daemon.
type Registry struct {
	opts      Options
	transport *http.Transport
	changing  sync.Mutex
	// lists holds the last *listing of each provider, by name.
	lists sync.Map
}

// New contacts nothing.
func New(opts Options) *Registry {
	return &Registry{opts: opts, transport: http.DefaultTransport.(*http.Transport).Clone()}
}

// Close ends idle connections.
func (r *Registry) Close() { r.transport.CloseIdleConnections() }

// provider is one as it stands in the settings, the store and the environment.
type provider struct {
	settings.Provider
	name   string
	custom bool
	// key.Place is empty if it has none.
	key secret.Entry
	// unusedKey says why a key that looks like this provider's is not sent to it.
	unusedKey string
}

// current is the last good settings, since a broken file is reported where it stops something.
func (r *Registry) current() settings.Settings {
	lastGood, _ := r.opts.Settings.Current()
	return lastGood
}

func (r *Registry) find(name string) (provider, error) {
	current := r.current()
	if _, found := current.Provider(name); !found {
		return provider{}, api.Errorf(api.CodeNotFound, "There is no provider %q. Use one of %s, or add it with `spinney provider add`.",
			name, strings.Join(current.ProviderNames(), ", "))
	}
	return r.resolve(current, name), nil
}

func (r *Registry) all() (all []provider) {
	current := r.current()
	for _, name := range current.ProviderNames() {
		all = append(all, r.resolve(current, name))
	}
	return all
}

// resolve prefers a stored key to the environment's, so that giving one always has an effect.
func (r *Registry) resolve(current settings.Settings, name string) provider {
	p := provider{name: name}
	p.Provider, _ = current.Provider(name)
	own, custom := current.Providers[name]
	p.custom = custom
	if stored, found := r.opts.Keys.Describe(name); found && stored.Address == p.BaseURL {
		p.key = stored
		return p
	} else if found {
		p.unusedKey = "Its stored key was given for " + stored.Address + "."
	}
	value, variable := secret.FromEnvironment(p.APIKeyEnv), vendors[name].addressVariable
	if other := os.Getenv(variable); value != "" && other != "" && own.APIKeyEnv == "" && hostOf(other) != hostOf(p.BaseURL) {
		p.unusedKey = "$" + p.APIKeyEnv + " is not used, because $" + variable + " says that it is another server's."
	} else if value != "" {
		p.key = secret.Entry{Place: secret.InEnvironment, Hint: secret.Hint(value)}
	}
	return p
}

func hostOf(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return parsed.Host
	}
	return ""
}

func (p provider) label() string { return cmp.Or(vendors[p.name].label, p.name) }

func (p provider) ready() bool { return p.key.Place != "" || (p.APIKeyEnv == "" && p.unusedKey == "") }

func (p provider) public() api.Provider {
	return api.Provider{
		Name: p.name, Label: p.label(), API: p.API, BaseURL: p.BaseURL, Ready: p.ready(), Custom: p.custom,
		KeyEnv: p.APIKeyEnv, KeySource: string(p.key.Place), KeyHint: p.key.Hint,
		TimeoutSeconds: p.TimeoutSeconds, Models: p.Models,
	}
}

func (p provider) keyFix() string {
	if p.APIKeyEnv == "" || p.unusedKey != "" {
		return "Give one with `spinney provider key " + p.name + "`."
	}
	return "Give one with `spinney provider key " + p.name + "`, or set " + p.APIKeyEnv + " and restart the daemon."
}

// connection is a provider with its key at hand.
type connection struct {
	provider
	client   wire.API
	endpoint wire.Endpoint
}

func (r *Registry) connect(p provider) (connection, error) {
	if !p.ready() {
		return connection{}, api.Errorf(api.CodeHarnessLogin, "%s has no key. %s", p.label(), strings.TrimSpace(p.unusedKey+" "+p.keyFix()))
	}
	if p.key.Place == secret.InEnvironment {
		return r.connectWith(p, secret.FromEnvironment(p.APIKeyEnv), p.APIKeyEnv), nil
	}
	key, err := r.opts.Keys.Get(p.name, p.BaseURL)
	if err != nil {
		return connection{}, api.Errorf(api.CodeHarnessLogin, "Cannot read the key of %s: %v. Unlock the keyring, or give the key again with `spinney provider key %s`.",
			p.label(), err, p.name)
	}
	return r.connectWith(p, key, ""), nil
}

func (r *Registry) connectWith(p provider, key, variable string) connection {
	endpoint := wire.Endpoint{Name: p.name, Label: p.label(), BaseURL: p.BaseURL, Key: key, KeyVariable: variable, Timeout: p.Timeout(), Transport: r.transport}
	return connection{provider: p, client: r.opts.APIs[p.API](endpoint), endpoint: endpoint}
}

// Providers makes no request, and no call to the keyring.
func (r *Registry) Providers() []api.Provider {
	var public []api.Provider
	for _, p := range r.all() {
		public = append(public, p.public())
	}
	return public
}

// Fallback names the model that takes over in an outage, if one is set.
func (r *Registry) Fallback() string { return r.current().FallbackModel }

// Secrets returns the variables that keys are read from, and the keys themselves.
func (r *Registry) Secrets() (variables, values []string) {
	variables, values = r.current().KeyVariables(), r.opts.Keys.Values()
	for _, variable := range variables {
		values = append(values, secret.FromEnvironment(variable))
	}
	values = slices.DeleteFunc(values, func(value string) bool { return !secret.Telling(value) })
	slices.Sort(values)
	return variables, slices.Compact(values)
}
