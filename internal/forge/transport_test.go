package forge

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

// wire is a client with no proxy, whose clock a test moves.
type wire struct {
	*transport
	t       *testing.T
	client  *http.Client
	network *http.Transport
	clock   time.Time
}

func newWire(t *testing.T) *wire {
	w := &wire{t: t, client: NewClient(), clock: time.Now()}
	w.transport = w.client.Transport.(*transport)
	w.network = w.next.(*http.Transport)
	w.now = func() time.Time { return w.clock }
	w.useProxy(nil)
	t.Cleanup(w.network.CloseIdleConnections)
	return w
}

func (w *wire) useProxy(proxy *url.URL) {
	w.proxy = http.ProxyURL(proxy)
	w.network.Proxy = w.proxy
}

func (w *wire) serve(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	w.t.Cleanup(server.Close)
	return server.URL
}

func (w *wire) send(ctx context.Context, method, address, token string) (string, http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	require.NoError(w.t, err)
	request.Header.Set("Authorization", token)
	resp, err := w.client.Do(request)
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	return fmt.Sprint(resp.StatusCode, " ", string(body)), resp.Header, err
}

func (w *wire) get(address, token string) string {
	w.t.Helper()
	reply, _, err := w.send(w.t.Context(), http.MethodGet, address, token)
	require.NoError(w.t, err)
	return reply
}

func (w *wire) fail(method, address string) *api.Error {
	w.t.Helper()
	_, _, err := w.send(w.t.Context(), method, address, "one")
	require.Error(w.t, err)
	return api.AsError(err)
}

func TestRepliesAreAskedForConditionallyAndKeptForEachToken(t *testing.T) {
	t.Parallel()
	w := newWire(t)
	var version, sent atomic.Int32
	site := w.serve(func(out http.ResponseWriter, r *http.Request) {
		out.Header().Set("Etag", fmt.Sprintf(`"%d"`, version.Load()))
		if r.Header.Get("If-None-Match") == out.Header().Get("Etag") {
			out.WriteHeader(http.StatusNotModified)
			return
		}
		sent.Add(1)
		switch r.URL.Path {
		case "/list":
			_, _ = fmt.Fprint(out, "[1,2]")
		case "/large":
			_, _ = out.Write(make([]byte, maxCacheBytes/4))
		default:
			out.Header().Set("Link", "next")
			_, _ = fmt.Fprint(out, r.Header.Get("Authorization"), version.Load())
		}
	})
	wholeReplies := func(addresses ...string) int32 {
		for _, address := range addresses {
			w.get(site+address, "one")
		}
		return sent.Swap(0)
	}
	assert.Equal(t, "200 one0", w.get(site, "one"))
	reply, header, err := w.send(t.Context(), http.MethodGet, site, "one")
	require.NoError(t, err)
	assert.Equal(t, []any{"200 one0", "next", int32(1)}, []any{reply, header.Get("Link"), sent.Swap(0)})
	assert.Equal(t, "200 two0", w.get(site, "two"))
	version.Add(1)
	assert.Equal(t, "200 one1", w.get(site, "one"))
	sent.Store(0)

	assert.EqualValues(t, 1, wholeReplies("/list?per_page=3", "/list?per_page=3"))
	assert.EqualValues(t, 2, wholeReplies("/list?per_page=2", "/list?per_page=2"), "a full last page may have gained a next")
	assert.EqualValues(t, 4, wholeReplies("/large?1", "/large?2", "/large?3", "/large?1", "/large?4", "/large?1"))
	assert.EqualValues(t, 1, wholeReplies("/large?2"), "the one that was used longest ago made room")
	assert.LessOrEqual(t, w.replies.bytes, maxCacheBytes)
}

func TestNothingIsSentUntilARateLimitLifts(t *testing.T) {
	t.Parallel()
	// The server's clock is years from this machine's.
	at := time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
	spent := func(after time.Duration) map[string]string {
		return map[string]string{"X-Ratelimit-Remaining": "0", "X-Ratelimit-Reset": fmt.Sprint(at.Add(after).Unix())}
	}
	for name, c := range map[string]struct {
		status         int
		headers        map[string]string
		body           string
		wait           time.Duration
		passes, forAll bool
	}{
		"used up":               {status: 403, headers: spent(20 * time.Minute), wait: 20 * time.Minute},
		"the last allowed":      {status: 200, headers: spent(time.Minute), wait: time.Minute, passes: true},
		"a reset that is past":  {status: 403, headers: spent(-time.Hour), wait: time.Second},
		"a reset in a year":     {status: 429, headers: spent(365 * 24 * time.Hour), wait: longestWait},
		"retry after seconds":   {status: 403, headers: map[string]string{"Retry-After": "7"}, wait: 7 * time.Second, forAll: true},
		"retry after a date":    {status: 503, headers: map[string]string{"Retry-After": at.Add(time.Hour).Format(http.TimeFormat)}, wait: time.Hour, forAll: true},
		"retry after nonsense":  {status: 429, headers: map[string]string{"Retry-After": "soon"}, wait: unsaidWait, forAll: true},
		"too many":              {status: 429, wait: unsaidWait, forAll: true},
		"said only in the body": {status: 403, body: "You have exceeded a secondary Rate Limit", wait: unsaidWait, forAll: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWire(t)
			var asked atomic.Int32
			site := w.serve(func(out http.ResponseWriter, _ *http.Request) {
				if asked.Add(1) == 1 {
					out.Header().Set("Date", at.Format(http.TimeFormat))
					for name, value := range c.headers {
						out.Header().Set(name, value)
					}
					out.WriteHeader(c.status)
					_, _ = fmt.Fprint(out, c.body)
				}
			})
			_, _, err := w.send(t.Context(), http.MethodGet, site, "one")
			assert.Equal(t, !c.passes, api.HasCode(err, api.CodeForgeRateLimit), "%v", err)
			lifts := w.clock.Add(c.wait)
			w.clock = lifts.Add(-time.Millisecond)
			refusal := w.fail(http.MethodPost, site+"/other")
			assert.Equal(t, []any{api.CodeForgeRateLimit, &lifts, int32(1)}, []any{refusal.Code, refusal.RetryAt, asked.Load()})
			assert.Contains(t, refusal.Message, "Try again in 1 second.")

			assert.Equal(t, "200 ", w.get(site, "two"), "another token has its own limit")
			_, _, err = w.send(t.Context(), http.MethodPost, site+"/api/graphql", "one")
			assert.Equal(t, c.forAll, err != nil, "so has GraphQL, unless all is to wait")
			w.clock = lifts
			assert.Equal(t, "200 ", w.get(site, "one"))
		})
	}
}

func TestATokenFollowsNoRedirectElsewhere(t *testing.T) {
	t.Parallel()
	w := newWire(t)
	handler := func(out http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case r.URL.Path == "/circle":
			http.Redirect(out, r, "/circle", http.StatusFound)
		case query.Has("keep"):
			http.Redirect(out, r, query.Get("keep"), http.StatusTemporaryRedirect)
		case query.Has("to"):
			http.Redirect(out, r, query.Get("to"), http.StatusMovedPermanently)
		default:
			_, _ = fmt.Fprintf(out, "%s with %q", r.Method, r.Header.Get("Authorization"))
		}
	}
	site, otherPort := w.serve(handler), w.serve(handler)
	assert.Equal(t, `200 GET with "one"`, w.get(site+"?to=/moved", "one"))
	assert.Equal(t, `200 GET with ""`, w.get(site+"?to="+otherPort, "one"))
	assert.Equal(t, `200 GET with ""`, w.get(site+"?to="+url.QueryEscape(otherPort+"?to=/further"), "one"))
	reply, _, err := w.send(t.Context(), http.MethodPost, site+"?keep=/moved", "one")
	require.NoError(t, err)
	assert.Equal(t, `200 POST with "one"`, reply)
	assert.Contains(t, w.fail(http.MethodPost, site+"?to=/moved").Message, "has moved")
	assert.Contains(t, w.fail(http.MethodPost, site+"?keep="+otherPort).Message, "has moved")
	assert.Contains(t, w.fail(http.MethodGet, site+"/circle").Message, "circles")

	secure := httptest.NewTLSServer(http.HandlerFunc(handler))
	defer secure.Close()
	w.next = secure.Client().Transport
	assert.Contains(t, w.fail(http.MethodGet, secure.URL+"?to="+site).Message, "not encrypted")
}

func TestAForgeThatCannotBeReachedIsExplained(t *testing.T) {
	t.Parallel()
	// No name is looked up, and no port but the test's own is dialled.
	dialFails := func(cause error) func(*wire) string {
		return func(w *wire) string {
			w.network.DialContext = func(context.Context, string, string) (net.Conn, error) {
				return nil, &net.OpError{Op: "dial", Err: cause}
			}
			return "https://forge.invalid"
		}
	}
	secure := func(w *wire) *httptest.Server {
		server := httptest.NewUnstartedServer(http.NotFoundHandler())
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		w.t.Cleanup(server.Close)
		return server
	}
	for wanted, prepare := range map[string]func(*wire) string{
		"forge.invalid cannot be found":   dialFails(&net.DNSError{Err: "no such host"}),
		"forge.invalid cannot be reached": dialFails(io.ErrClosedPipe),
		"does not trust":                  func(w *wire) string { return secure(w).URL },
		"is for another name": func(w *wire) string {
			server := secure(w)
			trusting := server.Client().Transport.(*http.Transport)
			trusting.TLSClientConfig.ServerName, w.next = "forge.invalid", trusting
			return server.URL
		},
		"does not speak HTTPS": func(w *wire) string { return strings.Replace(w.serve(http.NotFound), "http", "https", 1) },
		"through the proxy 127.0.0.1": func(w *wire) string {
			proxy, _ := url.Parse(w.serve(func(out http.ResponseWriter, _ *http.Request) { out.WriteHeader(http.StatusProxyAuthRequired) }))
			proxy.User = url.UserPassword("user", "hidden")
			w.useProxy(proxy)
			return "https://forge.invalid"
		},
		"did not answer in time": func(w *wire) string {
			w.timeout = 10 * time.Millisecond
			return w.serve(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		},
		"broke before it had answered": func(w *wire) string {
			return w.serve(func(out http.ResponseWriter, _ *http.Request) { out.Header().Set("Content-Length", "9") })
		},
	} {
		t.Run(wanted, func(t *testing.T) {
			w := newWire(t)
			failure := w.fail(http.MethodGet, prepare(w)+"/log?signature=hidden")
			assert.Equal(t, api.CodeForgeUnreachable, failure.Code)
			assert.Contains(t, failure.Message, wanted)
			assert.NotContains(t, failure.Message+failure.Output, "hidden")
		})
	}
}

func TestOnlyAStreamedReplyMayBeHuge(t *testing.T) {
	t.Parallel()
	w := newWire(t)
	site := w.serve(func(out http.ResponseWriter, _ *http.Request) { _, _ = out.Write(make([]byte, maxReplyBytes+1)) })
	assert.Contains(t, w.fail(http.MethodGet, site).Message, "more than 32 MiB")
	reply, _, err := w.send(Streamed(t.Context()), http.MethodGet, site, "one")
	require.NoError(t, err)
	assert.Greater(t, len(reply), maxReplyBytes)

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err = w.send(ended, http.MethodGet, site, "one")
	assert.ErrorIs(t, err, context.Canceled, "which is not the forge's fault")
}
