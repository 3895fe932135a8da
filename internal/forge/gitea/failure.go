package gitea

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/secret"
)

const maxRefusalBytes = 64 << 10

var (
	errNoAnswer = errors.New("its answer lacks what was asked for")
	// Gitea writes "required=[read:user]" or "scope(s), required=[...]", and Forgejo "scope(s): [read:user]".
	wantedScope = lexical.Lazy(`scope\(s\)[^\[]*\[([\w:, ]+)\]`)
)

// refusal is an answer that is not a success.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return cmp.Or(r.message, http.StatusText(r.status)) }

// refusals turns such answers into errors below the SDK, which drops the status of some and the message of others.
type refusals struct{ next http.RoundTripper }

func (t refusals) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	// A client follows these with a GET, whose success would pass for the change's.
	dropsChange := request.Method != http.MethodGet && slices.Contains([]int{http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther}, response.StatusCode)
	if response.StatusCode < http.StatusBadRequest && !dropsChange {
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	var body struct{ Message string }
	_ = json.NewDecoder(io.LimitReader(response.Body, maxRefusalBytes)).Decode(&body) // a proxy's page says nothing
	return nil, &refusal{status: response.StatusCode, message: body.Message}
}

// refusedWith returns the server's message if it answered with one of some statuses.
func refusedWith(err error, statuses ...int) (message string, refused bool) {
	if r, ok := errors.AsType[*refusal](err); ok && slices.Contains(statuses, r.status) {
		return r.message, true
	}
	return "", false
}

func notFound(err error) bool {
	_, missing := refusedWith(err, http.StatusNotFound)
	return missing
}

// said makes the server's words fit a message.
func (s *server) said(text string) string {
	return strings.TrimSuffix(forge.Quote(secret.Redact(text, s.token)), ".")
}

// explain takes what the server was asked to do, as in "merge owner/app#3".
func (s *server) explain(ctx context.Context, err error, doing string) error {
	if err == nil {
		return nil
	} else if known, ok := errors.AsType[*api.Error](err); ok {
		return known
	} else if ctx.Err() != nil {
		return ctx.Err()
	}
	r, ok := errors.AsType[*refusal](err)
	if !ok {
		return api.Errorf(api.CodeForgeFailed, "%s did not %s: %s. Check that Gitea or Forgejo is at that address, and try again.", s.url, doing, s.said(err.Error()))
	}
	failure := s.explainRefusal(r, doing)
	if failure.Code == api.CodeForgeLogin || failure.Code == api.CodeForgeScope {
		failure.Forge = s.url
	}
	return failure
}

func (s *server) explainRefusal(r *refusal, doing string) *api.Error {
	why, renew := s.said(r.Error()), "Make a new one at "+s.url+"/user/settings/applications, and give it in Settings > Forges or with `spinney forge add "+s.url+"`."
	switch scope := wantedScope().FindStringSubmatch(r.message); {
	case s.token == "" && (r.status == http.StatusUnauthorized || r.status == http.StatusForbidden):
		return forge.NoToken(s.url)
	case r.status == http.StatusUnauthorized:
		return api.Errorf(api.CodeForgeLogin, "%s does not accept your token: it has expired or been deleted. %s", s.url, renew)
	case r.status == http.StatusForbidden && scope != nil:
		return api.Errorf(api.CodeForgeScope, "Your token for %s lacks the scope %s, which it needs to %s. %s", s.url, scope[1], doing, renew)
	case r.status == http.StatusForbidden:
		return api.Errorf(api.CodeForgeScope, "%s does not let you %s: %s. Ask the repository's owner for access.", s.url, doing, why)
	case r.status == http.StatusNotFound && s.token == "":
		return api.Errorf(api.CodeNotFound, "%s cannot %s: that is not there, or is private. To see what is private, sign in with `spinney forge add %[1]s`.", s.url, doing)
	case r.status == http.StatusNotFound:
		return api.Errorf(api.CodeNotFound, "%s cannot %s: that is not there, or your token may not see it. Check the name and the remote's address.", s.url, doing)
	case r.status == http.StatusLocked:
		return api.Errorf(api.CodeRefused, "%s cannot %s, because the repository is archived. Its owner can bring it back.", s.url, doing)
	case r.status == http.StatusRequestEntityTooLarge:
		return api.Errorf(api.CodeTooLarge, "%s cannot %s, because that is too large for it.", s.url, doing)
	case r.status < http.StatusBadRequest:
		return api.Errorf(api.CodeForgeFailed, "%s did not %s, because the repository or the forge has moved. Set the remote to its new address.", s.url, doing)
	case r.status >= http.StatusBadGateway && r.status <= http.StatusGatewayTimeout:
		return api.Errorf(api.CodeForgeUnreachable, "%s is not answering (%s). Try again in a while.", s.url, why)
	case r.status >= http.StatusInternalServerError:
		return api.Errorf(api.CodeForgeFailed, "%s failed to %s: %s. Try again; if that fails too, the forge's log says why.", s.url, doing, why)
	default:
		return api.Errorf(api.CodeRefused, "%s refused to %s: %s.", s.url, doing, why)
	}
}
