package link

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

// Call sends JSON, or nothing for a nil body, and reads an answer of bounded size. It goes over a *Link or a *client.Client.
// Only a request to the API that has a key from client.WithKey is safe to repeat.
func Call[T any](ctx context.Context, over http.RoundTripper, method, path string, body any) (answer T, err error) {
	var payload []byte
	if body != nil {
		if payload, err = json.Marshal(body); err != nil {
			return answer, err
		}
	}
	response, err := exchange(ctx, over, method, path, "application/json", bytes.NewReader(payload))
	if err != nil {
		return answer, err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(io.LimitReader(response.Body, MaxMessageBytes+1))
	if err != nil || response.StatusCode == http.StatusNoContent {
		return answer, err
	}
	if err := json.Unmarshal(text, &answer); err != nil {
		return answer, api.Errorf(api.CodeHostFailed, "The other daemon's answer to %s %s cannot be read: %s.", method, path, api.OneLine(err.Error(), 200))
	}
	return answer, nil
}

// exchange returns a successful response.
func exchange(ctx context.Context, over http.RoundTripper, method, path, contentType string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://localhost"+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	if method != http.MethodGet && strings.HasPrefix(path, "/v1/") {
		request.Header.Set(api.IdempotencyHeader, client.KeyOf(ctx))
	}
	response, err := over.RoundTrip(request)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxFailureBytes))
	if failure := decodeFailure(text); failure != nil {
		return nil, failure
	}
	return nil, api.Errorf(api.CodeHostFailed, "The other daemon answered %s %s with status %d.", method, path, response.StatusCode)
}

// Handle makes the other end of a Call.
func Handle[In, Out any](handle func(*http.Request, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		text, err := io.ReadAll(io.LimitReader(r.Body, MaxMessageBytes+1))
		if len(text) > MaxMessageBytes {
			WriteError(w, api.Errorf(api.CodeTooLarge, "The request is larger than the limit of %d MiB.", MaxMessageBytes>>20))
			return
		}
		if err == nil && len(text) > 0 {
			err = json.Unmarshal(text, &in)
		}
		if err != nil {
			WriteError(w, api.Errorf(api.CodeInvalid, "The request cannot be read: %v.", err))
			return
		}
		out, err := handle(r, in)
		if err == nil {
			text, err = json.Marshal(out)
		}
		if err != nil {
			WriteError(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(text) // fails only if the client is gone
	}
}
