// Package fakegithub stands in for a GitHub Enterprise server, on loopback. Its repositories are real and are
// served by git itself, so pushes, conflicts and merges are too.
//
// Every request and reply of its API is held to the descriptions that GitHub publishes, and one that departs from
// them fails the test. They give shapes only: what the server does follows GitHub's manual.
package fakegithub

import (
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"
)

// patience only turns a hang into a failure that names what was awaited.
const patience = 2 * time.Minute

// TB is what a Server needs of a test.
type TB interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Cleanup(func())
	TempDir() string
}

// Server fails its test on any error, and ends with it. It is safe for concurrent use.
type Server struct {
	// URL is where its web pages would start.
	URL string

	t       TB
	dir     string
	storage string // the URL of the other host that logs are downloaded from

	mu        sync.Mutex
	changed   chan struct{} // closed and replaced at each change
	described *description
	lastID    int64
	tokens    map[string]*token
	repos     []*Repo
	requests  []Request
	faults    []*Fault
	offline   bool
	pageSize  int
}

// Request is one that the server has answered. Its Status is 0 if the reply was lost.
type Request struct {
	Method, Path string
	// Operation is the description's ID for it, or graphql, git-upload-pack or git-receive-pack.
	Operation string
	User      string
	Status    int
}

// Start returns a server with three users and no repositories.
func Start(t TB) *Server {
	t.Helper()
	s := &Server{t: t, dir: t.TempDir(), changed: make(chan struct{}), tokens: map[string]*token{}, pageSize: 100}
	s.HoldTo(DotCom)
	s.installHook()
	for _, user := range users {
		s.tokens[s.Token(user)] = &token{user: user, scopes: []string{"repo", "workflow"}}
	}

	mux := http.NewServeMux()
	for _, op := range operations {
		mux.HandleFunc(op.pattern(), func(w http.ResponseWriter, r *http.Request) { s.serveAPI(w, r, op) })
	}
	mux.HandleFunc("POST /api/graphql", func(w http.ResponseWriter, r *http.Request) { s.serveAPI(w, r, graphQL) })
	mux.HandleFunc("/api/v3/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("fakegithub: it has no operation for %s %s", r.Method, r.URL)
		http.NotFound(w, r)
	})
	mux.HandleFunc("/", s.serveGit)
	s.URL, s.storage = s.listen(mux), s.listen(http.HandlerFunc(s.serveLog))
	return s
}

func (s *Server) listen(handler http.Handler) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		offline := s.offline
		s.mu.Unlock()
		if offline {
			hangUp(w)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	s.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// hangUp resets the connection, with no reply.
func hangUp(w http.ResponseWriter) {
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_ = conn.(*net.TCPConn).SetLinger(0)
		_ = conn.Close()
	}
}

// HoldTo chooses the edition whose description the REST API is held to. It is DotCom at first.
func (s *Server) HoldTo(edition Edition) {
	s.t.Helper()
	described, err := descriptions[edition]()
	if err != nil {
		s.t.Fatalf("fakegithub: %v", err)
	}
	defer s.change()()
	s.described = described
}

// look locks the server, with its pull requests in step with their branches, and returns what unlocks it.
func (s *Server) look() (unlock func()) {
	s.mu.Lock()
	for _, repo := range s.repos {
		for _, pull := range repo.pulls {
			pull.follow()
		}
	}
	return s.mu.Unlock
}

// change is look for what those who wait must hear of.
func (s *Server) change() (unlock func()) {
	s.look()
	return func() {
		close(s.changed)
		s.changed = make(chan struct{})
		s.mu.Unlock()
	}
}

// nextID starts past 32 bits, as GitHub's IDs now do.
func (s *Server) nextID() int64 {
	s.lastID++
	return 1<<32 + s.lastID
}

// Await returns once a condition holds. It is tried after every request, push and change.
func (s *Server) Await(what string, holds func() bool) {
	s.t.Helper()
	timeout := time.NewTimer(patience)
	defer timeout.Stop()
	for {
		s.mu.Lock()
		changed := s.changed
		s.mu.Unlock()
		if holds() {
			return
		}
		select {
		case <-changed:
		case <-timeout.C:
			s.t.Fatalf("fakegithub: waited %v in vain for %s", patience, what)
		}
	}
}

// Requests returns all that it has answered, oldest first.
func (s *Server) Requests() []Request {
	defer s.look()()
	return slices.Clone(s.requests)
}

// Count returns how many requests it has had for an operation.
func (s *Server) Count(operation string) int {
	return len(slices.DeleteFunc(s.Requests(), func(r Request) bool { return r.Operation != operation }))
}
