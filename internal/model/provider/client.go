package provider

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/model/wire"
)

// Open takes any model of a provider's, listed or not. One that is down is still opened, so that its requests can be retried.
func (r *Registry) Open(ctx context.Context, name string) (_ model.Client, err error) {
	if name == "" {
		if name, err = r.defaultModel(ctx); err != nil {
			return nil, err
		}
	}
	providerName, id, _ := strings.Cut(name, "/")
	if id == "" {
		return nil, api.Errorf(api.CodeInvalid, "The built-in harness's models are named PROVIDER/MODEL, which %q is not. `spinney harness models builtin` lists them.", name)
	}
	p, err := r.find(providerName)
	if err != nil {
		return nil, api.Errorf(api.CodeInvalid, "%v", err)
	}
	c, err := r.connect(p)
	if err != nil {
		return nil, err
	}
	about := wire.Facts{ID: id}
	listed, _ := r.recall(ctx, c) // the first request meets the same fault
	if at := slices.IndexFunc(listed, func(f wire.Facts) bool { return f.ID == id }); at >= 0 {
		about = listed[at]
	} else if len(listed) == 1 { // a server with one model may take any name for it
		about.Owner = listed[0].Owner
	}
	patience, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	about = p.adjust(c.client.Describe(patience, about))
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return &client{connection: c, about: about, prices: p.pricesOf(id)}, nil
}

// adjust puts the user's word above the provider's.
func (p provider) adjust(facts wire.Facts) wire.Facts {
	given := p.Models[facts.ID]
	entry, _ := p.published(facts.ID)
	facts.ContextTokens = cmp.Or(given.ContextTokens, facts.ContextTokens, entry.contextTokens)
	facts.OutputTokens = cmp.Or(given.OutputTokens, facts.OutputTokens)
	if given.Images != nil {
		facts.TextOnly = !*given.Images
	}
	if given.Reasoning != nil && !*given.Reasoning {
		facts.Thinking = wire.ThinkingNone
	} else if given.Reasoning != nil {
		facts.Thinking = cmp.Or(facts.Thinking, wire.ThinkingAdaptive)
	}
	return facts
}

type client struct {
	connection
	about  wire.Facts
	prices *prices
}

func (c *client) Info() model.Info {
	return model.Info{
		Name: c.name + "/" + c.about.ID, ContextTokens: c.about.ContextTokens, OutputTokens: c.about.OutputTokens,
		Images: !c.about.TextOnly, Priced: c.prices != nil || c.about.ReportsCost, NoTools: c.about.NoTools,
	}
}

func (c *client) Stream(ctx context.Context, given model.Request, piece func(model.Piece)) (model.Reply, error) {
	if piece == nil {
		piece = func(model.Piece) {}
	}
	info := c.Info()
	request := wire.Prepare(given, info.Name, info.Images)
	answer, err := c.client.Stream(ctx, c.about, request, piece)
	reply := model.Reply{Usage: model.Usage{InputTokens: answer.Tokens.Input, OutputTokens: answer.Tokens.Output, CostUSD: answer.CostUSD}}
	if answer.CostUSD == nil && c.prices != nil && answer.Tokens != (wire.Tokens{}) {
		reply.Usage.CostUSD = new(c.prices.cost(answer.Tokens))
	}
	if err != nil {
		return reply, c.endpoint.Explain(ctx, err)
	}
	reply.Message, reply.Stop = model.Message{Role: model.Assistant, Model: info.Name, Blocks: request.Restore(answer.Blocks)}, answer.Stop
	return reply, nil
}
