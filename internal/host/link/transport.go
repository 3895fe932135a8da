package link

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// MaxMessageBytes bounds one JSON message or event, in either direction.
const MaxMessageBytes = 64 << 20

// RoundTrip sends a request there, with that daemon's token. A failure's body is always a cleaned api.Error.
// An answer in JSON, and each event of a stream, is cut off with an error at MaxMessageBytes.
func (l *Link) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	request = request.Clone(ctx)
	request.URL.Scheme, request.URL.Host, request.Host = "http", "localhost", "localhost"
	request.Header.Set("Authorization", "Bearer "+l.token)
	request.Header.Del("Origin")
	request.Header.Del("Cookie")
	response, err := l.transport.RoundTrip(request)
	if err != nil {
		return nil, l.broken(ctx)
	}
	response.Header.Del("Set-Cookie")
	switch status := response.StatusCode; {
	case status == http.StatusSwitchingProtocols:
	case status >= http.StatusMultipleChoices && status != http.StatusNotModified:
		return l.cleanFailure(ctx, response)
	default:
		kind, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";")
		if request.URL.Path == "/v1/events" { // whatever the far end calls it
			kind = "text/event-stream"
		}
		response.Body = &answerBody{ReadCloser: response.Body, link: l, ctx: ctx, whole: kind == "application/json", lines: kind == "text/event-stream"}
	}
	return response, nil
}

func (l *Link) broken(ctx context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return l.lost()
}

func (l *Link) cleanFailure(ctx context.Context, response *http.Response) (*http.Response, error) {
	text, err := io.ReadAll(io.LimitReader(response.Body, maxFailureBytes))
	_ = response.Body.Close()
	if err != nil {
		return nil, l.broken(ctx)
	}
	failure := decodeFailure(text)
	if failure == nil {
		failure = api.Errorf(api.CodeHostFailed, "The daemon on %s answered with status %d, and gave no reason.", l.name, response.StatusCode)
	}
	text, _ = json.Marshal(failure) // plain fields
	response.StatusCode, response.Status = failure.GetStatus(), http.StatusText(failure.GetStatus())
	response.Header = http.Header{"Content-Type": {"application/json"}}
	response.Body, response.ContentLength, response.TransferEncoding = io.NopCloser(bytes.NewReader(text)), int64(len(text)), nil
	return response, nil
}

// answerBody tells a cut answer from a whole one, and bounds what a reader would hold in memory.
type answerBody struct {
	io.ReadCloser
	link *Link
	ctx  context.Context
	// whole bounds all of it, and lines each line.
	whole, lines bool
	held         int
}

func (b *answerBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	if b.held += n; b.held > MaxMessageBytes && (b.whole || b.lines) {
		return 0, api.Errorf(api.CodeTooLarge, "The daemon on %s sent a message larger than the limit of %d MiB.", b.link.name, MaxMessageBytes>>20)
	}
	if end := bytes.LastIndexByte(into[:n], '\n'); b.lines && end >= 0 {
		b.held = n - end
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = b.link.broken(b.ctx)
	}
	return n, err
}
