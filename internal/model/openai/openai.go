// Package openai speaks OpenAI's Responses API, and the chat API that many other servers copy, through OpenAI's SDK.
package openai

import (
	"cmp"
	"encoding/base64"
	"errors"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/model/wire"
)

// server is what the two APIs share.
type server struct {
	endpoint wire.Endpoint
	// bare has only options. The SDK's own client would read keys, addresses and headers from the environment.
	bare sdk.Client
}

func connect(endpoint wire.Endpoint) server {
	options := []option.RequestOption{option.WithBaseURL(endpoint.BaseURL + "/"), option.WithHTTPClient(endpoint), option.WithMaxRetries(0)}
	if endpoint.Key != "" {
		options = append(options, option.WithAPIKey(endpoint.Key))
	}
	return server{endpoint: endpoint, bare: sdk.Client{Options: options}}
}

var acceptStream = option.WithHeader("Accept", wire.EventStream)

// streamError says why a stream ended before its last event.
func streamError(err error) error {
	if sent, inStream := errors.AsType[*ssestream.StreamError](err); inStream {
		return &wire.Refusal{Body: sent.Event.Data}
	}
	return cmp.Or(err, wire.ErrCut)
}

func dataURL(image model.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

// resultText marks a failure in words, since neither API has a field for it.
func resultText(result model.Block) string {
	if result.Failed {
		return "Error: " + strings.TrimPrefix(result.Text, "Error: ")
	}
	return result.Text
}
