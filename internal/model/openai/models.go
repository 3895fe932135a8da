package openai

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/openai/openai-go/v3/option"

	"github.com/spinney-app/spinney/internal/model/wire"
)

// listed is an entry of a model list, with the fields that various servers add to OpenAI's.
type listed struct {
	ID, Name      string
	OwnedBy       string  `json:"owned_by"`
	ContextLength float64 `json:"context_length"` // OpenRouter
	ContextWindow float64 `json:"context_window"` // Groq
	MaxModelLen   float64 `json:"max_model_len"`  // vLLM
	Architecture  struct {
		InputModalities []string `json:"input_modalities"`
	}
	SupportedParameters []string `json:"supported_parameters"`
}

var (
	// OpenAI's list does not say what a model is for.
	notForChat  = regexp.MustCompile(`^(tts|whisper|dall-e|sora|davinci|babbage|gpt-3)|-(image|audio|realtime|transcribe|tts|moderation|search)\b`)
	forMeasures = regexp.MustCompile(`(?i)embed|rerank`)
)

func (l listed) takesTools(provider string) bool {
	if l.SupportedParameters != nil {
		return slices.Contains(l.SupportedParameters, "tools")
	}
	return !forMeasures.MatchString(l.ID) && (provider != "openai" || !notForChat.MatchString(l.ID))
}

func (s server) isOpenRouter() bool {
	return s.endpoint.Name == "openrouter" || strings.HasPrefix(s.endpoint.BaseURL, "https://openrouter.ai/")
}

func (s server) List(ctx context.Context) ([]wire.Facts, error) {
	if s.isOpenRouter() { // its list is open to anyone, and so proves no key
		err := s.bare.Get(ctx, "key", nil, nil)
		if refusal, refused := errors.AsType[*wire.Refusal](err); refused && refusal.Status == http.StatusUnauthorized {
			return nil, err
		}
	}
	var list struct{ Data []listed }
	if err := s.bare.Get(ctx, "models", nil, &list); err != nil {
		return nil, err
	}
	var all []wire.Facts
	for _, entry := range list.Data {
		if inputs := entry.Architecture.InputModalities; entry.ID != "" && entry.takesTools(s.endpoint.Name) {
			all = append(all, wire.Facts{
				ID: entry.ID, Name: entry.Name, Listed: true, Owner: entry.OwnedBy,
				ContextTokens: int(cmp.Or(entry.ContextLength, entry.ContextWindow, entry.MaxModelLen)),
				TextOnly:      inputs != nil && !slices.Contains(inputs, "image"),
			})
		}
	}
	return all, nil
}

// Describe asks local servers for the context that they run a model with, which is often far less than it was trained for.
func (s server) Describe(ctx context.Context, about wire.Facts) wire.Facts {
	about.ReportsCost = s.isOpenRouter()
	root := option.WithBaseURL(strings.TrimSuffix(s.endpoint.BaseURL, "/v1") + "/")
	switch {
	case about.Owner == "llamacpp":
		return s.askLlama(ctx, about, root)
	case about.ContextTokens == 0 && (about.Owner == "library" || strings.Contains(about.ID, ":")):
		return s.askOllama(ctx, about, root)
	}
	return about
}

func (s server) askLlama(ctx context.Context, about wire.Facts, root option.RequestOption) wire.Facts {
	var props struct {
		Settings struct {
			Context int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Modalities struct{ Vision *bool }
		Template   struct {
			Tools *bool `json:"supports_tools"`
			Calls bool  `json:"supports_tool_calls"`
		} `json:"chat_template_caps"`
	}
	if s.bare.Get(ctx, "props", nil, &props, root, option.WithQuery("model", about.ID)) == nil {
		about.ContextTokens = props.Settings.Context
		about.TextOnly = props.Modalities.Vision != nil && !*props.Modalities.Vision
		// The server's probe misses tools that a template lists only in a system message, but sees its calls.
		about.NoTools = props.Template.Tools != nil && !*props.Template.Tools && !props.Template.Calls
	}
	return about
}

var ollamaContext = regexp.MustCompile(`(?m)^num_ctx\s+(\d+)`)

func (s server) askOllama(ctx context.Context, about wire.Facts, root option.RequestOption) wire.Facts {
	var shown struct {
		Parameters   string
		Capabilities []string
	}
	if s.bare.Post(ctx, "api/show", map[string]string{"model": about.ID}, &shown, root) != nil {
		return about
	}
	about.TextOnly = shown.Capabilities != nil && !slices.Contains(shown.Capabilities, "vision")
	about.NoTools = shown.Capabilities != nil && !slices.Contains(shown.Capabilities, "tools")
	if match := ollamaContext.FindStringSubmatch(shown.Parameters); match != nil {
		about.ContextTokens, _ = strconv.Atoi(match[1]) // 0 is unknown
	}
	var running struct {
		Models []struct {
			Name          string
			ContextLength int `json:"context_length"`
		}
	}
	_ = s.bare.Get(ctx, "api/ps", nil, &running, root) // only a loaded model has a size
	for _, loaded := range running.Models {
		if loaded.Name == about.ID {
			about.ContextTokens = cmp.Or(loaded.ContextLength, about.ContextTokens)
		}
	}
	return about
}
