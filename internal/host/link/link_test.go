package link

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/hashicorp/yamux"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

var greeting = Hello{About: About{ID: "id", Platform: "linux/amd64", Link: Version, Oldest: Oldest}, Token: "theirs"}

// linkTo returns a link to a daemon that answers with handler, and the function that cuts the line.
func linkTo(t *testing.T, handler http.HandlerFunc) (l *Link, cut func()) {
	daemon := httptest.NewServer(handler)
	near, far := net.Pipe()
	served := make(chan error)
	go func() {
		served <- Serve(t.Context(), far, func(context.Context) (net.Conn, error) { return net.Dial("tcp", daemon.Listener.Addr().String()) })
	}()
	l, err := Open("box", greeting, near)
	require.NoError(t, err)
	t.Cleanup(func() {
		l.Close()
		assert.NoError(t, <-served)
		daemon.Close()
	})
	return l, func() { _ = far.Close() }
}

func TestACallCarriesTheFarTokenAndItsKey(t *testing.T) {
	l, _ := linkTo(t, Handle(func(r *http.Request, in []string) ([]string, error) {
		return append(in, r.Header.Get("Authorization"), r.Header.Get(api.IdempotencyHeader), r.Host), nil
	}))
	answer, err := Call[[]string](client.WithKey(t.Context(), "once"), l, http.MethodPost, "/v1/x", []string{"in"})
	require.NoError(t, err)
	assert.Equal(t, []string{"in", "Bearer theirs", "once", "localhost"}, answer)
}

func TestWhatTheFarEndSaysIsCleanedAndBounded(t *testing.T) {
	l, _ := linkTo(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/loud":
			WriteError(w, &api.Error{Code: "<b>", Message: "\x1b[2J" + strings.Repeat("a", 1<<20), Paths: make([]string, 5000)})
		case "/v1/daemon":
			WriteError(w, api.Errorf(api.CodeUnauthorized, "Sign in again."))
		case "/away":
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		default: // one line that never ends
			for line := bytes.Repeat([]byte("a"), 1<<20); r.Context().Err() == nil; {
				_, _ = w.Write(line)
			}
		}
	})
	_, err := Call[any](t.Context(), l, http.MethodGet, "/loud", nil)
	failure := api.AsError(err)
	assert.Equal(t, api.CodeHostFailed, failure.Code)
	assert.NotContains(t, failure.Message, "\x1b")
	assert.LessOrEqual(t, len(failure.Message), maxTextBytes)
	assert.Len(t, failure.Paths, maxPaths)

	_, err = l.Client().Daemon(t.Context())
	assert.Equal(t, api.Errorf(api.CodeHostFailed, "Sign in again."), err, "it must not pass for this daemon's own refusal")
	_, err = Call[any](t.Context(), l, http.MethodGet, "/away", nil)
	assert.ErrorContains(t, err, "status 302")
	for _, err = range l.Client().Events(t.Context(), client.EventQuery{Follow: true}) {
		assert.Error(t, err)
	}
	assert.True(t, api.HasCode(err, api.CodeTooLarge), "%v", err)
	assert.NoError(t, l.Err())
}

func TestAStreamGoesBothWaysAtOnceAndEndsWithItsError(t *testing.T) {
	refusal := &api.Error{Code: api.CodeRefused, Message: "The disk is full.", Paths: []string{"a"}}
	l, _ := linkTo(t, HandleStream(func(r *http.Request, w io.Writer) error {
		switch r.URL.Path {
		case "/echo":
			_, _ = io.Copy(w, r.Body)
		case "/swallow":
			_, _ = io.Copy(io.Discard, r.Body)
		}
		return refusal
	}))
	sent := make([]byte, 3*window)
	_, _ = rand.Read(sent)
	answer, err := l.Stream(t.Context(), http.MethodPost, "/echo", bytes.NewReader(sent))
	require.NoError(t, err)
	echoed, err := io.ReadAll(answer)
	assert.Equal(t, refusal, err)
	assert.True(t, bytes.Equal(sent, echoed))
	require.NoError(t, answer.Close())

	_, err = l.Stream(t.Context(), http.MethodPost, "/at-once", bytes.NewReader(sent))
	assert.Equal(t, refusal, err, "an answer that comes before the body has been sent")
	own := errors.New("git failed")
	_, err = l.Stream(t.Context(), http.MethodPost, "/swallow", io.MultiReader(bytes.NewReader(sent[:100]), iotest.ErrReader(own)))
	assert.Equal(t, own, err)
}

func TestLeavingOrLosingTheLinkEndsARequestOnBothSides(t *testing.T) {
	begun, ended := make(chan bool), make(chan bool)
	l, cut := linkTo(t, HandleStream(func(r *http.Request, w io.Writer) error {
		if r.Method == http.MethodGet {
			_, _ = io.WriteString(w, "half\n")
		}
		begun <- true
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
		ended <- true
		return nil
	}))
	left, err := l.Stream(t.Context(), http.MethodGet, "/", nil)
	require.NoError(t, err)
	<-begun
	require.NoError(t, left.Close())
	<-ended

	reading, err := l.Stream(t.Context(), http.MethodGet, "/", nil)
	require.NoError(t, err)
	<-begun
	silent, _ := io.Pipe()
	sending := make(chan error)
	go func() {
		_, err := l.Stream(t.Context(), http.MethodPost, "/", io.MultiReader(strings.NewReader("half"), silent))
		sending <- err
	}()
	<-begun
	cut()
	_, err = io.ReadAll(reading)
	assert.True(t, Lost(err), "a cut answer must not look whole: %v", err)
	assert.True(t, Lost(<-sending))
	assert.True(t, Lost(l.Err()))
	<-ended
	<-ended
	require.NoError(t, silent.Close())
}

func TestAPortIsReachedOrSaidToBeClosed(t *testing.T) {
	l, _ := linkTo(t, http.NotFound)
	page := httptest.NewServer(http.NotFoundHandler())
	port := page.Listener.Addr().(*net.TCPAddr).Port
	conn, err := l.DialPort(t.Context(), port)
	require.NoError(t, err)
	_, err = io.WriteString(conn, "GET / HTTP/1.0\r\n\r\n")
	require.NoError(t, err)
	status, err := bufio.NewReader(conn).ReadString('\n')
	require.NoError(t, err)
	assert.Contains(t, status, "404")
	require.NoError(t, conn.Close())

	kept, err := net.Dial("tcp", page.Listener.Addr().String()) // its own end is a port that is ours, and that nothing listens on
	require.NoError(t, err)
	_, err = l.DialPort(t.Context(), kept.LocalAddr().(*net.TCPAddr).Port)
	assert.ErrorContains(t, err, "Nothing listens")
	require.NoError(t, kept.Close())
	page.Close()
	_, err = l.DialPort(t.Context(), daemonPort)
	assert.True(t, api.HasCode(err, api.CodeInvalid))
}

func TestTheFarEndMayOpenNothing(t *testing.T) {
	near, far := net.Pipe()
	l, err := Open("box", greeting, near)
	require.NoError(t, err)
	session, err := multiplex(far, yamux.Server, heartbeat)
	require.NoError(t, err)
	_, _ = session.Open()
	<-l.Done()
	assert.True(t, Lost(l.Err()))
}

func TestASilentLineIsGivenUp(t *testing.T) {
	near, far := net.Pipe()
	session, err := multiplex(near, yamux.Client, time.Millisecond)
	require.NoError(t, err)
	_, _ = io.Copy(io.Discard, far)
	assert.True(t, session.IsClosed())
}

func TestVersionsMustOverlap(t *testing.T) {
	for name, c := range map[string]struct {
		link, oldest int
		outdated     bool
		refusal      string
	}{
		"newer, and still speaks ours": {link: Version + 1, oldest: Version},
		"too new":                      {link: Version + 2, oldest: Version + 1, refusal: "spinney daemon stop"},
		"too old, and in use":          {link: Oldest - 1, outdated: true, refusal: "left running"},
	} {
		hello := greeting
		hello.Link, hello.Oldest, hello.Outdated, hello.Version = c.link, c.oldest, c.outdated, "9.9"
		if err := hello.check("box"); c.refusal == "" {
			assert.NoError(t, err, name)
		} else {
			assert.True(t, api.HasCode(err, api.CodeVersionMismatch), name)
			assert.ErrorContains(t, err, "box is version 9.9", name)
			assert.ErrorContains(t, err, c.refusal, name)
		}
	}
}
