// Package gitea gives tests a real Gitea in a scratch folder, which contacts no other machine.
// It takes seconds to start, so a package's tests share one, and each makes its own repository.
package gitea

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The users of every server. None is its administrator.
const (
	Owner    = "owner"
	Reviewer = "reviewer" // may write to each repository
	Stranger = "stranger" // may only read
)

// Scopes are those that docs/forges.md asks for.
var Scopes = []string{"write:repository", "write:issue", "read:user", "read:organization"}

const (
	administrator = "keeper"
	password      = "made-up-password"
	patience      = 2 * time.Minute
)

// Pages are short, so that every list has several.
const config = `RUN_MODE = prod
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = %[4]t
[server]
HTTP_ADDR = %[1]s
HTTP_PORT = %[2]s
ROOT_URL = %[3]s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = 3
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[picture]
DISABLE_GRAVATAR = true
[openid]
ENABLE_OPENID_SIGNIN = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`

// Server is safe for concurrent use, and ends with the test that started it.
type Server struct {
	URL string

	dir     string
	account account
	tokens  map[string]string
	made    atomic.Int64
}

// Start runs a server on an address of this machine, or on loopback if that is empty. $GITEA may name its program, or Forgejo's.
func Start(t testing.TB, address string) *Server {
	t.Helper()
	dir, err := os.MkdirTemp("", "gitea") // t.TempDir is closed to other users
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(address, "127.0.0.1"), "0"))
	require.NoError(t, err)
	s := &Server{URL: "http://" + listener.Addr().String(), dir: dir, tokens: map[string]string{}}
	s.place(t, program(t))
	s.account = accountFor(dir, s.path("gitea"))
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	require.NoError(t, os.WriteFile(s.path("app.ini"), fmt.Appendf(nil, config, host, port, s.URL, s.account.isRoot()), 0o600))
	require.NoError(t, s.account.give(s.path("app.ini")))
	require.NoError(t, listener.Close())
	s.serve(t)

	output, err := s.command("admin", "user", "create", "--admin", "--username", administrator, "--password", password,
		"--email", administrator+"@example.com", "--must-change-password=false").CombinedOutput()
	require.NoError(t, err, "%s", output)
	s.tokens[administrator] = s.NewToken(t, administrator, "all")
	for _, user := range []string{Owner, Reviewer, Stranger} {
		s.Call(t, administrator, "POST /admin/users", Fields{"username": user, "email": user + "@example.com", "password": password, "must_change_password": false}, nil)
		s.tokens[user] = s.NewToken(t, user, "all")
	}
	return s
}

func program(t testing.TB) string {
	if path := os.Getenv("GITEA"); path != "" {
		return path
	}
	dir, err := os.Getwd()
	require.NoError(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if path, err := filepath.EvalSymlinks(filepath.Join(dir, "build", "cache", "gitea", "bin", "gitea")); err == nil {
			return path
		}
	}
	t.Fatal("Gitea is not installed. Run build/setup.sh gitea, or set GITEA to its program.")
	return ""
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }

// place puts the program where another user can run it.
func (s *Server) place(t testing.TB, program string) {
	if os.Link(program, s.path("gitea")) != nil {
		content, err := os.ReadFile(program)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(s.path("gitea"), content, 0o755))
	}
}

func (s *Server) command(args ...string) *exec.Cmd {
	cmd := exec.Command(s.path("gitea"), append([]string{"--work-path", s.dir, "--config", s.path("app.ini")}, args...)...)
	cmd.Dir, cmd.Env = s.dir, []string{"HOME=" + s.dir, "TMPDIR=" + s.dir, "PATH=" + os.Getenv("PATH"), "USER=git"}
	s.account.apply(cmd)
	return cmd
}

func (s *Server) serve(t testing.TB) {
	log, err := os.Create(s.path("web.log"))
	require.NoError(t, err)
	web := s.command("web")
	web.Stdout, web.Stderr = log, log
	require.NoError(t, web.Start())
	ended := make(chan struct{})
	go func() {
		_ = web.Wait()
		close(ended)
	}()
	t.Cleanup(func() {
		end(web.Process)
		<-ended
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("The end of Gitea's log:\n%s", text[max(0, len(text)-4000):])
		}
		_ = log.Close()
	})
	Await(t, "Gitea to start", func() bool {
		select {
		case <-ended:
			t.Fatal("Gitea ended as it started.")
		default:
		}
		status, _ := s.send(t, "GET /api/v1/version", nil, nil)
		return status == http.StatusOK
	})
}

// Await asks until something holds, since Gitea does much after it has answered, and tells nobody.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for giveUp := time.Now().Add(patience); !holds(); <-ticker.C {
		require.True(t, time.Now().Before(giveUp), "gave up waiting for %s", what)
	}
}

// Fields is a request's body.
type Fields map[string]any

// send returns the status 0 if the server did not answer.
func (s *Server) send(t testing.TB, route string, header http.Header, body any) (status int, answer []byte) {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	var encoded bytes.Buffer
	if body != nil {
		require.NoError(t, json.NewEncoder(&encoded).Encode(body))
	}
	request, err := http.NewRequest(method, s.URL+path, &encoded)
	require.NoError(t, err)
	if request.Close = true; header != nil {
		request.Header = header.Clone()
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: patience, Transport: &http.Transport{}}).Do(request)
	if err != nil {
		return 0, []byte(err.Error())
	}
	defer func() { _ = response.Body.Close() }()
	answer, _ = io.ReadAll(response.Body)
	return response.StatusCode, answer
}

func (s *Server) demand(t testing.TB, route string, header http.Header, body, answer any) {
	t.Helper()
	status, text := s.send(t, route, header, body)
	require.Equal(t, 2, status/100, "%s: %d %s", route, status, text)
	if answer != nil {
		require.NoError(t, json.Unmarshal(text, answer))
	}
}

// Call makes a request that must succeed, such as "POST /orgs", to the API as a user. The answer may be nil.
func (s *Server) Call(t testing.TB, user, route string, body, answer any) {
	t.Helper()
	s.demand(t, strings.Replace(route, " ", " /api/v1", 1), s.as(user), body, answer)
}

func (s *Server) as(user string) http.Header {
	return http.Header{"Authorization": {"token " + s.tokens[user]}}
}

// Token is a user's, with every scope.
func (s *Server) Token(user string) string { return s.tokens[user] }

// NewToken makes another for a user.
func (s *Server) NewToken(t testing.TB, user string, scopes ...string) string {
	t.Helper()
	login := &http.Request{Header: http.Header{}}
	login.SetBasicAuth(user, password)
	var made struct{ SHA1 string }
	s.demand(t, "POST /api/v1/users/"+user+"/tokens", login.Header, Fields{"name": fmt.Sprint("token-", s.made.Add(1)), "scopes": scopes}, &made)
	return made.SHA1
}
