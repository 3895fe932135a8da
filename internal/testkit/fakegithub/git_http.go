package fakegithub

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// preReceive refuses pushes in GitHub's words. The server tells it the rules by variables.
const preReceive = `#!/bin/sh
refuse() { echo "$1" >&2; exit 1; }
[ -z "$REJECTION" ] || refuse "$REJECTION"
while read -r old new ref; do
	case $ref in refs/pull/*) refuse "deny updating a hidden ref" ;; esac
	case " $PROTECTED " in *" ${ref#refs/heads/} "*)
		refuse "error: GH006: Protected branch update failed for $ref.
- Changes must be made through a pull request." ;;
	esac
	case " ${ONLY:-${ref#refs/heads/}} " in *" ${ref#refs/heads/} "*) ;; *) refuse "permission denied" ;; esac
	case $WORKFLOWS:$new in false:*[1-9a-f]*)
		for file in $(git log --format= --name-only "$new" --not --all -- .github/workflows); do
			refuse "refusing to allow a Personal Access Token to create or update workflow \` + "`$file\\` without \\`workflow\\`" + ` scope"
		done ;;
	esac
done
`

func (s *Server) installHook() {
	s.t.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, "pre-receive"), []byte(preReceive), 0o700); err != nil {
		s.t.Fatalf("fakegithub: %v", err)
	}
}

// serveGit speaks git's smart protocol, at OWNER/NAME with or without .git.
func (s *Server) serveGit(w http.ResponseWriter, r *http.Request) {
	parts := strings.SplitN(strings.TrimPrefix(r.URL.Path, "/"), "/", 3)
	if len(parts) < 3 || !slices.Contains([]string{"info/refs", "git-upload-pack", "git-receive-pack"}, parts[2]) {
		http.NotFound(w, r)
		return
	}
	sent, err := io.ReadAll(r.Body) // CGI takes no chunks
	if err != nil {
		return
	}
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(sent)), int64(len(sent)), nil
	service := cmp.Or(r.URL.Query().Get("service"), parts[2])

	// The reply is held back so that a push is on record by the time its sender hears of it.
	answer := httptest.NewRecorder()
	user, env := s.admitGit(answer, r, parts[0]+"/"+strings.TrimSuffix(parts[1], ".git"), service == "git-receive-pack")
	if env != nil {
		program, _ := exec.LookPath("git")
		backend := r.Clone(r.Context())
		backend.URL.Path = "/" + parts[2]
		(&cgi.Handler{Path: program, Args: []string{"http-backend"}, Dir: s.dir, Env: env, Stderr: io.Discard}).ServeHTTP(answer, backend)
	}
	unlock := s.change()
	s.requests = append(s.requests, Request{r.Method, r.URL.Path, service, user, answer.Code})
	unlock()
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
}

// admitGit returns the variables for git's own server, or refuses the request and returns none.
func (s *Server) admitGit(w http.ResponseWriter, r *http.Request, name string, pushes bool) (user string, env []string) {
	defer s.look()()
	k, known := s.signIn(r)
	repo := s.repo(name)
	switch visible := repo != nil && k.sees(repo); {
	case !known || k.user == "" && (pushes || !visible):
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, "Invalid username or token.", http.StatusUnauthorized)
	case !visible:
		http.Error(w, "Repository not found.", http.StatusNotFound)
	case k.needsSSO:
		http.Error(w, "The '"+repo.owner()+"' organization has enabled or enforced SAML SSO.", http.StatusForbidden)
	case pushes && (!k.changes(repo) || !repo.writableBy(k.user) && len(repo.lentTo(k.user)) == 0):
		http.Error(w, "Permission to "+repo.Name+".git denied to "+k.user+".", http.StatusForbidden)
	default:
		env = append(s.gitEnv(), "GIT_PROJECT_ROOT="+repo.Dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER="+k.user,
			"REJECTION="+repo.rejection, "PROTECTED="+strings.Join(slices.Collect(maps.Keys(repo.protected)), " "),
			fmt.Sprint("WORKFLOWS=", k.has("workflow")))
		if !repo.writableBy(k.user) {
			env = append(env, "ONLY="+strings.Join(repo.lentTo(k.user), " "))
		}
	}
	return k.user, env
}

// lentTo returns the branches of a fork that a maintainer of its parent may push to, for their open pull requests.
func (r *Repo) lentTo(user string) (branches []string) {
	if r.parent == nil || !r.parent.writableBy(user) {
		return nil
	}
	for _, pull := range r.parent.pulls {
		if pull.headRepo == r && pull.open() {
			branches = append(branches, pull.head)
		}
	}
	return branches
}
