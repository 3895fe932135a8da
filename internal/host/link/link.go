// Package link carries many connections over one command's pipes, from this daemon to another. Only this end opens them.
//
// The far end is not trusted: what it sends is bounded, and its errors are cleaned before anyone sees them.
package link

import (
	"context"
	"encoding/binary"
	"io"
	"math"
	"net"
	"net/http"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

// Prefix starts the routes that only daemons call. They are not part of the API, and change with the link's version.
const Prefix = "/link/"

// Each stream starts with the number of the loopback port that it is for, or with this.
const daemonPort = 0

// Link is a live connection to another daemon. Its errors are *api.Error.
type Link struct {
	name      string
	about     About
	token     string
	session   *yamux.Session
	transport *http.Transport
}

// Open starts a link to the host of this name, over pipes on which its hello has been read. Closing the link closes them.
func Open(name string, hello Hello, pipes io.ReadWriteCloser) (*Link, error) {
	if err := hello.check(name); err != nil {
		return nil, err
	}
	session, err := multiplex(pipes, yamux.Client, heartbeat)
	if err != nil {
		return nil, err
	}
	l := &Link{name: name, about: hello.About, token: hello.Token, session: session}
	l.transport = &http.Transport{
		DialContext:        func(context.Context, string, string) (net.Conn, error) { return l.open(daemonPort) },
		DisableCompression: true, MaxIdleConnsPerHost: 4, IdleConnTimeout: time.Minute,
		MaxResponseHeaderBytes: 64 << 10, ReadBufferSize: 2 * maxTrailerBytes,
	}
	go func() {
		_, _ = session.Accept() // the far end may open nothing, so a stream from it ends the link too
		l.Close()
	}()
	return l, nil
}

// About describes the daemon at the far end, as it was when the link was made.
func (l *Link) About() About { return l.about }

// Client returns a client of that daemon's API.
func (l *Link) Client() *client.Client { return client.Over(l) }

// Done is closed once the link is lost or closed.
func (l *Link) Done() <-chan struct{} { return l.session.CloseChan() }

// Err is nil until Done is closed.
func (l *Link) Err() error {
	if !l.session.IsClosed() {
		return nil
	}
	return l.lost()
}

// Close ends the link and every request on it. The daemon there keeps running.
func (l *Link) Close() {
	_ = l.session.Close()
	l.transport.CloseIdleConnections()
}

func (l *Link) lost() *api.Error {
	return api.Errorf(api.CodeHostUnreachable, "The connection to %s was lost. Any agent that is there carries on. Try again once it can be reached.", l.name)
}

// Lost reports whether an error is that of a host that cannot be reached. A request may have arrived all the same.
func Lost(err error) bool { return api.HasCode(err, api.CodeHostUnreachable) }

func (l *Link) open(port uint16) (net.Conn, error) {
	opened, err := l.session.OpenStream()
	if err != nil {
		return nil, l.lost()
	}
	conn := &stream{Stream: opened}
	if _, err := conn.Write(binary.BigEndian.AppendUint16(nil, port)); err != nil {
		_ = conn.Close()
		return nil, l.lost()
	}
	return conn, nil
}

// DialPort connects to a loopback port there.
func (l *Link) DialPort(ctx context.Context, port int) (net.Conn, error) {
	if port <= 0 || port > math.MaxUint16 {
		return nil, api.Errorf(api.CodeInvalid, "%d is not a port.", port)
	}
	conn, err := l.open(uint16(port))
	if err != nil {
		return nil, err
	}
	keep := context.AfterFunc(ctx, func() { _ = conn.Close() })
	_, err = io.ReadFull(conn, make([]byte, 1)) // sent once the port has accepted
	if !keep() {
		return nil, ctx.Err()
	} else if err == nil {
		return conn, nil
	}
	_ = conn.Close()
	if err := l.Err(); err != nil {
		return nil, err
	}
	return nil, api.Errorf(api.CodeUnavailable, "Nothing listens on port %d of %s.", port, l.name)
}
