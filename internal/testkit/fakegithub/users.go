package fakegithub

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// The users. In a new repository Reviewer may write, and Stranger may read unless it is private.
const (
	Owner    = "owner"
	Reviewer = "reviewer"
	Stranger = "stranger"
)

var users = []string{Owner, Reviewer, Stranger}

// token is a classic personal one. That of a request with none has no user.
type token struct {
	user              string
	scopes            []string
	expired, needsSSO bool
	used              int // of its rate limit
}

// Token returns a user's first token, which has the scopes repo and workflow.
func (s *Server) Token(user string) string { return "made-up-token-of-" + user }

// NewToken returns another, with only these scopes.
func (s *Server) NewToken(user string, scopes ...string) string {
	defer s.change()()
	secret := fmt.Sprintf("made-up-token-%d", s.nextID())
	s.tokens[secret] = &token{user: user, scopes: scopes}
	return secret
}

// Expire makes a token useless.
func (s *Server) Expire(secret string) {
	defer s.change()()
	s.tokens[secret].expired = true
}

// RequireSSO keeps a token out of every repository, as an organisation does until it is authorised for single sign-on.
func (s *Server) RequireSSO(secret string) {
	defer s.change()()
	s.tokens[secret].needsSSO = true
}

// signIn reports false for a token that is unknown or has expired.
func (s *Server) signIn(r *http.Request) (*token, bool) {
	_, secret, given := strings.Cut(r.Header.Get("Authorization"), " ")
	if _, password, basic := r.BasicAuth(); basic {
		secret = password
	}
	if found := s.tokens[secret]; found != nil && !found.expired {
		return found, true
	}
	return &token{}, !given
}

func (k *token) has(scope string) bool { return slices.Contains(k.scopes, scope) }

func (k *token) sees(r *Repo) bool {
	return !r.settings.Private || k.has("repo") && r.roles[k.user] != ""
}

// changes says whether its scopes allow any change to a repository, whatever its user may do there.
func (k *token) changes(r *Repo) bool {
	return k.has("repo") || k.has("public_repo") && !r.settings.Private
}

func (s *Server) userJSON(login string) object {
	url := s.apiURL("users/" + login)
	id := slices.Index(users, login) + 1
	return with(links(url, "events followers following gists organizations received_events repos starred subscriptions"), object{
		"login": login, "id": id, "node_id": fmt.Sprint("U_", id), "type": "User", "site_admin": false,
		"url": url, "html_url": s.URL + "/" + login, "avatar_url": s.URL + "/avatars/" + login, "gravatar_id": "",
	})
}

func getUser(c *call) reply {
	if c.user == "" {
		return failure(http.StatusUnauthorized, "Requires authentication")
	}
	return ok(with(c.s.userJSON(c.user), all(nil, "bio blog company email hireable location name"),
		all(0, "followers following public_gists public_repos"), all(founded, "created_at updated_at"), object{"user_view_type": "public"}))
}

func getMeta(*call) reply { return ok(object{"verifiable_password_authentication": false}) }
