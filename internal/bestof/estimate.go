package bestof

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/store"
)

// recentAgents is how far back a typical cost looks.
const recentAgents = 200

// Estimate says what each name stands for, whether it can start, and what all would cost.
func (c *Contests) Estimate(ctx context.Context, request api.EstimateBestOf) (api.BestOfEstimate, error) {
	n := len(request.Candidates)
	if n < api.MinCandidates || n > api.MaxCandidates {
		return api.BestOfEstimate{}, api.Errorf(api.CodeInvalid,
			"A best-of-N takes %d to %d candidates, not %d. Name them with commas between, as in claude:sonnet,codex.", api.MinCandidates, api.MaxCandidates, n)
	}
	current, err := c.Settings()
	if err != nil {
		return api.BestOfEstimate{}, err
	}
	recent, err := store.Get(ctx, c.Store, func(tx *store.Tx) (api.AgentList, error) { return tx.Agents(nil, "", recentAgents) })
	if err != nil {
		return api.BestOfEstimate{}, err
	}
	estimate := api.BestOfEstimate{Multiple: n, TypicalUSD: new(0.0), BudgetUSD: float64(n) * cmp.Or(request.Budget, &current.AgentBudget).USD}
	for _, name := range request.Candidates {
		entrant := c.enter(ctx, name, request.Host, current.ModelAliases)
		if entrant.TypicalUSD = typicalCost(recent.Agents, entrant); entrant.TypicalUSD == nil {
			estimate.TypicalUSD = nil
		} else if estimate.TypicalUSD != nil {
			*estimate.TypicalUSD += *entrant.TypicalUSD
		}
		estimate.Candidates = append(estimate.Candidates, entrant)
	}
	return estimate, nil
}

// enter reads a name. It splits at the first colon, since a model's name may hold more.
func (c *Contests) enter(ctx context.Context, given, usualHost string, aliases map[string]string) api.Entrant {
	given = strings.TrimSpace(given)
	name, host, err := c.splitHost(ctx, given, usualHost)
	kind, model, split := strings.Cut(cmp.Or(aliases[name], name), ":")
	entrant := api.Entrant{Name: given, Harness: kind, Model: model}
	if err != nil {
		entrant.Error = api.AsError(err)
		return entrant
	}
	if kind == "" || (split && model == "") {
		entrant.Error = api.Errorf(api.CodeInvalid, "%q is not a candidate. Give HARNESS, HARNESS:MODEL or a model alias.", given)
		return entrant
	}
	if err = c.Harnesses.CheckChoices(ctx, kind, harness.Choices{Model: model}); host != api.HostLocal {
		entrant.Host, err = host, agent.OnAnyHost(err)
	}
	if err != nil {
		entrant.Error = new(*api.AsError(err))
		if entrant.Error.Code == api.CodeInvalid && !split && aliases[name] == "" {
			entrant.Error.Message += " For a model, give HARNESS:MODEL, or add its name to the modelAliases setting."
		}
	}
	return entrant
}

// splitHost takes a host from after the last @. Some models have a version there, which is a date or "latest".
func (c *Contests) splitHost(ctx context.Context, given, usual string) (name, host string, err error) {
	if at := strings.LastIndex(given, "@"); at >= 0 {
		name, suffix := given[:at], given[at+1:]
		if suffix == "" {
			return name, "", api.Errorf(api.CodeInvalid, "%q names no host after the @. Give one, or leave the @ out.", given)
		}
		isVersion := strings.Contains(name, ":") && (suffix == "latest" || unicode.IsDigit(rune(suffix[0])))
		if host, err = c.Hosts.Resolve(ctx, suffix); err == nil || !isVersion {
			return name, host, err
		}
	}
	host, err = c.Hosts.Resolve(ctx, usual)
	return given, host, err
}

// typicalCost is the median cost of a turn, among the agents like this one that reported all of theirs.
func typicalCost(agents []api.Agent, like api.Entrant) *float64 {
	var costs []float64
	for _, a := range agents {
		usage := a.Usage
		priced := usage.CostUSD != nil && usage.UnpricedTokens == 0 && usage.UnpricedSeconds == 0 && usage.Turns > 0
		if priced && a.Status == api.StatusDone && a.Harness == like.Harness && (like.Model == "" || a.Model == like.Model) {
			costs = append(costs, usage.Dollars()/float64(usage.Turns))
		}
	}
	if len(costs) == 0 {
		return nil
	}
	slices.Sort(costs)
	return new((costs[(len(costs)-1)/2] + costs[len(costs)/2]) / 2)
}
