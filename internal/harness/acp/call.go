package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	codeAuthRequired = -32000
	maxMessageBytes  = 1000
)

// refusedLogin recognises a provider's refusal that a harness passes on as an ordinary error.
var refusedLogin = regexp.MustCompile(`(?i)authentication (required|failed)|failed to authenticate|401 unauthori[sz]ed|invalid (x-)?api[ -]key|API key not valid|not logged in|run /login`)

// send makes a request on a goroutine, since even the write blocks on a program that reads nothing.
// The goroutine ends with the connection at the latest.
func (s *session) send(method string, params, result any) <-chan error {
	answered := make(chan error, 1)
	go func() { answered <- s.exchange(method, params, result) }()
	return answered
}

func (s *session) exchange(method string, params, result any) error {
	raw, err := sdk.SendRequest[json.RawMessage](s.conn, context.Background(), method, params)
	if err == nil && len(raw) > 0 {
		err = json.Unmarshal(s.wire.claim(raw), result)
	}
	return err
}

// call waits for an answer, and ends a program that gives none, whose state is then unknown.
func (s *session) call(ctx context.Context, limit time.Duration, method string, params, result any) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	select {
	case err := <-s.send(method, params, result):
		return s.explain(err)
	case <-ctx.Done():
	}
	s.process.Kill()
	<-s.done
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return s.withOutput(api.Errorf(api.CodeHarnessFailed,
		"%s did not answer %s in time. Check that its command starts an ACP agent and does not wait for input.", s.Label, method))
}

// explain turns a failed request into an error for the user.
func (s *session) explain(err error) error {
	if err == nil {
		return nil
	}
	refusal, ok := errors.AsType[*sdk.RequestError](err)
	if !ok {
		return api.Errorf(api.CodeHarnessFailed, "%s gave an answer that is not ACP: %v. Check that it is up to date.", s.Label, err)
	}
	if refusal.Data != nil { // the connection broke
		s.process.End()
		<-s.done
		<-s.conn.Done() // its last words reach the sink first
		return s.withOutput(api.Errorf(api.CodeHarnessFailed,
			"%s ended unexpectedly (%s). Try again; if it keeps happening, its output may say why.", s.Label, s.process.Status()))
	}
	reason := refusal.Message
	var failure *api.Error
	switch {
	case refusal.Code == codeAuthRequired || refusal.Code == http.StatusUnauthorized || refusedLogin.MatchString(reason):
		failure = api.Errorf(api.CodeHarnessLogin, "%s is not logged in, or its login was refused. %s", s.Label, s.LoginFix)
		failure.Output = reason
	case isUsageLimit(refusal.Code, reason):
		failure = api.Errorf(api.CodeUsageLimit, "%s has reached its provider's usage limit: %s", s.Label, reason)
		failure.RetryAt = retryAt(reason, time.Now())
		if t := s.currentTurn(); t != nil {
			failure.RetryAt = cmp.Or(t.limitLifts.Load(), failure.RetryAt)
		}
	case isOutage(refusal.Code, reason):
		failure = api.Errorf(api.CodeOutage, "%s cannot reach its model: %s", s.Label, reason)
		failure.RetryAt = retryAt(reason, time.Now())
	default:
		return s.withOutput(api.Errorf(api.CodeHarnessFailed, "%s reported an error: %s", s.Label, reason))
	}
	return failure
}

// describeRefusal adds the detail that many programs put in the data of a bare "Internal error".
func describeRefusal(refusal *sdk.RequestError) string {
	var detail string
	var fields struct{ Message, Details, Error string }
	if json.Unmarshal(refusal.Data, &detail) != nil {
		_ = json.Unmarshal(refusal.Data, &fields) // any shape is allowed
		detail = strings.TrimSpace(fields.Message + " " + fields.Details + " " + fields.Error)
	}
	reason := refusal.Message
	if !strings.Contains(reason, detail) {
		reason += ": " + detail
	}
	return shorten(strings.TrimPrefix(reason, "Internal error: "), maxMessageBytes)
}

func (s *session) withOutput(failure *api.Error) error {
	failure.Output = strings.TrimSpace(s.feed.noise.String() + "\n" + s.process.StderrTail())
	return failure
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
