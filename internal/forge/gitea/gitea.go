// Package gitea is a forge.Forge for Gitea and Forgejo, through Gitea's SDK.
//
// Their API has no drafts, threads or state of merging as such. A draft is a title that starts with "WIP:",
// a thread is the comments on one line, and a conflict is a pull request that stays unmergeable.
package gitea

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

const (
	// pageSize is the most that a server gives by default. One that gives fewer is read on all the same.
	pageSize = 50
	maxPages = 200
	// maxRemembered bounds what is kept of pull requests and replies.
	maxRemembered = 1000
)

type server struct {
	url, token string
	http       *http.Client

	mu sync.Mutex
	// user and version are empty until the server has said.
	user, version string
	unmergeable   map[forge.Pull]sighting
	// changed holds whether lines are still as they were.
	changed map[lineSince]bool
	// doubtful holds the replies whose answers were lost, with how many like each there were before.
	doubtful map[reply]int
}

// New contacts nobody.
func New(endpoint forge.Endpoint) (forge.Forge, error) {
	client := *endpoint.HTTP
	client.Transport = refusals{next: cmp.Or(client.Transport, http.DefaultTransport)}
	return &server{
		url: endpoint.URL, token: endpoint.Token, http: &client,
		unmergeable: map[forge.Pull]sighting{}, changed: map[lineSince]bool{}, doubtful: map[reply]int{},
	}, nil
}

// api makes a client for each call, since the SDK keeps its context in the client. It is told to ask for no version: Forgejo counts its own.
func (s *server) api(ctx context.Context) *sdk.Client {
	client, _ := sdk.NewClient(s.url, sdk.SetGiteaVersion(""), sdk.SetContext(ctx), sdk.SetHTTPClient(s.http), sdk.SetToken(s.token), sdk.SetUserAgent("Spinney/"+api.Version)) // none of these fails
	return client
}

// split returns nothing, which the SDK refuses, for text that is no repository's name.
func split(repo string) (owner, name string) {
	if forge.IsRepositoryName(repo) {
		owner, name, _ = strings.Cut(repo, "/")
	}
	return owner, name
}

// remembered asks for a fact only until it has been given.
func (s *server) remembered(fact *string, ask func() (string, error)) (string, error) {
	s.mu.Lock()
	known := *fact
	s.mu.Unlock()
	if known != "" {
		return known, nil
	}
	known, err := ask()
	s.mu.Lock()
	defer s.mu.Unlock()
	*fact = known
	return known, err
}

func (s *server) User(ctx context.Context) (string, error) {
	if s.token == "" {
		return "", forge.NoToken(s.url)
	}
	me, _, err := s.api(ctx).GetMyUserInfo()
	if err == nil && nameOf(me) == "" {
		err = errNoAnswer
	}
	if err != nil {
		return "", s.explain(ctx, err, "say whose the token is")
	}
	return me.UserName, nil
}

func (s *server) me(ctx context.Context) (string, error) {
	return s.remembered(&s.user, func() (string, error) { return s.User(ctx) })
}

// pages reads a list until it has enough, or to its end if enough is nil. Some lists ignore the page that is asked for,
// and some have no link to the next, so the end is the count in the header, or a page with nothing new.
func pages[T any](read func(sdk.ListOptions) ([]*T, *sdk.Response, error), id func(*T) int64, enough func([]*T) bool) (all []*T, err error) {
	seen := map[int64]bool{}
	for page := 1; page <= maxPages; page++ {
		items, response, err := read(sdk.ListOptions{Page: page, PageSize: pageSize})
		if err != nil {
			return nil, err
		}
		before := len(all)
		for _, item := range items {
			if item != nil && !seen[id(item)] {
				seen[id(item)], all = true, append(all, item)
			}
		}
		total, uncounted := strconv.Atoi(response.Header.Get("X-Total-Count"))
		if len(all) == before || uncounted == nil && len(all) >= total || enough != nil && enough(all) {
			return all, nil
		}
	}
	return nil, api.Errorf(api.CodeForgeFailed, "The forge's list has more than %d pages, which is too long to read.", maxPages)
}

func nameOf(user *sdk.User) string {
	if user == nil {
		return ""
	}
	return user.UserName
}

func when(moment *time.Time) time.Time { return cmp.Or(moment, &time.Time{}).UTC() }

// link takes one that the server gave, which may be a path on its own site.
func (s *server) link(text string) string {
	if strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "//") {
		scheme, site, _ := strings.Cut(s.url, "://")
		host, _, _ := strings.Cut(site, "/")
		text = scheme + "://" + host + text
	}
	return forge.WebLink(text)
}
