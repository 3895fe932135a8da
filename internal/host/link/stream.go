package link

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	// failureTrailer carries an error that came after a stream had begun.
	failureTrailer  = "Spinney-Error"
	maxTrailerBytes = 16 << 10
)

// Stream sends a body, which may be nil, and returns that of a successful answer. Neither is buffered or limited,
// and the answer can be read while the body is still being sent. If reading the body fails, that is the error.
// A body that is an io.Closer is closed when the request ends.
func (l *Link) Stream(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	ctx, end := context.WithCancelCause(ctx)
	answer := &streamedBody{ctx: ctx, end: end}
	if body != nil {
		body = l.pump(ctx, body, end)
	}
	var err error
	if answer.response, err = exchange(ctx, l, method, path, "application/octet-stream", body); err != nil { //nolint:bodyclose // the caller's to close
		defer end(nil)
		return nil, answer.blame(err)
	}
	return answer, nil
}

// pump reads a body on behalf of net/http, which would not give up a request while a read of its body is waiting.
func (l *Link) pump(ctx context.Context, body io.Reader, end context.CancelCauseFunc) io.Reader {
	out, in := io.Pipe()
	go func() {
		_, err := io.Copy(in, struct{ io.Reader }{body})
		if err != nil && !errors.Is(err, io.ErrClosedPipe) && l.Err() == nil {
			end(bodyError{err})
		}
		_ = in.CloseWithError(err)
	}()
	go func() {
		select {
		case <-ctx.Done():
		case <-l.Done():
		}
		_ = out.Close()
		if closer, ok := body.(io.Closer); ok {
			_ = closer.Close()
		}
	}()
	return out
}

// bodyError is the sender's own, which would otherwise pass for a lost link.
type bodyError struct{ error }

type streamedBody struct {
	response *http.Response
	ctx      context.Context
	end      context.CancelCauseFunc
}

func (b *streamedBody) blame(err error) error {
	if own, ok := errors.AsType[bodyError](context.Cause(b.ctx)); ok && err != nil {
		return own.error
	}
	return err
}

func (b *streamedBody) Close() error {
	defer b.end(nil)
	return b.response.Body.Close()
}

func (b *streamedBody) Read(into []byte) (int, error) {
	n, err := b.response.Body.Read(into)
	if !errors.Is(err, io.EOF) {
		return n, b.blame(err)
	}
	if late := b.response.Trailer.Get(failureTrailer); late != "" {
		text, _ := base64.StdEncoding.DecodeString(late)
		if failure := decodeFailure(text); failure != nil {
			return n, failure
		}
		return n, api.Errorf(api.CodeHostFailed, "The other daemon broke off its answer, and gave no reason.")
	}
	return n, err
}

// HandleStream makes the other end of a Stream. Each write is sent at once. The handler's error
// is Stream's own if nothing was written before it, and otherwise that of the last Read.
func HandleStream(handle func(r *http.Request, w io.Writer) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		answer := &flusher{w: w, control: http.NewResponseController(w)}
		_ = answer.control.EnableFullDuplex() // a recorder needs none
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Connection", "close") // what the handler leaves unread is not to be taken for the next request
		switch err := handle(r, answer); {
		case err == nil:
		case answer.begun:
			w.Header().Set(http.TrailerPrefix+failureTrailer, encodeTrailer(api.AsError(err)))
		default:
			WriteError(w, err)
		}
	}
}

func encodeTrailer(failure *api.Error) string {
	text, _ := json.Marshal(failure) // plain fields
	if base64.StdEncoding.EncodedLen(len(text)) > maxTrailerBytes {
		text, _ = json.Marshal(api.Error{Code: failure.Code, Message: api.Clip(failure.Message, 1<<10), Output: api.Clip(failure.Output, 1<<9)})
	}
	return base64.StdEncoding.EncodeToString(text)
}

type flusher struct {
	w       http.ResponseWriter
	control *http.ResponseController
	begun   bool
}

func (f *flusher) Write(data []byte) (int, error) {
	f.begun = true
	n, err := f.w.Write(data)
	if err == nil {
		err = f.control.Flush()
	}
	return n, err
}
