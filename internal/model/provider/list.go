package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/model/wire"
	"github.com/spinney-app/spinney/internal/secret"
)

const (
	listPatience = 15 * time.Second
	listLifetime = 10 * time.Minute
)

type listing struct {
	endpoint wire.Endpoint
	api      api.ProviderAPI
	at       time.Time
	models   []wire.Facts
}

// ask fetches a provider's list, and remembers it.
func (r *Registry) ask(ctx context.Context, c connection) ([]wire.Facts, error) {
	patience, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	models, err := c.client.List(patience)
	if err != nil && patience.Err() != nil && ctx.Err() == nil {
		return nil, api.Errorf(api.CodeOutage, "%s did not list its models within %v. Check that %s is its address.", c.label(), listPatience, c.BaseURL)
	} else if err != nil {
		return nil, asAPIError(c.endpoint.Explain(ctx, err))
	}
	r.lists.Store(c.name, &listing{endpoint: c.endpoint, api: c.API, at: time.Now(), models: models})
	return models, nil
}

// recall spares a provider a request from every agent that starts, and prefers an old list to none.
func (r *Registry) recall(ctx context.Context, c connection) ([]wire.Facts, error) {
	found, _ := r.lists.Load(c.name)
	last, _ := found.(*listing)
	if last == nil || last.endpoint != c.endpoint || last.api != c.API {
		return r.ask(ctx, c)
	}
	if time.Since(last.at) > listLifetime {
		if models, err := r.ask(ctx, c); err == nil {
			return models, nil
		}
	}
	return last.models, nil
}

var codes = map[model.Fault]api.Code{
	model.FaultAuth: api.CodeHarnessLogin, model.FaultRateLimit: api.CodeUsageLimit, model.FaultQuota: api.CodeUsageLimit, model.FaultOutage: api.CodeOutage,
}

func asAPIError(err error) error {
	if failed, known := errors.AsType[*model.Error](err); known {
		return &api.Error{Code: cmp.Or(codes[failed.Fault], api.CodeHarnessFailed), Message: failed.Message}
	}
	return err
}

// offer adds the models that only the settings name to those that a provider listed.
func (p provider) offer(listed []wire.Facts) []api.Model {
	listed = slices.Clone(listed)
	for _, id := range slices.Sorted(maps.Keys(p.Models)) {
		if !slices.ContainsFunc(listed, func(f wire.Facts) bool { return f.ID == id }) {
			listed = append(listed, wire.Facts{ID: id})
		}
	}
	models := []api.Model{}
	for _, facts := range listed {
		details := []string{p.label()}
		if size := p.adjust(facts).ContextTokens; size >= 1000 {
			details = append(details, fmt.Sprintf("%dk tokens", size/1000))
		}
		if known := p.pricesOf(facts.ID); known != nil {
			details = append(details, fmt.Sprintf("$%g in and $%g out for a million", known.input, known.output))
		}
		models = append(models, api.Model{ID: p.name + "/" + facts.ID, Name: cmp.Or(facts.Name, facts.ID), Description: strings.Join(details, ", ")})
	}
	return models
}

// choose returns the default among a provider's models, or "" if it has none.
func (p provider) choose(models []api.Model) string {
	for _, id := range vendors[p.name].preferred {
		if slices.ContainsFunc(models, func(m api.Model) bool { return m.ID == p.name+"/"+id }) {
			return p.name + "/" + id
		}
	}
	if len(models) == 0 {
		return ""
	}
	return models[0].ID
}

// ready puts first what the user set up for Spinney, so that a key which merely lies in the environment is the last to be spent.
func (r *Registry) ready() []provider {
	rank := func(p provider) int {
		if _, known := vendors[p.name]; !known {
			return 0
		} else if p.key.Place != secret.InEnvironment {
			return 1
		}
		return 2
	}
	ready := slices.DeleteFunc(r.all(), func(p provider) bool { return !p.ready() })
	slices.SortStableFunc(ready, func(a, b provider) int { return rank(a) - rank(b) })
	return ready
}

// Models asks each provider that is ready for its list. It fails only if no model comes of that.
func (r *Registry) Models(ctx context.Context) (api.ModelList, error) {
	ready := r.ready()
	offers, failures := make([][]api.Model, len(ready)), make([]error, len(ready))
	var asking sync.WaitGroup
	for i, p := range ready {
		asking.Go(func() {
			var listed []wire.Facts
			c, err := r.connect(p)
			if err == nil {
				listed, err = r.ask(ctx, c)
			}
			offers[i], failures[i] = p.offer(listed), err
		})
	}
	asking.Wait()
	list := api.ModelList{Models: append([]api.Model{}, slices.Concat(offers...)...), Default: r.current().DefaultModel}
	if list.Default == "" && len(ready) > 0 {
		list.Default = ready[0].choose(offers[0])
	}
	if list.Default != "" && !slices.ContainsFunc(list.Models, func(m api.Model) bool { return m.ID == list.Default }) {
		list.Models = slices.Insert(list.Models, 0, api.Model{ID: list.Default, Name: list.Default})
	}
	if len(list.Models) == 0 {
		return list, cmp.Or(failures...)
	}
	return list, nil
}

// defaultModel never passes over a provider that is down: the next might cost money, or be one that must not see the code.
func (r *Registry) defaultModel(ctx context.Context) (string, error) {
	if name := r.current().DefaultModel; name != "" {
		return name, nil
	}
	ready := r.ready()
	if len(ready) == 0 {
		return "", api.Errorf(api.CodeHarnessLogin,
			"The built-in harness has no model yet. Give a key with `spinney provider key anthropic` (or openai, or openrouter), or add a local server with `spinney provider add`.")
	}
	c, err := r.connect(ready[0])
	if err != nil {
		return "", err
	}
	listed, err := r.recall(ctx, c)
	if name := c.choose(c.offer(listed)); name != "" {
		return name, nil
	}
	return "", cmp.Or(err, c.noModels())
}

func (p provider) noModels() error {
	return api.Errorf(api.CodeHarnessFailed, "%s answers at %s, but lists no model that can call tools. Download or load one there first.", p.label(), p.BaseURL)
}
