package provider

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/settings"
)

const maxKeyBytes = 8192

// cleanKey forgives the space and quotes that come with a paste. Its errors never repeat the key.
func cleanKey(pasted string) (string, error) {
	key := strings.Trim(pasted, " \t\r\n\"'\ufeff\u00a0\u200b")
	if key == "" {
		return "", api.Errorf(api.CodeInvalid, "The key is empty.")
	}
	if len(key) > maxKeyBytes || strings.ContainsFunc(key, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return "", api.Errorf(api.CodeInvalid, "That is not a key, which is one word of at most %d plain characters. Copy only the key itself.", maxKeyBytes)
	}
	return key, nil
}

// try lists a provider's models. A refused key is the request's fault, not a harness's that needs a login.
func (r *Registry) try(ctx context.Context, c connection) ([]api.Model, error) {
	c.endpoint.OnTrial = true
	listed, err := r.ask(ctx, c)
	if api.HasCode(err, api.CodeHarnessLogin) {
		return nil, api.Errorf(api.CodeInvalid, "%v", err)
	}
	return c.offer(listed), err
}

func (r *Registry) answered(name string, models []api.Model) (api.ProviderModels, error) {
	p, err := r.find(name)
	answer := api.ProviderModels{Provider: p.public(), Models: models, Default: p.choose(models)}
	if chosen := r.current().DefaultModel; strings.HasPrefix(chosen, name+"/") {
		answer.Default = chosen
	}
	return answer, err
}

// SetKey stores a key once its provider has accepted it.
func (r *Registry) SetKey(ctx context.Context, name, pasted string) (api.ProviderModels, error) {
	key, err := cleanKey(pasted)
	if _, broken := r.opts.Settings.Current(); cmp.Or(err, broken) != nil { // the address may be the broken part
		return api.ProviderModels{}, cmp.Or(err, broken)
	}
	r.changing.Lock()
	defer r.changing.Unlock()
	p, err := r.find(name)
	if err != nil {
		return api.ProviderModels{}, err
	}
	models, err := r.try(ctx, r.connectWith(p, key, ""))
	if api.HasCode(err, api.CodeHarnessFailed) && len(models) > 0 {
		err = nil // it has no list, and the settings name its models
	}
	if err == nil {
		err = r.store(p, key)
	}
	if err != nil {
		return api.ProviderModels{}, err
	}
	return r.answered(name, models)
}

func (r *Registry) store(p provider, key string) error {
	if err := r.opts.Keys.Set(p.name, p.BaseURL, key); err != nil {
		return api.Errorf(api.CodeRefused, "Cannot store the key: %v.", err)
	}
	r.opts.KeyChanged()
	return nil
}

// RemoveKey forgets a stored key. One in the environment then applies again.
func (r *Registry) RemoveKey(name string) (api.Provider, error) {
	r.changing.Lock()
	defer r.changing.Unlock()
	p, err := r.find(name)
	if err != nil {
		return api.Provider{}, err
	}
	if _, stored := r.opts.Keys.Describe(name); !stored && p.key.Place != "" {
		return api.Provider{}, api.Errorf(api.CodeRefused, "The key of %s is not stored; it is from $%s. Unset that and restart the daemon.", p.label(), p.APIKeyEnv)
	}
	if err := r.forget(name); err != nil {
		return api.Provider{}, err
	}
	p, err = r.find(name)
	return p.public(), err
}

func (r *Registry) forget(name string) error {
	if err := r.opts.Keys.Delete(name); err != nil {
		return api.Errorf(api.CodeRefused, "Cannot remove the key: %v. Try again from a session with the keyring unlocked.", err)
	}
	r.opts.KeyChanged()
	return nil
}

// Add writes a provider into the settings once it has listed its models. Adding one again gives it the new address.
func (r *Registry) Add(ctx context.Context, added api.AddProvider) (api.ProviderModels, error) {
	r.changing.Lock()
	defer r.changing.Unlock()
	candidates, key, err := r.candidates(added)
	if err != nil {
		return api.ProviderModels{}, err
	}
	var firstErr error
	for _, c := range candidates {
		models, err := r.try(ctx, c)
		if err == nil && len(models) == 0 {
			err = c.noModels()
		}
		if err == nil {
			return r.keep(c.provider, key, models)
		}
		if firstErr = cmp.Or(firstErr, err); !api.HasCode(err, api.CodeHarnessFailed) {
			return api.ProviderModels{}, err
		}
	}
	return api.ProviderModels{}, firstErr
}

// candidates allows for an address typed without its scheme or its /v1. No key but the one given goes to a new address.
func (r *Registry) candidates(added api.AddProvider) (all []connection, key string, err error) {
	current, err := r.opts.Settings.Current()
	if err == nil && strings.TrimSpace(added.Key) != "" {
		key, err = cleanKey(added.Key)
	}
	if err != nil {
		return nil, "", err
	}
	if _, known := vendors[added.Name]; known {
		return nil, "", api.Errorf(api.CodeInvalid, "%s needs no adding, only a key: `spinney provider key %[1]s`. Give another server another name.", added.Name)
	}
	before, exists := current.Provider(added.Name)
	wanted := before
	wanted.API, wanted.BaseURL = cmp.Or(added.API, before.API), strings.TrimRight(strings.TrimSpace(added.BaseURL), "/")
	if !strings.Contains(wanted.BaseURL, "://") && key == "" {
		wanted.BaseURL = "http://" + wanted.BaseURL
	}
	if err := settings.CheckProvider(added.Name, wanted); err != nil {
		return nil, "", err
	}
	addresses := []string{wanted.BaseURL}
	if parsed, _ := url.Parse(wanted.BaseURL); parsed.Path == "" && wanted.API != api.APIAnthropic {
		addresses = []string{wanted.BaseURL + "/v1", wanted.BaseURL}
	}
	for _, wanted.BaseURL = range addresses {
		if exists && wanted.BaseURL != before.BaseURL && before.APIKeyEnv != "" {
			continue
		}
		sent := key
		if old, err := r.connect(r.resolve(current, added.Name)); key == "" && err == nil && wanted.BaseURL == before.BaseURL {
			sent = old.endpoint.Key
		}
		all = append(all, r.connectWith(provider{Provider: wanted, name: added.Name}, sent, ""))
	}
	if len(all) == 0 {
		err = api.Errorf(api.CodeRefused, "%s is at %s, with the key in $%s. Remove it first, or choose another name.", added.Name, before.BaseURL, before.APIKeyEnv)
	}
	return all, key, err
}

func (r *Registry) keep(p provider, key string, models []api.Model) (api.ProviderModels, error) {
	err := r.opts.Settings.SetProvider(p.name, p.Provider)
	if stored, found := r.opts.Keys.Describe(p.name); err == nil && key != "" {
		err = r.store(p, key)
	} else if err == nil && found && stored.Address != p.BaseURL {
		err = r.forget(p.name)
	}
	if err != nil {
		return api.ProviderModels{}, err
	}
	return r.answered(p.name, models)
}

// Update changes a provider's time-out, or what the settings say of its models. It contacts nothing.
func (r *Registry) Update(name string, change api.UpdateProvider) (api.Provider, error) {
	r.changing.Lock()
	defer r.changing.Unlock()
	if _, err := r.find(name); err != nil {
		return api.Provider{}, err
	}
	if err := r.opts.Settings.UpdateProvider(name, change); err != nil {
		return api.Provider{}, err
	}
	p, err := r.find(name)
	return p.public(), err
}

// Remove takes a provider out of the settings, with its stored key. A known one goes back to how it came.
func (r *Registry) Remove(name string) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	if _, err := r.find(name); err != nil {
		return err
	}
	if err := r.opts.Settings.RemoveProvider(name); err != nil {
		return err
	}
	return r.forget(name)
}
