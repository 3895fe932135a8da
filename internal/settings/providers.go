package settings

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

// Provider serves models to the built-in harness. Under a known provider's name, it adjusts that one.
type Provider struct {
	API       api.ProviderAPI `json:"api"`
	BaseURL   string          `json:"baseUrl"`
	APIKeyEnv string          `json:"apiKeyEnv,omitempty"`
	// TimeoutSeconds is how long a request may be silent.
	TimeoutSeconds float64 `json:"timeoutSeconds,omitempty"`
	// Models overrides what the provider says of its models, by their IDs there.
	Models map[string]api.ModelSettings `json:"models,omitempty"`
}

var knownProviders = map[string]Provider{
	"anthropic":  {API: api.APIAnthropic, BaseURL: "https://api.anthropic.com", APIKeyEnv: "ANTHROPIC_API_KEY"},
	"openai":     {API: api.APIOpenAIResponses, BaseURL: "https://api.openai.com/v1", APIKeyEnv: "OPENAI_API_KEY"},
	"openrouter": {API: api.APIOpenAIChat, BaseURL: "https://openrouter.ai/api/v1", APIKeyEnv: "OPENROUTER_API_KEY"},
}

// KnownProvider returns a provider that needs no settings, as it is without them.
func KnownProvider(name string) (Provider, bool) {
	known, found := knownProviders[name]
	return known, found
}

// ProviderNames lists the known providers and those in the settings.
func (s Settings) ProviderNames() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(knownProviders)), maps.Keys(s.Providers))
	slices.Sort(names)
	return slices.Compact(names)
}

// Provider returns one with its defaults filled in.
func (s Settings) Provider(name string) (Provider, bool) {
	p, defined := s.Providers[name]
	known, isKnown := knownProviders[name]
	p.API = cmp.Or(p.API, known.API, api.APIOpenAIChat)
	p.BaseURL = strings.TrimRight(cmp.Or(p.BaseURL, known.BaseURL), "/")
	p.APIKeyEnv = cmp.Or(p.APIKeyEnv, known.APIKeyEnv)
	return p, defined || isKnown
}

// Timeout is how long a request may be silent.
func (p Provider) Timeout() time.Duration { return hours(cmp.Or(p.TimeoutSeconds, 300) / 3600) }

// KeyVariables names the environment variables that may hold providers' keys.
func (s Settings) KeyVariables() []string {
	var names []string
	for _, p := range slices.AppendSeq(slices.Collect(maps.Values(knownProviders)), maps.Values(s.Providers)) {
		if p.APIKeyEnv != "" {
			names = append(names, p.APIKeyEnv)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
