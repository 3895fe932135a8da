// Package github is forge.Forge for github.com and GitHub Enterprise.
//
// It reads through the REST API, where an unchanged reply costs nothing of the rate limit, and uses GraphQL only for
// what that lacks. When the reply to a change is lost, it looks whether the change was made before it makes it again.
package github

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/memo"
)

// maxItems bounds a list, in case a server's pages never end.
const maxItems = 20_000

var fullPages = gh.ListOptions{PerPage: 100}

type client struct {
	endpoint forge.Endpoint
	host     string
	rest     *gh.Client
	graphURL string
	reviewed memo.Map[forge.Pull, reviewState]
	doubts   memo.Map[replyKey, int]
	// runsRefused has when the token was last refused a repository's check runs.
	runsRefused memo.Map[string, time.Time]
	// reviewers has a pull request that each has reviewed.
	reviewers memo.Map[repoUser, int]
}

// New returns the forge at an endpoint. It contacts nobody.
func New(endpoint forge.Endpoint) (forge.Forge, error) {
	site, err := url.Parse(endpoint.URL)
	if err != nil || forge.WebLink(endpoint.URL) == "" {
		return nil, api.Errorf(api.CodeInvalid, "%q is not a forge's address. Give one such as https://github.example.com.", endpoint.URL)
	}
	endpoint.HTTP = cmp.Or(endpoint.HTTP, forge.NewClient())
	restURL, graphURL := apiURLs(site)
	options := []gh.ClientOptionsFunc{
		gh.WithHTTPClient(endpoint.HTTP), gh.WithURLs(&restURL, &restURL), gh.WithUserAgent("Spinney/" + api.Version),
		gh.WithDisableRateLimitCheck(), // the endpoint's client sees to that
	}
	if endpoint.Token != "" {
		options = append(options, gh.WithAuthToken(endpoint.Token))
	}
	rest, err := gh.NewClient(options...)
	if err != nil {
		return nil, err
	}
	return &client{endpoint: endpoint, host: site.Host, rest: rest, graphURL: graphURL}, nil
}

// apiURLs returns where the two APIs are: on a host of their own in GitHub's clouds, and under /api on a server.
func apiURLs(site *url.URL) (rest, graph string) {
	if host := strings.ToLower(site.Host); host == "github.com" || strings.HasSuffix(host, ".ghe.com") {
		return "https://api." + host + "/", "https://api." + host + "/graphql"
	}
	return site.String() + "/api/v3/", site.String() + "/api/graphql"
}

var repoName = regexp.MustCompile(`^([\w-][\w.-]*)/(\.*[\w-][\w.-]*)$`)

// split refuses any name that would change the meaning of a path that it is put in.
func split(repo string) (owner, name string, err error) {
	parts := repoName.FindStringSubmatch(repo)
	if parts == nil {
		return "", "", api.Errorf(api.CodeInvalid, "%q is not the name of a repository on GitHub, which is OWNER/NAME. Check the remote's address.", forge.Quote(repo))
	}
	return parts[1], parts[2], nil
}

// collect reads all the pages of a list.
func collect[T any](items iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		if all = append(all, item); len(all) > maxItems {
			return nil, api.Errorf(api.CodeForgeFailed, "GitHub sent a list of more than %d, which Spinney does not read. Use its web pages for this.", maxItems)
		}
	}
	return all, nil
}

// login names the user of something. GitHub has none for an account that was deleted.
func login(user *gh.User) string { return cmp.Or(user.GetLogin(), "ghost") }

func (c *client) User(ctx context.Context) (string, error) {
	user, _, err := c.rest.Users.Get(ctx, "")
	if err != nil {
		return "", c.explain(err, "read your account")
	}
	if user.GetLogin() == "" {
		return "", c.notGitHub()
	}
	return user.GetLogin(), nil
}

// Attach is unsupported: only GitHub's web pages take uploads.
func (c *client) Attach(context.Context, forge.Pull, string, io.Reader) (string, error) {
	return "", errors.ErrUnsupported
}

func status(err error) int {
	if refusal, is := errors.AsType[*gh.ErrorResponse](err); is {
		return refusal.Response.StatusCode
	}
	return 0
}

func isMissing(err error) bool { return status(err) == http.StatusNotFound }
