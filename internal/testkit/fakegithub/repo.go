package fakegithub

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// Repo is a repository on the server.
type Repo struct {
	// Name is OWNER/NAME, URL is what git clones, and Dir is the bare repository.
	Name, URL, Dir string

	s             *Server
	id            int64
	formerNames   []string
	defaultBranch string
	parent        *Repo
	copying       bool // a fork is made in the background, so the first look at it finds it empty
	settings      Settings
	roles         map[string]string
	protected     map[string]Protection
	rejection     string
	issues        []*Issue // pull requests are among them
	pulls         []*Pull
	runs          []*run
	statuses      []*run
	suites        []*suite
}

// Settings are a repository's. The zero value is a new one's.
type Settings struct {
	Private, NoDrafts bool
	// DeleteMerged deletes a pull request's branch when it is merged.
	DeleteMerged bool
	// Undecided leaves mergeability unknown, as it is for a moment after each push.
	Undecided bool
	// MergeMethods has some of merge, squash and rebase. By default it has all.
	MergeMethods []string
}

// Protection is what a pull request needs before it merges into a branch. Such a branch takes no pushes.
type Protection struct {
	Checks    []string
	Approvals int
	UpToDate  bool
}

// Create makes a repository with the branches of a local one, whose current branch is its default.
// Without a local one it has a README.md on main.
func (s *Server) Create(name string, local *gitrepo.Repo) *Repo {
	s.t.Helper()
	defer s.change()()
	if local == nil {
		r := s.create(name, "main")
		r.commit(r.owner(), "main", "Start", map[string]string{"README.md": "# Sample\n"})
		return r
	}
	r := s.create(name, local.Git("symbolic-ref", "--short", "HEAD"))
	r.copyBranches(local.Dir)
	return r
}

func (s *Server) create(name, defaultBranch string) *Repo {
	s.t.Helper()
	r := &Repo{s: s, id: s.nextID(), defaultBranch: defaultBranch, protected: map[string]Protection{}}
	r.Name, r.URL, r.Dir = name, s.URL+"/"+name+".git", filepath.Join(s.dir, fmt.Sprint(r.id, ".git"))
	r.roles = map[string]string{Reviewer: "write", Owner: "admin"}
	r.roles[r.owner()] = "admin"
	if err := os.Mkdir(r.Dir, 0o700); err != nil {
		s.t.Errorf("fakegithub: %v", err)
	}
	r.run(Owner, "", "init", "--quiet", "--bare", "--template=", "--initial-branch="+defaultBranch)
	s.repos = append(s.repos, r)
	return r
}

func (r *Repo) copyBranches(from string) {
	r.s.t.Helper()
	r.run(Owner, "", "fetch", "--quiet", "--no-tags", from, "refs/heads/*:refs/heads/*")
}

// Repo returns the repository of a name, or nil.
func (s *Server) Repo(name string) *Repo {
	defer s.look()()
	return s.repo(name)
}

func (s *Server) repo(name string) *Repo {
	for _, r := range s.repos {
		if strings.EqualFold(r.Name, name) || slices.Contains(r.formerNames, name) {
			return r
		}
	}
	return nil
}

// Fork returns a user's fork, which it makes if there is none.
func (r *Repo) Fork(user string) *Repo {
	defer r.s.change()()
	return r.fork(user)
}

func (r *Repo) forkOf(user string) *Repo {
	for _, other := range r.s.repos {
		if (other == r || other.parent == r) && strings.EqualFold(other.owner(), user) {
			return other
		}
	}
	return nil
}

func (r *Repo) fork(user string) *Repo {
	if fork := r.forkOf(user); fork != nil {
		return fork
	}
	name := user + "/" + r.shortName()
	if r.s.repo(name) != nil {
		name += "-1"
	}
	fork := r.s.create(name, r.defaultBranch)
	fork.parent, fork.roles, fork.settings.Private = r, map[string]string{user: "admin"}, r.settings.Private
	fork.copyBranches(r.Dir)
	return fork
}

// Rename gives it another OWNER/NAME. The old one still leads to it.
func (r *Repo) Rename(name string) {
	defer r.s.change()()
	r.formerNames, r.Name, r.URL = append(r.formerNames, r.Name), name, r.s.URL+"/"+name+".git"
}

// Configure replaces its settings.
func (r *Repo) Configure(settings Settings) {
	defer r.s.change()()
	r.settings = settings
}

// Grant gives a user the role read, write or admin.
func (r *Repo) Grant(user, role string) {
	defer r.s.change()()
	r.roles[user] = role
}

// Protect sets a branch's rules.
func (r *Repo) Protect(branch string, rules Protection) {
	defer r.s.change()()
	r.protected[branch] = rules
}

// Unprotect lifts them.
func (r *Repo) Unprotect(branch string) {
	defer r.s.change()()
	delete(r.protected, branch)
}

// RejectPushes has a hook refuse every push with a message. An empty one lifts that.
func (r *Repo) RejectPushes(message string) {
	defer r.s.change()()
	r.rejection = message
}

func (r *Repo) owner() string {
	owner, _, _ := strings.Cut(r.Name, "/")
	return owner
}

func (r *Repo) shortName() string { return strings.TrimPrefix(r.Name, r.owner()+"/") }

func (r *Repo) webURL() string { return r.s.URL + "/" + r.Name }

func (r *Repo) apiURL() string { return r.s.apiURL("repos/" + r.Name) }

func (r *Repo) writableBy(user string) bool {
	return r.roles[user] == "write" || r.roles[user] == "admin"
}

func (r *Repo) allows(method string) bool {
	return r.settings.MergeMethods == nil || slices.Contains(r.settings.MergeMethods, method)
}

func (r *Repo) association(user string) string {
	switch {
	case user == r.owner():
		return "OWNER"
	case r.roles[user] != "":
		return "COLLABORATOR"
	}
	return "NONE"
}
