package forge

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	replyTimeout  = time.Minute
	streamTimeout = 10 * time.Minute
	maxReplyBytes = 32 << 20
	maxRedirects  = 5
)

// NewClient returns a client for Endpoint.HTTP.
//
// It asks conditionally for what it has read before, and hands back the old reply if that still holds. Once a
// server has named a rate limit it sends that server nothing until the limit lifts. A limit, and a server that cannot
// be reached, fail with an api.Error inside the url.Error. Any other status is the caller's to explain.
func NewClient() *http.Client {
	network := http.DefaultTransport.(*http.Transport).Clone()
	network.MaxIdleConnsPerHost = 8
	return &http.Client{Transport: &transport{next: network, proxy: network.Proxy, timeout: replyTimeout, now: time.Now}, CheckRedirect: checkRedirect}
}

type (
	streamedKey struct{}
	freshKey    struct{}
)

// Streamed marks a download or an upload, which gets longer, and whose reply is neither kept nor bounded.
func Streamed(ctx context.Context) context.Context {
	return context.WithValue(ctx, streamedKey{}, true)
}

// Fresh marks a read that the user has asked for, so that a forge is also asked what it cannot be asked conditionally.
func Fresh(ctx context.Context) context.Context { return context.WithValue(ctx, freshKey{}, true) }

// IsFresh reports whether Fresh has marked a context.
func IsFresh(ctx context.Context) bool { return ctx.Value(freshKey{}) != nil }

type transport struct {
	next    http.RoundTripper
	proxy   func(*http.Request) (*url.URL, error)
	timeout time.Duration
	now     func() time.Time
	replies replyCache
	limits  limits
}

// asker names a server and the token that it is asked with, without holding the token.
func asker(req *http.Request) string {
	return fmt.Sprintf("%s %x", originOf(req.URL), sha256.Sum256([]byte(req.Header.Get("Authorization"))))
}

func originOf(u *url.URL) string { return u.Scheme + "://" + strings.ToLower(u.Host) }

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := t.limits.check(req, t.now()); err != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, err
	}
	streamed, timeout := req.Context().Value(streamedKey{}) != nil, t.timeout
	if streamed {
		timeout = streamTimeout
	}
	ctx, cancel := context.WithTimeout(req.Context(), timeout)
	sent := req.Clone(ctx)
	keeps := req.Method == http.MethodGet && !streamed && req.Header.Get("If-None-Match") == ""
	var kept *keptReply
	if keeps {
		if kept = t.replies.get(req); kept != nil {
			sent.Header.Set("If-None-Match", kept.header.Get("Etag"))
		}
	}

	resp, err := t.next.RoundTrip(sent)
	if err != nil {
		cancel()
		return nil, t.explain(req, err)
	}
	resp.Body = &replyBody{resp.Body, cancel, func(err error) error { return t.explain(req, err) }}
	var body []byte
	if !streamed || resp.StatusCode != http.StatusOK {
		if body, err = readWhole(req, resp.Body); err != nil {
			return nil, err
		}
		resp.Body = io.NopCloser(bytes.NewReader(body))
	}
	if err := t.limits.learn(req, resp, body, t.now()); err != nil {
		return nil, err
	}
	switch {
	case resp.StatusCode == http.StatusProxyAuthRequired:
		return nil, t.explain(req, errors.New(resp.Status))
	case resp.StatusCode == http.StatusNotModified && kept != nil:
		kept.restore(resp)
	case resp.StatusCode == http.StatusOK && keeps:
		t.replies.put(req, resp.Header, body)
	}
	return resp, nil
}

func readWhole(req *http.Request, from io.ReadCloser) ([]byte, error) {
	defer func() { _ = from.Close() }()
	body, err := io.ReadAll(io.LimitReader(from, maxReplyBytes+1))
	if len(body) > maxReplyBytes {
		return nil, api.Errorf(api.CodeForgeFailed, "%s sent a reply of more than %d MiB, which Spinney does not read. Use its web pages for this.", req.URL.Host, maxReplyBytes>>20)
	}
	return body, err
}

// replyBody ends its request's time-out when it is closed, and explains a reply that breaks off.
type replyBody struct {
	io.ReadCloser
	cancel  func()
	explain func(error) error
}

func (b *replyBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = b.explain(err)
	}
	return n, err
}

func (b *replyBody) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}

// checkRedirect is stricter than net/http, which sends a token on to another port or to a subdomain, and
// turns a POST that has moved into a GET that seems to succeed.
func checkRedirect(req *http.Request, via []*http.Request) error {
	first := via[0]
	elsewhere := originOf(req.URL) != originOf(first.URL)
	switch {
	case len(via) > maxRedirects:
		return api.Errorf(api.CodeForgeFailed, "%s redirects in circles. Check the forge's address.", first.URL.Host)
	case first.URL.Scheme == "https" && req.URL.Scheme != "https":
		return api.Errorf(api.CodeForgeFailed, "%s redirects to an address that is not encrypted, which Spinney does not follow. Check the forge's address.", first.URL.Host)
	case req.Method != first.Method, elsewhere && req.Method != http.MethodGet:
		return api.Errorf(api.CodeForgeFailed, "%s says that this has moved to %s%s. Correct the remote's address, or the forge's.",
			first.URL.Host, originOf(req.URL), Quote(req.URL.Path))
	case elsewhere:
		for _, name := range []string{"Authorization", "Cookie", "Referer"} {
			req.Header.Del(name)
		}
	}
	return nil
}
