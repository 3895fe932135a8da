// Package anthropic speaks Anthropic's Messages API through its SDK.
package anthropic

import (
	"cmp"
	"context"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/spinney-app/spinney/internal/model/wire"
)

const (
	// A reply may be this long, or as long as the model allows if that is less.
	maxOutputTokens = 32_000
	// unknownOutputTokens suits the smallest of the models that other servers offer in this format.
	unknownOutputTokens = 8192
)

type messages struct {
	messages sdk.MessageService
	models   sdk.ModelService
}

// New makes the services without the SDK's client, which would read keys, addresses and headers from the environment.
func New(endpoint wire.Endpoint) wire.API {
	options := []option.RequestOption{
		option.WithBaseURL(strings.TrimSuffix(endpoint.BaseURL, "/v1") + "/"), option.WithHTTPClient(endpoint),
		option.WithMaxRetries(0), option.WithStreamIdleTimeout(0), option.WithoutOpenTelemetry(),
	}
	if endpoint.Key != "" {
		options = append(options, option.WithAPIKey(endpoint.Key))
	}
	return &messages{messages: sdk.NewMessageService(options...), models: sdk.NewModelService(options...)}
}

func (m *messages) List(ctx context.Context) ([]wire.Facts, error) {
	page, err := m.models.List(ctx, sdk.ModelListParams{Limit: sdk.Int(1000)})
	if err != nil || page == nil {
		return nil, err
	}
	var all []wire.Facts
	for _, info := range page.Data {
		all = append(all, factsOf(info))
	}
	return all, nil
}

// Describe resolves an alias, which the list leaves out.
func (m *messages) Describe(ctx context.Context, about wire.Facts) wire.Facts {
	if !about.Listed {
		if info, err := m.models.Get(ctx, about.ID, sdk.ModelGetParams{}); err == nil && info != nil {
			info.ID = about.ID
			about = factsOf(*info)
		}
	}
	about.OutputTokens = min(cmp.Or(about.OutputTokens, unknownOutputTokens), maxOutputTokens)
	return about
}

func factsOf(info sdk.ModelInfo) wire.Facts {
	can := info.Capabilities
	facts := wire.Facts{
		ID: info.ID, Name: info.DisplayName, Listed: true, ContextTokens: int(info.MaxInputTokens), OutputTokens: int(info.MaxTokens),
		TextOnly: can.JSON.ImageInput.Valid() && !can.ImageInput.Supported,
	}
	if can.Thinking.Types.Adaptive.Supported {
		facts.Thinking = wire.ThinkingAdaptive
	} else if can.Thinking.Types.Enabled.Supported {
		facts.Thinking = wire.ThinkingBudgeted
	}
	return facts
}
