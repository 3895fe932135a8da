package provider

import (
	"strings"

	"github.com/spinney-app/spinney/internal/secret"
	"github.com/spinney-app/spinney/internal/settings"
)

// StoredKey is a provider's stored key, as a variable that another host could be sent.
type StoredKey struct {
	secret.Entry
	Provider, Label, Variable string
	// Read may unlock the keyring.
	Read func() (string, error)
}

// StoredKeys makes no call to the keyring.
func (r *Registry) StoredKeys() (keys []StoredKey) {
	for _, p := range r.all() {
		if p.key.Place != "" && p.key.Place != secret.InEnvironment {
			read := func() (string, error) { return r.opts.Keys.Get(p.name, p.BaseURL) }
			keys = append(keys, StoredKey{Entry: p.key, Provider: p.name, Label: p.label(), Variable: p.storedVariable(), Read: read})
		}
	}
	return keys
}

// storedVariable is the provider's own variable, unless that stands for another key here, or would lead a vendor's program to send this one to another address.
func (p provider) storedVariable() string {
	usual, known := settings.KnownProvider(p.name)
	if p.APIKeyEnv != "" && secret.FromEnvironment(p.APIKeyEnv) == "" && (!known || usual.BaseURL == p.BaseURL) {
		return p.APIKeyEnv
	}
	return "PROVIDER_" + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(p.name)) + "_KEY"
}
