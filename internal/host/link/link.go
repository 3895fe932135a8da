// Package link carries many connections over one command's pipes, from this daemon to another. Only this end opens them.
package link

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"

	"github.com/spinney-app/spinney/backend/client"
)

// Prefix starts the routes that only daemons call. They are not part of the API, and change with the link's version.
const Prefix = "/link/"

var errUnwritten = errors.New("UNWRITTEN")

// Link is a live connection to another daemon. Its errors are *api.Error.
type Link struct{}

// Client returns a client of that daemon's API.
func (l *Link) Client() *client.Client { return nil }

// RoundTrip sends a request there, with that daemon's token.
func (l *Link) RoundTrip(*http.Request) (*http.Response, error) { return nil, errUnwritten }

// Stream sends a body, and returns that of a successful answer. Neither is buffered or limited.
func (l *Link) Stream(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	return nil, errUnwritten
}

// Call sends JSON, and reads an answer of bounded size.
func Call[T any](ctx context.Context, l *Link, method, path string, body any) (answer T, err error) {
	return answer, errUnwritten
}

// Handle makes the other end of a Call.
func Handle[In, Out any](handle func(*http.Request, In) (Out, error)) http.HandlerFunc { return nil }

// DialPort connects to a loopback port there.
func (l *Link) DialPort(ctx context.Context, port int) (net.Conn, error) { return nil, errUnwritten }

// Done is closed once the link is lost or closed.
func (l *Link) Done() <-chan struct{} { return nil }
