package api

// ProviderAPI names a wire format.
type ProviderAPI string

// The formats that the built-in harness speaks.
const (
	APIAnthropic       ProviderAPI = "anthropic"
	APIOpenAIResponses ProviderAPI = "openai-responses"
	APIOpenAIChat      ProviderAPI = "openai-chat"
)

// Provider serves models to the built-in harness.
type Provider struct {
	Name      string      `json:"name" doc:"What comes before the slash in a model's name."`
	Label     string      `json:"label"`
	API       ProviderAPI `json:"api" enum:"anthropic,openai-responses,openai-chat"`
	BaseURL   string      `json:"baseUrl"`
	Ready     bool        `json:"ready" doc:"It has a key, or needs none."`
	Custom    bool        `json:"custom,omitempty" doc:"Defined in settings."`
	KeyEnv    string      `json:"keyEnv,omitempty" doc:"The variable that is read for its key."`
	KeySource string      `json:"keySource,omitempty" enum:"environment,keyring,file" doc:"Absent when it has no key."`
	KeyHint   string      `json:"keyHint,omitempty" doc:"The key's last four characters."`

	TimeoutSeconds float64                  `json:"timeoutSeconds,omitempty" doc:"How long a request may be silent. Absent for the default."`
	Models         map[string]ModelSettings `json:"models,omitempty" doc:"What the settings say of its models, by their IDs there."`
}

// ModelSettings is what the user knows of a model. What is left out is asked of its provider.
type ModelSettings struct {
	ContextTokens int     `json:"contextTokens,omitempty"`
	OutputTokens  int     `json:"outputTokens,omitempty"`
	Images        *bool   `json:"images,omitempty"`
	Reasoning     *bool   `json:"reasoning,omitempty"`
	Prices        *Prices `json:"prices,omitempty"`
}

// Prices are in dollars for a million tokens. Input and Output are needed, and those of the cache default to Input.
type Prices struct {
	Input      *float64 `json:"input,omitempty"`
	Output     *float64 `json:"output,omitempty"`
	CacheRead  *float64 `json:"cacheRead,omitempty"`
	CacheWrite *float64 `json:"cacheWrite,omitempty"`
}

// UpdateProvider writes the fields that are set into settings.json.
type UpdateProvider struct {
	TimeoutSeconds *float64                  `json:"timeoutSeconds,omitempty" doc:"0 for the default."`
	Models         *map[string]ModelSettings `json:"models,omitempty" doc:"Replaces all that the settings say of its models."`
}

// ProviderList holds every provider.
type ProviderList struct {
	Providers []Provider `json:"providers"`
}

// SetKey stores a provider's key in the system's keyring, or where there is none, in a file that only the user can read.
type SetKey struct {
	Key string `json:"key"`
}

// AddProvider writes a provider into settings.json, once it has answered with its models.
type AddProvider struct {
	Name    string      `json:"name"`
	API     ProviderAPI `json:"api,omitempty" enum:"anthropic,openai-responses,openai-chat" doc:"By default, openai-chat."`
	BaseURL string      `json:"baseUrl"`
	Key     string      `json:"key,omitempty"`
}

// ProviderModels is a provider that has just answered, and the models that it listed, each as PROVIDER/MODEL.
type ProviderModels struct {
	Provider Provider `json:"provider"`
	Models   []Model  `json:"models"`
	Default  string   `json:"default"`
}
