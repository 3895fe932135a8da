package forge

import (
	"bytes"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

const (
	// unsaidWait is what GitHub asks for when its headers name no time.
	unsaidWait = time.Minute
	// longestWait is the window of any forge's limit. A longer one is a fault, and the forge can say it again.
	longestWait = time.Hour + time.Minute
)

// limits holds when each server may next be asked with each token.
type limits struct {
	mu    sync.Mutex
	until map[string]time.Time
}

// quota names the allowance that a request draws on. GraphQL has its own.
func quota(req *http.Request) string {
	if strings.HasSuffix(req.URL.Path, "/graphql") && req.Method == http.MethodPost {
		return asker(req) + " graphql"
	}
	return asker(req) + " rest"
}

func (l *limits) check(req *http.Request, now time.Time) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.until, func(_ string, until time.Time) bool { return !until.After(now) })
	until := l.until[asker(req)]
	if own := l.until[quota(req)]; own.After(until) {
		until = own
	}
	if until.IsZero() {
		return nil
	}
	wait := lexical.Count(int((until.Sub(now)+time.Second-1)/time.Second), "second")
	if until.Sub(now) > 90*time.Second {
		wait = lexical.Count(int((until.Sub(now)+time.Minute-1)/time.Minute), "minute")
	}
	err := api.Errorf(api.CodeForgeRateLimit, "The rate limit of %s has been reached, and Spinney sends it nothing until that lifts. Try again in %s.", req.URL.Host, wait)
	if req.Header.Get("Authorization") == "" {
		err.Message += " With a token the limit is higher: add one in Settings > Forges."
	}
	err.RetryAt = &until
	return err
}

// learn notes the limit that a reply names, and fails if the request was refused for it.
func (l *limits) learn(req *http.Request, resp *http.Response, body []byte, now time.Time) error {
	status := resp.StatusCode
	refused := status == http.StatusForbidden || status == http.StatusTooManyRequests
	after := resp.Header.Get("Retry-After")
	key, wait := asker(req), unsaidWait
	switch {
	case after != "" && (refused || status == http.StatusServiceUnavailable):
		if seconds, err := strconv.ParseInt(after, 10, 32); err == nil {
			wait = time.Duration(seconds) * time.Second
		} else if at, err := http.ParseTime(after); err == nil {
			wait = at.Sub(serverTime(resp, now))
		}
		refused = true
	case resp.Header.Get("X-Ratelimit-Remaining") == "0":
		// The last request that the limit allows says so too, and succeeds. GraphQL refuses with 200.
		key, refused = quota(req), refused || bytes.Contains(body, []byte(`"type":"RATE_LIMIT`))
		if reset, err := strconv.ParseInt(resp.Header.Get("X-Ratelimit-Reset"), 10, 64); err == nil {
			wait = time.Unix(reset, 0).Sub(serverTime(resp, now))
		}
	case status == http.StatusTooManyRequests, refused && bytes.Contains(bytes.ToLower(body), []byte("rate limit")):
	default:
		return nil
	}
	l.mu.Lock()
	if l.until == nil {
		l.until = map[string]time.Time{}
	}
	if until := now.Add(min(max(wait, time.Second), longestWait)); until.After(l.until[key]) {
		l.until[key] = until
	}
	l.mu.Unlock()
	if !refused {
		return nil
	}
	return l.check(req, now)
}

// serverTime keeps a wait right when this machine's clock is wrong.
func serverTime(resp *http.Response, now time.Time) time.Time {
	if at, err := http.ParseTime(resp.Header.Get("Date")); err == nil {
		return at
	}
	return now
}
