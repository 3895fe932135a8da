package github

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/testkit/fakegithub"
	"github.com/spinney-app/spinney/internal/testkit/forgetest"
)

func TestContract(t *testing.T) {
	t.Parallel()
	for edition, pageSize := range map[fakegithub.Edition]int{fakegithub.DotCom: 100, fakegithub.Enterprise: 1} {
		t.Run(string(edition), func(t *testing.T) {
			t.Parallel()
			forgetest.Run(t, func(t *testing.T) forgetest.Site {
				s := newSite(t)
				s.hub.HoldTo(edition)
				s.hub.SetPageSize(pageSize)
				return s
			})
		})
	}
}

type site struct {
	t    *testing.T
	hub  *fakegithub.Server
	repo *fakegithub.Repo
}

func newSite(t *testing.T) site {
	hub := fakegithub.Start(t)
	return site{t, hub, hub.Create("owner/app", nil)}
}

func (s site) Repo() string             { return s.repo.Name }
func (s site) URL() string              { return s.hub.URL }
func (s site) Token(user string) string { return s.hub.Token(user) }
func (s site) Close(number int)         { s.repo.Pull(number).Close() }

func (s site) Connect(token string) forge.Forge {
	connected, err := New(forge.Endpoint{URL: s.hub.URL, Token: token, HTTP: forge.NewClient()})
	require.NoError(s.t, err)
	return connected
}

func (s site) Status(commit, name string, state api.CIState) {
	states := map[api.CIState]fakegithub.State{api.CIPending: fakegithub.Pending, api.CIPassed: fakegithub.Passed, api.CIFailed: fakegithub.Failed}
	s.repo.Status(commit, fakegithub.Check{Name: name, State: states[state]})
}

func (s site) Review(number int, user string, verdict api.ReviewVerdict, body string) {
	verdicts := map[api.ReviewVerdict]fakegithub.Verdict{
		api.ReviewApproved: fakegithub.Approve, api.ReviewChangesRequested: fakegithub.RequestChanges, api.ReviewCommented: fakegithub.Remark,
	}
	s.repo.Pull(number).Review(user, verdicts[verdict], body)
}

func (s site) Thread(number int, user, path string, line int, body string) {
	s.repo.Pull(number).Thread(user, path, line, body)
}

func (s site) OpenIssue(user, title, body string) int {
	return s.repo.OpenIssue(user, title, body).Number
}
