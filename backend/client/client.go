// Package client is the Go client of the daemon's API. It talks over the home's private
// socket, and starts the daemon on demand. A failed request returns an *api.Error.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/spinney-app/spinney/backend/api"
)

// maxCarriedBytes bounds an answer from a daemon that is not this user's own.
const maxCarriedBytes = 128 << 20

// Client is safe for concurrent use.
type Client struct {
	opts  Options
	http  *http.Client
	token string
	// carried is set when the way to the daemon is another's to mend.
	carried bool
}

// Over returns a client of a daemon that is reached some other way. The transport adds the token. The client
// neither starts that daemon nor reconnects to it, and passes on the transport's own *api.Error.
func Over(transport http.RoundTripper) *Client {
	return &Client{http: &http.Client{Transport: transport}, carried: true}
}

type idempotencyKey struct{}

// WithKey fixes the idempotency key of a request, so that it takes effect once however often it is made.
func WithKey(ctx context.Context, key string) context.Context {
	return context.WithValue(ctx, idempotencyKey{}, key)
}

// KeyOf returns the key that WithKey set, or else a new one.
func KeyOf(ctx context.Context) string {
	if key, _ := ctx.Value(idempotencyKey{}).(string); key != "" {
		return key
	}
	return api.NewID() + api.NewID()
}

// RoundTrip sends any request to the daemon, with the owner's token.
func (c *Client) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+c.token)
	return c.http.Transport.RoundTrip(request)
}

// Token returns the owner's token.
func (c *Client) Token() string { return c.token }

// Close releases the client's idle connections. The daemon keeps running.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// open makes a request, and returns the body of a successful answer.
func (c *Client) open(ctx context.Context, method, path string, body any) (io.ReadCloser, error) {
	var payload []byte
	if body != nil {
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://localhost"+path, bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	if method != http.MethodGet {
		request.Header.Set("Content-Type", "application/json")
		// With a key, net/http also repeats a request that met a dead connection.
		request.Header.Set(api.IdempotencyHeader, KeyOf(ctx))
	}
	response, err := c.http.Do(request)
	if err != nil && method == http.MethodGet && !c.carried && c.reconnect(ctx) == nil { // a read can always be repeated
		response, err = c.http.Do(request.Clone(ctx))
	}
	if ctx.Err() != nil && err != nil {
		return nil, ctx.Err()
	} else if known, ok := errors.AsType[*api.Error](err); ok {
		return nil, known
	} else if err != nil {
		return nil, api.Errorf(api.CodeUnavailable, "The connection to the daemon was lost. Run the command again; `spinney list` and `spinney ops` show what was done.")
	}
	if response.StatusCode < http.StatusBadRequest {
		return response.Body, nil
	}
	defer func() { _ = response.Body.Close() }()
	var failure api.Error
	if json.NewDecoder(response.Body).Decode(&failure) != nil || failure.Code == "" {
		return nil, api.Errorf(api.CodeInternal, "The daemon answered %s %s with %s.", method, path, response.Status)
	}
	return nil, &failure
}

func send[T any](ctx context.Context, c *Client, method, path string, body any) (result T, err error) {
	answer, err := c.open(ctx, method, path, body)
	if err != nil {
		return result, err
	}
	defer func() { _ = answer.Close() }()
	var text io.Reader = answer
	if c.carried {
		text = io.LimitReader(answer, maxCarriedBytes)
	}
	if err := json.NewDecoder(text).Decode(&result); err != nil {
		return result, fmt.Errorf("cannot read the daemon's answer to %s %s: %w", method, path, err)
	}
	return result, nil
}

func get[T any](ctx context.Context, c *Client, path string, query url.Values) (T, error) {
	return send[T](ctx, c, http.MethodGet, path+"?"+query.Encode(), nil)
}

func post[T any](ctx context.Context, c *Client, path string, body any) (T, error) {
	return send[T](ctx, c, http.MethodPost, path, body)
}

func (c *Client) download(ctx context.Context, path string, query url.Values, to io.Writer) error {
	answer, err := c.open(ctx, http.MethodGet, path+"?"+query.Encode(), nil)
	if err != nil {
		return err
	}
	defer func() { _ = answer.Close() }()
	_, err = io.Copy(to, answer)
	return err
}

// segment keeps a name from being read as more of the path. "." and ".." would be cleaned away.
func segment(name string) string {
	if name == "" || name == "." || name == ".." {
		return url.PathEscape(`"` + name + `"`)
	}
	return url.PathEscape(name)
}
