package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
)

const (
	// protocolVersion is the last that begins with the old handshake. Older servers may exit on any other first request.
	protocolVersion = "2025-11-25"
	maxMessageBytes = 32 << 20
	// farewell bounds the request that ends a remote session.
	farewell = time.Second
)

// link is a connection and what lies under it. Any part may be missing after a failure.
type link struct {
	session *sdk.ClientSession
	process *proc.Process
	// hangUp aborts every HTTP request.
	hangUp func()
}

func (l link) exited() <-chan struct{} {
	if l.process == nil {
		return nil
	}
	return l.process.Exited()
}

// close returns how a process ended, if it did so by itself, and the last that it wrote to stderr.
func (l link) close() (last string) {
	if l.process != nil {
		l.process.End()
		_ = l.process.Stdout.Close()
		lines := strings.Split(l.process.StderrTail(), "\n")
		if last = strings.Join(lines[max(0, len(lines)-3):], " "); l.process.Status().ExitCode() > 0 {
			last = strings.TrimSuffix(l.process.Status().String()+": "+last, ": ")
		}
	}
	if l.hangUp != nil {
		defer l.hangUp()
		defer time.AfterFunc(farewell, l.hangUp).Stop()
	}
	if l.session != nil {
		_ = l.session.Close()
	}
	return last
}

func (s *server) connect(ctx context.Context) (link, error) {
	if s.config.URL == "" {
		return s.startProcess(ctx)
	}
	if !s.config.SSE {
		link, status, err := s.dial(ctx, false)
		// An old server refuses the POST. No answer at all, or a refusal of the user, would be the same for both transports.
		if err == nil || status < 400 || status >= 500 || status == http.StatusUnauthorized || status == http.StatusForbidden {
			return link, err
		}
		link.close()
	}
	link, _, err := s.dial(ctx, true)
	return link, err
}

func (s *server) handshake(ctx context.Context, transport sdk.Transport) (*sdk.ClientSession, error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "spinney", Version: api.Version}, &sdk.ClientOptions{
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { s.stale.Store(true) },
	})
	for _, root := range s.opts.Roots {
		address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(root), "/")}
		client.AddRoots(&sdk.Root{URI: address.String(), Name: filepath.Base(root)}) //nolint:staticcheck // servers of this protocol version rely on roots
	}
	return client.Connect(ctx, transport, &sdk.ClientSessionOptions{ProtocolVersion: protocolVersion})
}

func (s *server) startProcess(ctx context.Context) (l link, err error) {
	for _, script := range s.config.Scripts {
		if script.Changed() {
			return l, fmt.Errorf("%s has changed since you approved it, and the next turn will ask about that", script.Path)
		}
	}
	command := proc.Command{Args: s.config.Command, Dir: s.config.Dir, Env: slices.Clone(s.opts.Env)}
	for _, name := range slices.Sorted(maps.Keys(s.config.Env)) {
		command.Env = append(command.Env, name+"="+s.config.Env[name])
	}
	if !s.config.From.Personal() {
		if command, err = s.opts.Sandbox.Wrap(command); err != nil {
			return l, err
		}
	}
	if l.process, err = s.opts.Tracker.Start(command); err != nil {
		return l, err
	}
	transport := &sdk.IOTransport{Reader: &messages{Closer: l.process.Stdout, from: bufio.NewReader(l.process.Stdout)}, Writer: l.process.Stdin, MaxLineLength: maxMessageBytes}
	if l.session, err = s.handshake(ctx, transport); err != nil && (errors.Is(err, io.EOF) || errors.Is(err, sdk.ErrConnectionClosed)) {
		err = errDied
	}
	return l, err
}

// messages drops the lines of a server's output that are not JSON-RPC, such as a banner or a log.
type messages struct {
	io.Closer
	from    *bufio.Reader
	pending []byte
}

func (m *messages) Read(into []byte) (int, error) {
	for len(m.pending) == 0 {
		var line []byte
		for more := true; more; {
			part, isPrefix, err := m.from.ReadLine()
			if err != nil {
				return 0, err
			}
			if line, more = append(line, part...), isPrefix; len(line) > maxMessageBytes {
				return 0, errors.New("it sent a message larger than the limit of 32 MiB")
			}
		}
		if line = bytes.TrimSpace(line); bytes.Contains(line, []byte(`"jsonrpc"`)) && json.Valid(line) {
			m.pending = slices.Concat(line, []byte("\n"))
		}
	}
	size := copy(into, m.pending)
	m.pending = m.pending[size:]
	return size, nil
}

// dial also returns the status of the server's last answer.
func (s *server) dial(ctx context.Context, sse bool) (l link, status int, err error) {
	origin, err := url.Parse(s.config.URL)
	if err != nil {
		return l, 0, errors.New("its address is not valid")
	}
	life, hangUp := context.WithCancel(context.Background())
	base := http.DefaultTransport.(*http.Transport).Clone()
	requests := &requester{base: base, life: life, origin: origin, headers: s.config.Headers}
	l.hangUp = func() { hangUp(); base.CloseIdleConnections() }
	defer context.AfterFunc(ctx, hangUp)()

	client := &http.Client{Transport: requests}
	var transport sdk.Transport = &sdk.StreamableClientTransport{Endpoint: s.config.URL, HTTPClient: client, MaxRetries: 1, MaxEventSize: maxMessageBytes}
	if sse {
		transport = &sdk.SSEClientTransport{Endpoint: s.config.URL, HTTPClient: client, MaxEventSize: maxMessageBytes}
	}
	l.session, err = s.handshake(ctx, transport)
	if status = int(requests.status.Load()); err != nil && (status == http.StatusUnauthorized || status == http.StatusForbidden) {
		err = fmt.Errorf(`it answered %d. Spinney does not sign in to MCP servers, so put a valid token in its "headers"`, status)
	}
	return l, status, err
}

// requester sends a server's headers, to that server only, and lets all its requests be aborted at once.
type requester struct {
	base    http.RoundTripper
	life    context.Context
	origin  *url.URL
	headers map[string]string
	status  atomic.Int32
}

func (r *requester) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	unwatch := context.AfterFunc(r.life, cancel)
	release := func() { unwatch(); cancel() }
	if request = request.Clone(ctx); request.URL.Scheme == r.origin.Scheme && request.URL.Host == r.origin.Host {
		for name, value := range r.headers {
			request.Header.Set(name, value)
		}
	}
	response, err := r.base.RoundTrip(request)
	if err != nil {
		release()
		return nil, err
	}
	r.status.Store(int32(response.StatusCode))
	response.Body = body{response.Body, release}
	return response, nil
}

type body struct {
	io.ReadCloser
	release func()
}

func (b body) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
