package settings

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/jsonc"
)

// Update writes the fields that are set.
func (f *File) Update(change api.UpdateSettings) error {
	var fields map[string]json.RawMessage
	encoded, err := json.Marshal(change)
	if err = errors.Join(err, json.Unmarshal(encoded, &fields)); err != nil {
		return err
	}
	return f.edit(func(doc *jsonc.Document, _ Settings) (err error) {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			err = errors.Join(err, doc.Set([]string{key}, fields[key]))
		}
		return err
	})
}

// SetProvider writes a provider's API and address, and keeps whatever else the file says of it.
func (f *File) SetProvider(name string, p Provider) error {
	return f.edit(func(doc *jsonc.Document, before Settings) error {
		if _, exists := before.Providers[name]; !exists {
			return doc.Set([]string{"providers", name}, p)
		}
		return errors.Join(doc.Set([]string{"providers", name, "api"}, p.API), doc.Set([]string{"providers", name, "baseUrl"}, p.BaseURL))
	})
}

// UpdateProvider writes the fields that are set, and removes those that are set to nothing.
func (f *File) UpdateProvider(name string, change api.UpdateProvider) error {
	return f.edit(func(doc *jsonc.Document, _ Settings) (err error) {
		write := func(key string, value any, empty bool) error {
			return setOrDelete(doc, []string{"providers", name, key}, value, empty)
		}
		if seconds := change.TimeoutSeconds; seconds != nil {
			err = write("timeoutSeconds", *seconds, *seconds == 0)
		}
		if models := change.Models; models != nil {
			err = errors.Join(err, write("models", *models, len(*models) == 0))
		}
		return err
	})
}

// RemoveProvider also removes a default or fallback model that would be left without its provider.
func (f *File) RemoveProvider(name string) error {
	return f.edit(func(doc *jsonc.Document, before Settings) error {
		err := doc.Delete([]string{"providers", name})
		_, remains := KnownProvider(name)
		for key, model := range map[string]string{"defaultModel": before.DefaultModel, "fallbackModel": before.FallbackModel} {
			if !remains && strings.HasPrefix(model, name+"/") {
				err = errors.Join(err, doc.Delete([]string{key}))
			}
		}
		return err
	})
}

// SetHarness writes a harness's command, and keeps the variables that the change does not name.
func (f *File) SetHarness(h api.SaveHarness) error {
	return f.edit(func(doc *jsonc.Document, before Settings) error {
		at := func(keys ...string) []string { return append([]string{"harnesses", h.Name}, keys...) }
		err := doc.Set(at("command"), listed(h.Command))
		if h.Terminal != before.Harnesses[h.Name].Terminal {
			err = errors.Join(err, doc.Set(at("terminal"), h.Terminal))
		}
		for _, name := range h.Unset {
			err = errors.Join(err, doc.Delete(at("env", name)))
		}
		for _, name := range slices.Sorted(maps.Keys(h.Env)) {
			err = errors.Join(err, doc.Set(at("env", name), h.Env[name]))
		}
		return err
	})
}

// RemoveHarness leaves a preset of the same name as it comes.
func (f *File) RemoveHarness(name string) error {
	return f.edit(func(doc *jsonc.Document, before Settings) error {
		if _, exists := before.Harnesses[name]; !exists {
			return api.Errorf(api.CodeNotFound, "The settings define no harness named %q.", name)
		}
		return doc.Delete([]string{"harnesses", name})
	})
}

// edit neither writes over a broken file nor leaves one.
func (f *File) edit(change func(*jsonc.Document, Settings) error) error {
	f.editing.Lock()
	defer f.editing.Unlock()
	if _, err := f.Current(); err != nil {
		return err
	}
	err := jsonc.Edit(f.path, func(doc *jsonc.Document) error {
		before, err := decode(Defaults(), doc)
		if err != nil {
			return broken(f.path, err)
		}
		after := Defaults()
		if err := errors.Join(change(doc, before), doc.Decode(&after)); err != nil {
			return err
		}
		return after.validate().refusal()
	})
	if _, explained := errors.AsType[*api.Error](err); err != nil && !explained {
		return api.Errorf(api.CodeRefused, "Cannot change %s: %v. Edit the file yourself.", f.path, err)
	}
	_, _ = f.Current() // reports through changed
	return err
}
