package provider

import (
	"regexp"

	"github.com/spinney-app/spinney/internal/model/wire"
	"github.com/spinney-app/spinney/internal/settings"
)

// vendor is what there is to say of a known provider besides its settings.
type vendor struct {
	label string
	// addressVariable points the vendor's own programs at another server, whose key is then in the usual variable.
	addressVariable string
	// preferred is the default model: the first of these that the provider lists. Those with known prices lead, as budgets need them.
	preferred []string
}

var vendors = map[string]vendor{
	"anthropic":  {"Anthropic", "ANTHROPIC_BASE_URL", []string{"claude-sonnet-5-5", "claude-sonnet-5-6"}},
	"openai":     {"OpenAI", "OPENAI_BASE_URL", []string{"gpt-6.2-sol", "gpt-6.1-sol", "gpt-5.5"}},
	"openrouter": {"OpenRouter", "", []string{"anthropic/claude-sonnet-5.6", "anthropic/claude-sonnet-5.5", "openai/gpt-6.2-sol"}},
}

// prices are in dollars for a million tokens.
type prices struct {
	input, output, cacheRead, cacheWrite float64
	// Past longAfter tokens of input, if that is set, the whole request costs twice for input and half again for output.
	longAfter int
}

type published struct {
	prices
	contextTokens int // if the provider's list does not say
}

// catalogue is from platform.claude.com/docs/en/about-claude/pricing, Claude Code's own table and developers.openai.com/api/docs/models,
// in December 2026. It holds only while a provider has its usual address.
var catalogue = map[string]published{
	"anthropic/claude-fable-5-1":  {prices: prices{10, 50, 0.25, 12.5, 0}},
	"anthropic/claude-opus-5-5":   {prices: prices{4, 20, 0.2, 5, 0}},
	"anthropic/claude-opus-5":     {prices: prices{5, 25, 0.5, 6.25, 0}},
	"anthropic/claude-sonnet-5-5": {prices: prices{2, 10, 0.1, 2.5, 0}},
	"anthropic/claude-sonnet-5":   {prices: prices{2, 10, 0.2, 2.5, 0}},
	"anthropic/claude-sonnet-4-6": {prices: prices{3, 15, 0.3, 3.75, 0}},
	"anthropic/claude-haiku-4-5":  {prices: prices{1, 5, 0.1, 1.25, 0}},
	"openai/gpt-6.2-sol":          {prices{2, 10, 0.1, 2.5, 272_000}, 922_000},
}

var releaseDate = regexp.MustCompile(`-\d{8}$`)

func (p provider) published(id string) (published, bool) {
	entry, found := catalogue[p.name+"/"+releaseDate.ReplaceAllString(id, "")]
	if usual, _ := settings.KnownProvider(p.name); !found || usual.BaseURL != p.BaseURL {
		return published{}, false
	}
	return entry, true
}

// pricesOf returns nil if they are not known.
func (p provider) pricesOf(id string) *prices {
	if given := p.Models[id].Prices; given != nil {
		orInput := func(price *float64) float64 {
			if price == nil {
				return *given.Input
			}
			return *price
		}
		return &prices{input: *given.Input, output: *given.Output, cacheRead: orInput(given.CacheRead), cacheWrite: orInput(given.CacheWrite)}
	}
	if entry, found := p.published(id); found {
		return &entry.prices
	}
	return nil
}

func (p prices) cost(used wire.Tokens) float64 {
	fresh := max(used.Input-used.CacheRead-used.CacheWrite, 0)
	input := float64(fresh)*p.input + float64(used.CacheRead)*p.cacheRead + float64(used.CacheWrite)*p.cacheWrite
	output := float64(used.Output) * p.output
	if p.longAfter > 0 && used.Input > p.longAfter {
		input, output = 2*input, 1.5*output
	}
	return (input + output) / 1e6
}
