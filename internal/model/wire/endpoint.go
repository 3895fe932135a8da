package wire

import (
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"time"
)

const (
	maxErrorBytes  = 64 << 10
	maxAnswerBytes = 256 << 20
)

var (
	errSilent  = errors.New("silent")
	errEndless = errors.New("the answer is larger than the limit of 256 MiB")
	// ErrCut is a stream that closed before its last event.
	ErrCut = errors.New("the answer was cut off")
)

// Endpoint is one provider. As the SDKs' HTTP client, it follows no redirect and gives up on silence.
type Endpoint struct {
	// Name is the provider's in the settings, and Label is for people.
	Name, Label string
	BaseURL     string
	Key         string
	// KeyVariable is set if the key came from the environment.
	KeyVariable string
	// OnTrial is set while the user is giving the key.
	OnTrial   bool
	Timeout   time.Duration
	Transport http.RoundTripper
}

// Do fails with a *Refusal unless the answer is a success.
func (e Endpoint) Do(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	body := &watchedBody{ctx: ctx, cancel: cancel, timeout: e.Timeout, silence: time.AfterFunc(e.Timeout, func() { cancel(errSilent) })}
	response, err := e.Transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		defer body.release()
		return nil, body.cause(err)
	}
	body.ReadCloser, response.Body = response.Body, body
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	// A gateway may answer with a page or an error, and call that a success.
	wrongKind := mediaType == "text/html" || (mediaType == "application/json" && request.Header.Get("Accept") == EventStream)
	if response.StatusCode < http.StatusMultipleChoices && !wrongKind {
		return response, nil
	}
	defer func() { _ = body.Close() }()
	text, _ := io.ReadAll(io.LimitReader(body, maxErrorBytes)) // the status says enough
	return nil, &Refusal{Status: response.StatusCode, Header: response.Header, Body: text}
}

// EventStream is what a request for a stream accepts.
const EventStream = "text/event-stream"

type watchedBody struct {
	io.ReadCloser
	ctx     context.Context
	cancel  context.CancelCauseFunc
	silence *time.Timer
	timeout time.Duration
	size    int
}

// Read counts only the time spent waiting for the provider, not that spent on what it sent.
func (b *watchedBody) Read(into []byte) (int, error) {
	b.silence.Reset(b.timeout)
	n, err := b.ReadCloser.Read(into)
	b.silence.Stop()
	if b.size += n; b.size > maxAnswerBytes {
		return n, errEndless
	}
	return n, b.cause(err)
}

func (b *watchedBody) cause(err error) error {
	if err != nil && errors.Is(context.Cause(b.ctx), errSilent) {
		return errSilent
	}
	return err
}

func (b *watchedBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

func (b *watchedBody) release() {
	b.silence.Stop()
	b.cancel(nil)
}
